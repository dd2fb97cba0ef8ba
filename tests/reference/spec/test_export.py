import ast
import subprocess
import sys
from pathlib import Path

import orjson
import pytest

import opcanon
from opcanon.spec import export, registry
from opcanon_conformance.files import validate
from opcanon_conformance.recording import stubs


@pytest.fixture(scope="module")
def exported():
    return orjson.loads(orjson.dumps(export.export(registry.all_ops())))


def test_the_export_fits_its_schema(exported):
    validate(exported, "ops", "the export")
    assert [op["name"] for op in exported["ops"]] == registry.op_names()


def test_related_ops_and_operators_name_declared_ops(exported):
    named = {name for op in exported["ops"] for name in op["related"]} | {rule["op"] for rule in exported["operators"]}
    assert named - set(registry.op_names()) == set()


def test_constraints_come_from_the_code_and_its_helpers():
    constraints = {item["name"]: item for item in export.export_op(registry.get_op("SplitV"))["constraints"]}
    assert constraints["sizes-fit-axis"]["code"] == "given <= length"
    assert constraints["sizes-fit-axis"]["when"] == ["-1 in sizes"]
    assert constraints["axis-in-range"]["via"].startswith("valid_axis(")


@pytest.mark.parametrize("spelling", ["SparseAdd", "sparse_add", "tf.raw_ops.SparseAdd", "tf.sparse.add", "sparseadd"])
def test_ops_are_found_in_any_spelling(spelling):
    assert registry.find_op(spelling).name == "SparseAdd"


def test_every_snake_name_finds_its_op():
    names = registry.op_names()
    assert [registry.find_op(export.snake_name(name)).name for name in names] == names


def test_the_type_stub_is_current():
    assert stubs.STUB.read_text(encoding="utf-8") == stubs.stub_text(), "run make ops"


def test_one_op_loads_little():
    program = "import sys, opcanon; opcanon.raw_ops.Mul(x=1, y=2); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy", "tensorflow", "opcanon_conformance", "opcanon.ops.sparse", "opcanon.ops.nn"} & set(loaded)


def test_the_reference_imports_neither_tensorflow_nor_the_other_packages():
    imported = set()
    for path in Path(opcanon.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    assert "numpy" in imported
    assert not imported & {"tensorflow", "opcanon_conformance", "opcanon_docs"}
