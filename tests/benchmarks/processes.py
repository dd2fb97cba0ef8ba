"""What is timed as a whole process: starting up, and checking the suite."""

import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

from .calls import Times

FIRST_OP = "import opcanon; opcanon.raw_ops.AddV2(x=[1.0], y=[2.0])"


def _seconds(*arguments):
    # An installed package has its bytecode cached, so a checkout must be able to cache it too.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL, env=environment)
    return time.perf_counter() - start


def startup():
    rounds = [(_seconds("-c", FIRST_OP), _seconds("-c", "import numpy")) for _ in range(15)]
    return Times(*map(min, zip(*rounds, strict=True)))


def check_speed(*options):
    """The number of cases, and the seconds that `opcanon check` takes for them."""
    command = "-m", "opcanon_conformance", "check", *options
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        _seconds(*command, "--json", report)
        return len(json.loads(report.read_bytes())["results"]), _seconds(*command)


def onnx_speed():
    """The same for the node tests that `onnx.reference` passes. Importing ONNX and making the tests is not counted."""
    from onnx.backend.test.loader import load_model_tests
    from onnx.backend.test.runner import Runner
    from onnx.reference import ReferenceEvaluator

    def passes(case):
        try:
            evaluator = ReferenceEvaluator(case.model)
            for inputs, expected in case.data_sets:
                outputs = evaluator.run(None, dict(zip(evaluator.input_names, inputs, strict=True)))
                Runner.assert_similar_outputs(expected, outputs, case.rtol, case.atol)
        except Exception:
            return False
        return True

    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        cases = list(filter(passes, load_model_tests(kind="node")))
        start = time.perf_counter()
        return sum(map(passes, cases)), time.perf_counter() - start
