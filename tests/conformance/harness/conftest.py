import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from click.testing import CliRunner

from opcanon_conformance.cli import cli


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def opcanon():
    """Runs a command in this process, which is quick. Wrong use raises `UserError`."""
    return lambda *arguments: CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def shell():
    """Runs a command line as a user would, in the C locale."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "LANG": "C", "LC_ALL": "C"}
    return lambda line: subprocess.run(line, shell=True, env=environment, capture_output=True, text=True)


@pytest.fixture
def write():
    def write(name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(textwrap.dedent(text), encoding="utf-8")

    return write


@pytest.fixture
def check(opcanon):
    """Gives the finished command, with `results` by case id."""

    def check(*arguments):
        run = opcanon("check", *arguments, "--json", "report.json")
        run.results = {result["id"]: result for result in json.loads(Path("report.json").read_bytes())["results"]}
        return run

    return check


@pytest.fixture
def write_report():
    """Writes a report from verdicts by case id. A case named `bad...` is an invalid one."""
    from opcanon_conformance.reports import report

    def write_report(name, verdicts, message="it went wrong", backend="mine", **fields):
        results = []
        for identifier, verdict in verdicts.items():
            op, case, dtype = identifier.split("/")
            level = "invalid" if case.startswith("bad") else "required"
            result = {"id": identifier, "op": op, "dtype": dtype, "level": level, "verdict": verdict}
            results.append(result if verdict == "pass" else result | {"message": message})
        info = {"name": backend, "version": "1", "settings": {}}
        report.write_report(Path(name), report.Report(info, results, **fields))

    return write_report
