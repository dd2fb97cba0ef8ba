"""The table of Python operators, from the rules by which tensors dispatch."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from opcanon.operators import RULES, Rule, symbols
from opcanon_docs.catalogs.translator import message

_CAST = message("The operands are first cast to this data type:")
_CODE = message("Computed as:")
_ONLY_IF = message("Only if:")
_OPERANDS = {"python": "number"}
_DENSE_PAIRS = {("dense", "dense"), ("dense", "python"), ("python", "dense")}


class Dispatch(NamedTuple):
    symbol: str
    op: str
    expressions: list[str]
    dtypes: tuple[str, ...]  # empty for all that earlier rows leave
    remarks: list[tuple[str, str]]  # a message, and the code that follows it
    direct: bool  # false if the op is only the last of several


@cache
def dispatches() -> list[Dispatch]:
    """One row for the rules that differ only in their operands."""
    groups: dict[Rule, list[Rule]] = {}
    for rule in sorted(RULES, key=lambda rule: symbols().index(rule.symbol)):
        groups.setdefault(rule._replace(left=None, right=None), []).append(rule)
    return [
        Dispatch(row.symbol, row.op, _expressions(rules), row.dtypes, _remarks(row), row.code is None)
        for row, rules in groups.items()
    ]


def _expressions(rules: Sequence[Rule]) -> list[str]:
    symbol, pairs = rules[0].symbol, [(rule.left, rule.right) for rule in rules]
    if symbol == "[]":
        return ["x[...]"]
    if pairs == [(None, "dense")]:
        return [f"{symbol}(x)" if symbol.isalpha() else f"{symbol}x"]
    if set(pairs) == _DENSE_PAIRS:
        return [f"x {symbol} y"]
    return [f" {symbol} ".join(_OPERANDS.get(kind, kind) for kind in pair if kind) for pair in pairs]


def _remarks(rule: Rule) -> list[tuple[str, str]]:
    rank = f"max(x.ndim, y.ndim) >= {rule.min_rank}" if rule.min_rank else None
    return [(label, code) for label, code in ((_ONLY_IF, rank), (_CAST, rule.cast_to), (_CODE, rule.code)) if code]
