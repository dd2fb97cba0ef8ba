"""What TensorFlow's C++ and Java APIs call each op. `collect` writes the file."""

import json
from functools import cache
from pathlib import Path
from typing import Any

FORMAT_VERSION = 1
FACTS_FILE = Path(__file__).with_name("facts.json")


@cache
def facts() -> dict[str, Any]:
    return json.loads(FACTS_FILE.read_text("utf-8"))


def facts_of(op_name: str, language: str) -> dict[str, Any] | None:
    """None if the op has no public class in that language, or was never looked for."""
    return facts()["ops"].get(op_name, {}).get(language)
