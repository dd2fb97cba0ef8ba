"""The table of Python operators, from the rules by which tensors dispatch."""

from typing import NamedTuple

from opcanon.operators import RULES, Rule

_OPERANDS = {"dense": "dense", "sparse": "sparse", "python": "number"}


class Dispatch(NamedTuple):
    symbol: str
    op: str
    dtypes: tuple[str, ...]  # empty for all that earlier rows leave
    expressions: list[str]


def dispatches() -> list[Dispatch]:
    rows: dict[tuple[str, str, tuple[str, ...]], list[str]] = {}
    for rule in RULES:
        rows.setdefault((rule.symbol, rule.op, tuple(rule.dtypes)), []).append(_expression(rule))
    symbols = list(dict.fromkeys(rule.symbol for rule in RULES))
    found = [Dispatch(*row, expressions) for row, expressions in rows.items()]
    return sorted(found, key=lambda row: symbols.index(row.symbol))


def _expression(rule: Rule) -> str:
    operands = [_OPERANDS.get(kind, kind) for kind in (rule.left, rule.right) if kind]
    if rule.symbol == "[]":
        return f"{operands[0]}[...]"
    if len(operands) == 2:
        return f" {rule.symbol} ".join(operands)
    name = rule.symbol.removesuffix("()")
    return f"{name}({operands[0]})" if name.isalpha() else f"{name}{operands[0]}"
