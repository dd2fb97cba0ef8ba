"""Which op each Python operator calls. Tensors dispatch by this table, and the docs show it."""

from typing import NamedTuple


class Rule(NamedTuple):
    """`left symbol right` calls `op`. An operand is `dense`, `sparse`, `python` or, if absent, `None`.

    `dtypes` is the set of dtypes that the rule is for; an empty one takes all that earlier rules leave.
    """

    symbol: str
    left: str | None
    right: str | None
    op: str
    dtypes: tuple[str, ...] = ()


def _dense(symbol: str, op: str, *dtypes: str) -> list[Rule]:
    pairs = (("dense", "dense"), ("dense", "python"), ("python", "dense"))
    return [Rule(symbol, left, right, op, dtypes) for left, right in pairs]


RULES = [
    *_dense("*", "LogicalAnd", "bool"),
    *_dense("*", "Mul"),
    Rule("*", "dense", "sparse", "SparseDenseCwiseMul"),
    Rule("*", "sparse", "dense", "SparseDenseCwiseMul"),
    Rule("*", "sparse", "python", "SparseDenseCwiseMul"),
]


def symbols() -> list[str]:
    return list(dict.fromkeys(rule.symbol for rule in RULES))


def rules_for(symbol: str) -> list[Rule]:
    return [rule for rule in RULES if rule.symbol == symbol]


def find_rule(symbol: str, left: str | None, right: str | None, dtype: str) -> Rule | None:
    for rule in rules_for(symbol):
        if (rule.left, rule.right) == (left, right) and (not rule.dtypes or dtype in rule.dtypes):
            return rule
    return None
