"""Everything that an op's page shows."""

from typing import NamedTuple

from opcanon.spec import source
from opcanon.spec.declaration import Op
from opcanon.spec.export import Json
from opcanon.spec.registry import has_op
from opcanon_docs.bindings import cpp, java, python
from opcanon_docs.catalogs.translator import message
from opcanon_docs.content.accuracy import Accuracy, Answer, accuracies, answers
from opcanon_docs.content.api import described
from opcanon_docs.content.examples import Example, examples
from opcanon_docs.content.operators import dispatches

FAMILY_TITLES = {
    "array": message("Array ops"),
    "bitwise": message("Bitwise ops"),
    "math": message("Mathematical ops"),
    "nn": message("Neural network ops"),
    "sparse": message("Sparse ops"),
}
_ATTRIBUTE_TYPES = {"string": "str", "ints": "list[int]", "floats": "list[float]"}


class Parameter(NamedTuple):
    """An input, attribute or output."""

    name: str
    type: str
    text: str
    default: str | None = None
    graph_name: str | None = None  # if graphs call it otherwise


class OpPage(NamedTuple):
    op: Json
    inputs: list[Parameter]
    attributes: list[Parameter]
    outputs: list[Parameter]
    signatures: dict[str, str]  # by Pygments' name for the language
    constraints: list[Json]
    accuracies: list[Accuracy]
    answers: list[Answer]
    examples: list[Example]
    source: str
    helpers: str
    operators: list[str]
    related: list[str]


def op_page(declared: Op) -> OpPage:
    op = described(declared)
    signatures = {"python": python.signature(op), "cpp": cpp.signature(op), "java": java.signature(op)}
    return OpPage(
        op=op,
        inputs=[_tensor(slot) for slot in op["inputs"]],
        attributes=[_attribute(item) for item in op["attributes"]],
        outputs=[_tensor(slot) for slot in op["outputs"]],
        signatures={language: code for language, code in signatures.items() if code},
        constraints=_constraints(op),
        accuracies=accuracies(op),
        answers=answers(op),
        examples=examples(declared.name),
        source=source.source_code(declared.body),
        helpers="\n\n".join(map(source.source_code, source.helpers(declared))),
        operators=list(dict.fromkeys(row.symbol for row in dispatches() if row.op == declared.name and row.direct)),
        related=[name for name in op["related"] if has_op(name)],
    )


def _tensor(slot: Json) -> Parameter:
    tensor = f"Tensor[{slot['variable'] or slot['dtype']}]"
    kind = tensor if slot["form"] == "tensor" else f"list[{tensor}]"
    return Parameter(slot["name"], kind, slot["text"], None, _graph_name(slot))


def _attribute(item: Json) -> Parameter:
    choices = " | ".join(python.attribute_value("string", choice) for choice in item["choices"])
    kind = choices or _ATTRIBUTE_TYPES.get(item["kind"]) or item["kind"]
    default = None if item["required"] else python.default_value(item)
    return Parameter(item["name"], kind, item["text"], default, _graph_name(item))


def _graph_name(item: Json) -> str | None:
    return item["graph_name"] if item["graph_name"] != item["name"] else None


def _constraints(op: Json) -> list[Json]:
    """Each constraint once, with all the helper calls through which it is checked as `via`."""
    merged: dict[tuple[str, ...], Json] = {}
    for item in op["constraints"]:
        row = merged.setdefault((item["name"], item["code"], *item["when"]), {**item, "via": []})
        row["via"] += [item["via"]] if item["via"] and item["via"] not in row["via"] else []
        row["when"] = " and ".join(f"({test})" if " or " in test else test for test in item["when"])
    shown: set[str] = set()
    for row in merged.values():
        # One long call may check a dozen constraints, so its arguments are spelled out only once.
        calls, row["via"] = row["via"], [_without_arguments(call) if call in shown else call for call in row["via"]]
        shown.update(calls)
    return list(merged.values())


def _without_arguments(call: str) -> str:
    return f"{call.partition('(')[0]}(...)" if len(call) > 60 else call
