"""Reading text as editors really save it."""

from pathlib import Path

from opcanon_conformance import files


def read_text(path: Path) -> str:
    return files.read_text(path).replace("\r\n", "\n")
