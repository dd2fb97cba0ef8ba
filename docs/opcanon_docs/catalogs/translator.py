"""Looking messages up in one language."""

import re
from pathlib import Path
from typing import NamedTuple

from opcanon_docs.catalogs.files import Entry, read_entries
from opcanon_docs.languages import ENGLISH, Language
from opcanon_docs.markup import PLACEHOLDER, change_outside_code, is_translatable

# Right-to-left text would show these as ++C and D-2.
_FLIPS = re.compile(r"C\+\+|\b\d+-D\b")


class Text(NamedTuple):
    markdown: str
    entry: Entry | None = None  # where the translation came from
    fallback: bool = False  # English, on a page in another language


class Translator:
    """Gives a message's translation, or the English if that is missing or stale."""

    def __init__(self, language: Language, locales: Path) -> None:
        self.language = language
        self._entries = {} if language == ENGLISH else read_entries(locales / language.code)
        self._given: list[Text] = []

    def __call__(self, english: str, **values: object) -> Text:
        text = self._look_up(english)
        self._given.append(text)
        if not values:
            return text
        filled = PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), text.markdown)
        return text._replace(markdown=filled)

    def take_given(self) -> list[Text]:
        """What was looked up since the last call, from which a page learns its review state."""
        given, self._given = self._given, []
        return given

    def _look_up(self, english: str) -> Text:
        if self.language == ENGLISH or not is_translatable(english):
            return Text(english)
        entry = self._entries.get(english)
        if entry is None or not entry.usable:
            return Text(english, fallback=True)
        markdown = " ".join(entry.translation.strip().splitlines())
        if self.language.direction == "rtl":
            markdown = change_outside_code(markdown, lambda part: _FLIPS.sub("\u2066\\g<0>\u2069", part))
        return Text(markdown, entry)


def message(english: str) -> str:
    """Marks interface text for extraction, where it is defined before it is looked up."""
    return english
