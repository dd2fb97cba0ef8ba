"""The languages of the docs, and choosing one."""

import os
import re
from typing import NamedTuple

from opcanon_conformance.errors import UserError


class Language(NamedTuple):
    code: str
    name: str  # as its speakers write it
    direction: str = "ltr"


ENGLISH = Language("en", "English")
TRANSLATED = (
    Language("ar", "العربية", "rtl"),
    Language("bn", "বাংলা"),
    Language("es", "Español"),
    Language("he", "עברית", "rtl"),
    Language("tr", "Türkçe"),
)
LANGUAGES = {language.code: language for language in (ENGLISH, *TRANSLATED)}


def find_language(spelling: str) -> Language:
    """The language of a code or a locale name, such as `es` or `es_MX.UTF-8`."""
    language = _of_locale(spelling)
    if language is None:
        raise UserError(f"there are no docs in {spelling!r}. Choose from {', '.join(LANGUAGES)}.")
    return language


def language_of_environment() -> Language:
    """The language that gettext would choose, or English."""
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    # The C locale switches translation off, whatever LANGUAGE holds.
    preferred = [] if locale in ("C", "POSIX") else os.environ.get("LANGUAGE", "").split(":")
    return next(filter(None, map(_of_locale, [*preferred, locale])), ENGLISH)


def _of_locale(name: str) -> Language | None:
    code = re.split(r"[-_.@]", name.strip())[0].lower()
    return LANGUAGES.get("he" if code == "iw" else code)
