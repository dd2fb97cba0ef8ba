"""Each adapter on its real runtime."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from opcanon.spec.registry import get_op
from opcanon_conformance.backends.catalog import BackendChoice, open_backend
from opcanon_conformance.backends.xla import reads_a_parameter
from opcanon_conformance.case_files import suite_cases
from opcanon_conformance.recording.expectation import expected_case
from opcanon_conformance.runner import run_case
from opcanon_conformance.samples import valid

CONVERTING = ["xla", "litert", "onnxruntime", "openvino"]
RUNTIMES = [*CONVERTING, "tfjs-cpu", "tfjs-wasm"]


def opcanon(*words, cache):
    command = [sys.executable, "-m", "opcanon_conformance", *map(str, words)]
    return subprocess.run(command, env={**os.environ, "OPCANON_CACHE": str(cache)}, capture_output=True, text=True)


def case(identifier):
    return next(item for item in suite_cases(identifier.partition("/")[0]) if item.id == identifier)


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("OPCANON_CACHE", str(tmp_path / "cache"))


@pytest.mark.backends
@pytest.mark.parametrize("name", RUNTIMES)
def test_a_runtime_passes_plain_cases_and_owns_up_to_what_it_lacks(name, tmp_path):
    expected = {
        "Mul/row/float32": "pass",
        "LogicalAnd/row/bool": "pass",
        "SplitV/negative-axis/float32": "pass",
        "Softmax/ordinary/float32": "pass",
        "SparseReorder/reversed/float32": "unsupported",
        "ImmutableConst/rank-1/float32": "not-exercised",
    }
    selection = [word for identifier in expected for word in ("--case", identifier)]
    done = opcanon("check", "--backend", name, "--jobs", 1, "--json", tmp_path / "r.json", *selection, cache=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    report = json.loads((tmp_path / "r.json").read_text())
    assert {result["id"]: result["verdict"] for result in report["results"]} == expected
    assert report["backend"]["name"] == name


@pytest.mark.backends
@pytest.mark.parametrize("name", RUNTIMES)
def test_an_adapter_passes_the_selftest(name, tmp_path):
    done = opcanon("selftest", "--backend", name, cache=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.backends
@pytest.mark.parametrize("name", CONVERTING)
def test_a_folded_graph_is_not_a_pass(name):
    backend = open_backend(BackendChoice(name))
    # Only the input's shape matters to this op, and that is known before the runtime sees any data.
    shape_only = expected_case(get_op("Shape"), valid("folded", input=np.ones((2, 3), np.float32)))
    outcome = run_case(backend, shape_only)
    assert (outcome.verdict, "folded" in outcome.message) == ("not-exercised", True)
    assert run_case(backend, case("Mul/row/float32")).verdict == "pass"


@pytest.mark.backends
def test_input_that_tensorflow_refuses_never_counts_for_the_runtime():
    outcome = run_case(open_backend(BackendChoice("litert")), case("Mul/sizes-differ/float32"))
    assert (outcome.verdict, "refused to build" in outcome.message) == ("not-exercised", True)


@pytest.mark.backends
def test_conversions_are_cached_on_disk_and_a_damaged_one_is_redone(tmp_path, monkeypatch):
    def conversions():
        backend, calls = open_backend(BackendChoice("onnxruntime")), []
        convert = backend.convert
        monkeypatch.setattr(backend, "convert", lambda graph: calls.append(graph) or convert(graph))
        assert [run_case(backend, case("Mul/row/float32")).verdict for _ in range(2)] == ["pass", "pass"]
        return len(calls)

    assert [conversions(), conversions()] == [1, 0]
    (stored,) = (tmp_path / "cache" / "onnxruntime").iterdir()
    stored.write_bytes(stored.read_bytes()[:-5])
    assert conversions() == 1


@pytest.mark.backends
def test_openvinos_telemetry_is_never_loaded():
    open_backend(BackendChoice("openvino"))
    assert "openvino" in sys.modules
    assert not [name for name in sys.modules if name.startswith("openvino_telemetry.")]


@pytest.mark.parametrize("name", CONVERTING)
def test_a_missing_extra_gives_the_install_command(name, tmp_path, monkeypatch):
    (tmp_path / "tensorflow.py").write_text("raise ModuleNotFoundError('hidden', name='tensorflow')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    done = opcanon("check", "--backend", name, "--op", "Mul", cache=tmp_path)
    assert done.returncode == 2
    assert f"pip install '.[{name}]'" in done.stderr


@pytest.mark.parametrize(("result", "reads"), [("%sum.3", True), ("%constant.2", False)])
def test_hlo_is_followed_from_its_result_to_a_parameter(result, reads):
    hlo = f"""HloModule m
ENTRY %m (arg0.1: f32[2]) -> (f32[2]) {{
  %arg0.1 = f32[2]{{0}} parameter(0), metadata={{op_name="x"}}
  %constant.2 = f32[2]{{0}} constant({{1, 2}}), metadata={{op_name="arg0.1"}}
  %sum.3 = f32[2]{{0}} add(%arg0.1, %constant.2)
  ROOT %tuple.4 = (f32[2]{{0}}) tuple({result})
}}"""
    assert reads_a_parameter(hlo) == reads
