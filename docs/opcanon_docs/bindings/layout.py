"""Laying out calls and declarations."""

from collections.abc import Sequence

WIDTH = 76


def call(head: str, arguments: Sequence[str], tail: str = "", *, indent: str = "", trailing_comma: bool = False) -> str:
    """`head(arguments)tail` on one line if it fits, else with one argument on each line."""
    line = f"{indent}{head}({', '.join(arguments)}){tail}"
    if len(line) <= WIDTH and "\n" not in line:
        return line
    inner = f"\n{indent}    "
    listed = f",{inner}".join(argument.replace("\n", inner) for argument in arguments)
    closing = f",\n{indent})" if trailing_comma else ")"
    return f"{indent}{head}({inner}{listed}{closing}{tail}"
