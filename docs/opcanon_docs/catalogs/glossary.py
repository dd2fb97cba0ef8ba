"""The glossary: English terms in locales/glossary.toml, and each language's words in its own folder."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from opcanon_conformance.errors import UserError
from opcanon_docs.markup import prose
from opcanon_docs.textfiles import read_text

FORMAT_VERSION = 1

# The particles that these languages write as part of the next word, after folding.
_PREFIXES = {"ar": "[وف]?(?:[بك]?ال|لل|[بكل])?", "he": "ו?(?:כש|ש)?[בכלמ]?ה?"}
# Accents, vowel points, tatweel and joiners, but not Bengali's vowel signs, which are letters of the word.
_IGNORED = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670\u200c-\u200f]")
_SAME_LETTER = str.maketrans("ıךםןףץةى־-", "iכמנפצهي  ")
_LETTER = r"[\w\u0980-\u09ff]"


class Term(NamedTuple):
    name: str
    meaning: str
    pattern: re.Pattern[str]  # finds the term's technical uses in English prose
    required: bool  # false for a word that is also ordinary English


class Rendering(NamedTuple):
    """One language's word for a term."""

    word: str
    accepted: tuple[str, ...]  # stems, found anywhere in a word
    forbidden: tuple[str, ...]  # wrong senses: whole words, or stems if they end in *


def read_terms(locales: Path) -> list[Term]:
    return [
        Term(
            name,
            fields["meaning"],
            re.compile(rf"\b(?:{fields.get('match', re.escape(name) + 's?')})\b", re.IGNORECASE),
            fields.get("required", True),
        )
        for name, fields in _read(locales / "glossary.toml").items()
    ]


def read_renderings(folder: Path) -> dict[str, Rendering]:
    path = folder / "glossary.toml"
    renderings = {}
    for name, fields in _read(path).items():
        word, accepted, forbidden = fields.get("word"), fields.get("accept", []), fields.get("forbid", [])
        if not (isinstance(word, str) and word and _is_words(accepted) and _is_words(forbidden)):
            raise UserError(f"{path}: {name!r} needs a `word`, and lists of words as `accept` and `forbid`")
        renderings[name] = Rendering(word, (word, *accepted), tuple(forbidden))
    return renderings


class Glossary:
    def __init__(self, locales: Path, language: str) -> None:
        self.terms = read_terms(locales)
        self.renderings = read_renderings(locales / language)
        self._prefix = _PREFIXES.get(language, "")
        missing = [term.name for term in self.terms if term.name not in self.renderings]
        if missing:
            raise UserError(f"{locales / language / 'glossary.toml'} has no word for {', '.join(missing)}")

    def faults(self, english: str, translation: str, exempt: set[str]) -> Iterator[tuple[str, str]]:
        source, target = prose(english), fold(prose(translation))
        used = [term for term in self.terms if term.pattern.search(source)]
        # A wrong sense of one term may be the right word for another in the same message.
        rightful = {fold(stem) for term in used for stem in self.renderings[term.name].accepted}
        for term in used:
            if term.name in exempt:
                continue
            word, accepted, forbidden = self.renderings[term.name]
            wrong = [form for form in forbidden if fold(form.rstrip("*")) not in rightful and self._has(target, form)]
            present = any(fold(stem) in target for stem in accepted)
            # Beside the right word for an ordinary term, the other word most likely has its own meaning.
            if wrong and (term.required or not present):
                yield "wrong-sense", f"{wrong[0].rstrip('*')} is the wrong sense of {term.name!r}; write {word}"
            elif term.required and not present:
                yield "glossary", f"{term.name!r} is {word}"

    def _has(self, folded: str, form: str) -> bool:
        ending = "" if form.endswith("*") else f"(?!{_LETTER})"
        return re.search(f"(?<!{_LETTER}){self._prefix}{re.escape(fold(form.rstrip('*')))}{ending}", folded) is not None


def fold(text: str) -> str:
    """Text without the differences that inflection and spelling habits make."""
    return _IGNORED.sub("", unicodedata.normalize("NFD", text.lower())).translate(_SAME_LETTER)


def _is_words(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and item.strip("* ") for item in value)


def _read(path: Path) -> dict[str, dict[str, Any]]:
    try:
        document = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}") from None
    terms = document.get("terms")
    if document.get("format_version") != FORMAT_VERSION or not isinstance(terms, dict):
        raise UserError(f"{path} needs `format_version = {FORMAT_VERSION}` and a table `terms`")
    for name, fields in terms.items():
        if not isinstance(fields, dict):
            raise UserError(f"{path}: {name!r} must be a table")
    return terms
