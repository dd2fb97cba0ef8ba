"""Which op each Python operator calls. Tensors dispatch by this table, and the docs show it."""

from typing import NamedTuple


class Rule(NamedTuple):
    """`left symbol right` calls `op`. An operand is `dense`, `sparse`, `python` or, if absent, `None`.

    The first rule that fits is taken.
    """

    symbol: str
    left: str | None
    right: str | None
    op: str
    dtypes: tuple[str, ...] = ()  # the operands' dtypes that the rule is for; none means any
    min_rank: int = 0  # it fits only if an operand has at least this rank
    cast_to: str | None = None  # both operands are first cast to this dtype
    code: str | None = None  # the whole expression, where `op` is only its last step


def _dense(symbol: str, op: str, *dtypes: str) -> list[Rule]:
    pairs = (("dense", "dense"), ("dense", "python"), ("python", "dense"))
    return [Rule(symbol, left, right, op, dtypes) for left, right in pairs]


def _sparse(symbol: str, op: str) -> list[Rule]:
    return [Rule(symbol, "sparse", right, op) for right in ("dense", "python")]


def _true_division(rules: list[Rule]) -> list[Rule]:
    casts = {"float32": ("int8", "int16", "uint8", "uint16"), "float64": ("int32", "int64", "uint32", "uint64")}
    return [rule._replace(dtypes=dtypes, cast_to=to) for to, dtypes in casts.items() for rule in rules] + rules


RULES = [
    *_dense("*", "LogicalAnd", "bool"),
    *_dense("*", "Mul"),
    Rule("*", "dense", "sparse", "SparseDenseCwiseMul"),
    *_sparse("*", "SparseDenseCwiseMul"),
    *_dense("+", "Add", "string"),
    *_dense("+", "AddV2"),
    *_dense("-", "Sub"),
    Rule("-", None, "dense", "Neg"),
    *_true_division(_dense("/", "RealDiv")),
    *_true_division(_sparse("/", "SparseDenseCwiseDiv")),
    *_dense("//", "FloorDiv"),
    *_dense("%", "FloorMod"),
    *_dense("**", "Pow"),
    *(rule._replace(min_rank=3) for rule in _dense("@", "BatchMatMulV2")),
    *_dense("@", "MatMul"),
    Rule("abs", None, "dense", "ComplexAbs", ("complex64", "complex128")),
    Rule("abs", None, "dense", "Abs"),
    *_dense("==", "Equal"),
    *_dense("!=", "NotEqual"),
    *_dense("<", "Less"),
    *_dense("<=", "LessEqual"),
    *_dense(">", "Greater"),
    *_dense(">=", "GreaterEqual"),
    *_dense("&", "LogicalAnd", "bool"),
    *_dense("&", "BitwiseAnd"),
    *_dense("|", "LogicalOr", "bool"),
    *_dense("|", "BitwiseOr"),
    *(rule._replace(code="(x | y) & ~(x & y)") for rule in _dense("^", "LogicalAnd", "bool")),
    *_dense("^", "BitwiseXor"),
    Rule("~", None, "dense", "LogicalNot", ("bool",)),
    Rule("~", None, "dense", "Invert"),
    Rule("[]", "dense", "python", "StridedSlice"),
]


def symbols() -> list[str]:
    return list(dict.fromkeys(rule.symbol for rule in RULES))


def rules_for(symbol: str) -> list[Rule]:
    return [rule for rule in RULES if rule.symbol == symbol]


def find_rule(symbol: str, left: str | None, right: str | None, dtype: str, rank: int = 0) -> Rule | None:
    for rule in rules_for(symbol):
        if (rule.left, rule.right) == (left, right) and rank >= rule.min_rank and dtype in (rule.dtypes or (dtype,)):
            return rule
    return None
