"""One language's .po files."""

import difflib
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from babel.messages.pofile import PoFileError, escape, read_po, unescape

from opcanon_conformance.errors import UserError
from opcanon_conformance.files import write_atomically
from opcanon_docs.textfiles import read_text

BY_MODEL = "review: model"
BY_NATIVE_SPEAKER = "review: native"

# Babel would read a line with a stray quote, and lose a part of it.
_LINE = re.compile(r'(#.*)?|(msg[\w\[\]]+\s+)?"([^"\\]|\\.)*"')
_HEADER = """\
# opcanon's docs. docs/guides/translating.md explains the comments and the checks.
msgid ""
msgstr ""
"Project-Id-Version: opcanon\\n"
"Language: {language}\\n"
"MIME-Version: 1.0\\n"
"Content-Type: text/plain; charset=UTF-8\\n"
"Content-Transfer-Encoding: 8bit\\n"
"X-Opcanon-Format-Version: 1\\n"
"""


class Source(NamedTuple):
    """Where an English message belongs, and what it describes."""

    catalog: str
    uses: tuple[str, ...]


@dataclass(frozen=True)
class Entry:
    english: str
    translation: str = ""
    catalog: str = ""
    line: int = 0
    stale: bool = False  # gettext's "fuzzy": written for other English, so never shown
    comments: list[str] = field(default_factory=list)
    previous_english: str = ""

    @property
    def usable(self) -> bool:
        return bool(self.translation.strip()) and not self.stale

    @property
    def reviewed(self) -> bool:
        return self.usable and BY_NATIVE_SPEAKER in self.comments


class Changes(NamedTuple):
    added: int
    stale: int
    removed: int


def read_entries(folder: Path) -> dict[str, Entry]:
    """The entries of all catalogs in a language's folder, by their English."""
    entries: dict[str, Entry] = {}
    for path in sorted(folder.glob("*.po")):
        for entry in _read_catalog(path):
            if entry.english not in entries or not entries[entry.english].usable:
                entries[entry.english] = entry
    return entries


def update_catalogs(folder: Path, sources: Mapping[str, Source]) -> Changes:
    """Make the catalogs hold exactly these messages. A reworded one keeps its old translation, as stale."""
    entries = read_entries(folder)
    gone = {english: entry for english, entry in entries.items() if english not in sources}
    reusable = [english for english, entry in gone.items() if entry.translation]
    added = [english for english in sources if english not in entries]
    for english in added:
        entries[english] = Entry(english)
        for close in difflib.get_close_matches(english, reusable, n=1, cutoff=0.7):
            comments = [comment for comment in gone[close].comments if comment != BY_NATIVE_SPEAKER]
            entries[english] = replace(
                gone[close], english=english, stale=True, comments=comments, previous_english=close
            )
    write_entries(folder, entries, sources)
    return Changes(len(added), sum(entries[english].stale for english in added), len(gone))


def write_entries(folder: Path, entries: Mapping[str, Entry], sources: Mapping[str, Source]) -> None:
    catalogs = {source.catalog: [_HEADER.format(language=folder.name)] for source in sources.values()}
    for english, source in sources.items():
        catalogs[source.catalog].append(_entry_text(entries[english], source))
    try:
        for name, parts in catalogs.items():
            _write(folder / f"{name}.po", "\n".join(parts).encode())
        for path in folder.glob("*.po"):
            if path.stem not in catalogs:
                path.unlink()
    except OSError as error:
        raise UserError(f"cannot write {error.filename}: {error.strerror}") from None


def _entry_text(entry: Entry, source: Source) -> str:
    """Babel's writer wraps a long `#| msgid` into lines that gettext refuses, and takes any % for a format."""
    has_state = any(comment.startswith("review:") for comment in entry.comments)
    lines = [f"# {comment}".rstrip() for comment in (entry.comments if has_state else [BY_MODEL, *entry.comments])]
    lines.append(f"#. {'; '.join(source.uses[:3])}{'; and others' if source.uses[3:] else ''}")
    if entry.stale:
        lines += ["#, fuzzy", *([f"#| msgid {escape(entry.previous_english)}"] if entry.previous_english else [])]
    return "\n".join([*lines, f"msgid {escape(entry.english)}", f"msgstr {escape(entry.translation)}", ""])


def _write(path: Path, content: bytes) -> None:
    if not path.exists() or path.read_bytes() != content:
        write_atomically(path, content)


def _read_catalog(path: Path) -> list[Entry]:
    text = read_text(path)
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if not _LINE.fullmatch(line.strip()):
            raise UserError(f"{path}, line {number}: not a line of a catalog. Check its quotes: {line.strip()[:60]}")
    try:
        catalog = read_po(io.StringIO(text), abort_invalid=True)
    except (PoFileError, ValueError) as error:
        raise UserError(f"{path} is not a valid catalog: {error}") from None
    return [
        Entry(
            message.id,
            str(message.string or ""),
            path.stem,
            message.lineno or 0,
            message.fuzzy,
            [comment for comment in message.user_comments if not comment.startswith("|")],
            _previous_english(lines, message.lineno or 1) if message.fuzzy else "",
        )
        for message in catalog
        if message.id and isinstance(message.id, str)
    ]


def _previous_english(lines: list[str], msgid_line: int) -> str:
    """Babel does not read `#| msgid`."""
    start = msgid_line - 1
    while start > 0 and lines[start - 1].startswith("#|"):
        start -= 1
    previous = [line[2:].strip() for line in lines[start : msgid_line - 1]]
    return "".join(unescape(quoted) for line in previous for quoted in re.findall(r'".*"', line))
