"""Reading users' JSON files however they were saved, and writing files atomically."""

import json
import os
import stat
import uuid
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import orjson

from opcanon_conformance.errors import UserError
from opcanon_conformance.paths import data_folder

MAX_FILE_BYTES = 256 * 2**20
MAX_NESTING = 100


def read_text(path: Path) -> str:
    """A text file in UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""
    try:
        with open(path, "rb") as file:
            status = os.fstat(file.fileno())
            too_large = stat.S_ISREG(status.st_mode) and status.st_size > MAX_FILE_BYTES
            data = b"" if too_large else file.read(status.st_size + 1 if status.st_size else MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    if too_large or len(data) > MAX_FILE_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_FILE_BYTES // 2**20} MiB for one file")
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise UserError(f"{path}, line {line}: not valid {encoding.upper()}; save the file as UTF-8") from None


def parse_json(text: str, source: str, parse_float: Callable[[str], float] = float) -> Any:
    """JSON that a person may have written. A repeated key is ambiguous, so it is refused."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        if len(found) < len(pairs):
            keys = [key for key, _ in pairs]
            repeated = next(key for key in found if keys.count(key) > 1)
            line = text[: text.find(json.dumps(repeated, ensure_ascii=False))].count("\n") + 1
            raise UserError(f"{source}, line {line} or later: an object has the key {repeated!r} twice")
        return found

    if not text.strip():
        raise UserError(f"{source} is empty")
    too_deep = UserError(f"{source}: nested more than {MAX_NESTING} levels deep")
    try:
        document = json.loads(text, object_pairs_hook=unique, parse_float=parse_float)
    except json.JSONDecodeError as error:
        raise UserError(f"{source}, line {error.lineno}, column {error.colno}: {error.msg}") from None
    except RecursionError:
        raise too_deep from None
    except ValueError:
        raise UserError(f"{source}: a number has too many digits") from None
    if _depth(document) > MAX_NESTING:
        raise too_deep
    return document


def _whole_as_integer(digits: str) -> float:
    """JSON does not tell `2.0` from `2`, and some writers add the point to every number."""
    number = float(digits)
    return int(number) if number.is_integer() and abs(number) < 2**53 and str(number) != "-0.0" else number


def _depth(document: Any) -> int:
    depth, level = 0, [document]
    while level := [item for item in level if type(item) in (list, dict)]:
        depth += 1
        level = [child for item in level for child in (item.values() if type(item) is dict else item)]
    return depth


def read_document(path: Path, kind: str, version: int) -> dict[str, Any]:
    """A file of the format `opcanon-<kind>`, up to `version`, checked against `<kind>.schema.json`."""
    document = parse_json(read_text(path), str(path), _whole_as_integer)
    found = document.get("format") if isinstance(document, dict) else None
    if found != f"opcanon-{kind}":
        held = f"its format is {found!r:.60}" if found else 'it has no "format"'
        raise UserError(f'{path} is not an "opcanon-{kind}" file: {held}')
    if type(document.get("format_version")) is int and document["format_version"] > version:
        raise UserError(
            f"{path} has format_version {document['format_version']}, and this opcanon reads up to {version}; "
            "upgrade opcanon"
        )
    validate(document, kind, str(path))
    return document


def validate(document: Any, kind: str, source: str) -> None:
    """Refuse a document that breaks `<kind>.schema.json`, naming the place and the cause."""
    from jsonschema.exceptions import best_match

    error = best_match(_validator(kind).iter_errors(document))
    if error is not None:
        message = error.message if len(error.message) < 240 else f"{error.message[:100]} ... {error.message[-130:]}"
        raise UserError(f"{source}, at {error.json_path}: {message}")


@cache
def _validator(kind: str) -> Any:
    # These take longer to import than the shipped cases take to read.
    from jsonschema import Draft202012Validator
    from referencing import Registry, Resource

    schemas = {path.name: orjson.loads(path.read_bytes()) for path in data_folder("schema").glob("*.json")}
    registry: Any = Registry().with_resources((name, Resource.from_contents(item)) for name, item in schemas.items())
    return Draft202012Validator(schemas[f"{kind}.schema.json"], registry=registry)


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path`, so that a reader, or a crash, finds the old file or the new one and never a part."""
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # a device or pipe, such as /dev/stdout
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(data)
            if target.exists():
                partial.chmod(target.stat().st_mode)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
