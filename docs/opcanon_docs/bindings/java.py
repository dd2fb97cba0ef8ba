"""An op's class in TensorFlow Java. Its generics follow no rule, so the facts hold each method whole."""

import re

from opcanon.spec.export import Json
from opcanon_docs.bindings.facts import facts_of
from opcanon_docs.bindings.layout import call

# A comma outside angle brackets.
_BETWEEN_PARAMETERS = re.compile(r", (?![^<>]*>)")


def signature(op: Json) -> str | None:
    known = facts_of(op["name"], "java")
    if known is None:
        return None
    groups = [[f"import org.tensorflow.op.{known['class']};"]]
    groups += [[_method(f"static {method}") for method in known.get(part, ())] for part in ("create", "options")]
    groups.append([f"{output}();" for output in known["outputs"]])
    return "\n\n".join("\n".join(group) for group in groups if group)


def _method(declaration: str) -> str:
    head, parameters = declaration.removesuffix(")").split("(")
    return call(head, _BETWEEN_PARAMETERS.split(parameters), ";")
