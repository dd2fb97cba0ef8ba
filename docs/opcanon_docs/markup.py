"""The parts of a message, which is one line of Markdown."""

import re
from collections.abc import Callable

CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")
PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")
# What a translation must copy besides code: a link's target, an address, an HTML tag.
TARGET = re.compile(r"(?<=\])\([^()\s]+\)|</?[A-Za-z][^<>]*>|https?://[^\s)]*[\w/]")


def code_spans(text: str) -> list[str]:
    return [match[2] for match in CODE_SPAN.finditer(text)]


def without_code(text: str) -> str:
    return CODE_SPAN.sub("\ufffc", text)


def prose(text: str) -> str:
    """The words that are translated. An object replacement character stands for each other part."""
    return PLACEHOLDER.sub("\ufffc", TARGET.sub("\ufffc", without_code(text)))


def is_translatable(text: str) -> bool:
    return re.search(r"[A-Za-z]{2}", prose(text)) is not None


def formula(text: str) -> str | None:
    """The code of a paragraph that is wholly one code span."""
    match = CODE_SPAN.match(text)
    return match[2] if match and match.end() == len(text) else None


def change_outside_code(text: str, change: Callable[[str], str]) -> str:
    parts, end = [], 0
    for match in CODE_SPAN.finditer(text):
        parts += [change(text[end : match.start()]), match[0]]
        end = match.end()
    return "".join([*parts, change(text[end:])])


def isolate_code(text: str) -> str:
    """For plain right-to-left text: each code span between controls that make it read from left to right."""
    return CODE_SPAN.sub("\u2066\\g<0>\u2069", text)
