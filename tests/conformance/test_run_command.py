import json
import os
import subprocess
import sys

import numpy as np
import pytest

from opcanon.spec import bfloat16
from opcanon_conformance import cli
from opcanon_conformance.files import validate


@pytest.fixture
def opcanon(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def invoke(*words):
        monkeypatch.setattr(sys, "argv", ["opcanon", *words])
        with pytest.raises(SystemExit) as caught:
            cli.main()
        return caught.value.code, *capsys.readouterr()

    return invoke


@pytest.mark.parametrize(
    ("words", "printed"),
    [
        ("Mul x=[1,2,3] y=2", "z: int32[3] = [2, 4, 6]"),
        ("tf.raw_ops.Mul x=200:uint8 y=2", "z: uint8[] = 144"),
        ("mul x=[[nan,-inf,0]]:bfloat16 y=-1", "z: bfloat16[1, 3] = [[nan, inf, -0]]"),
        ('Mul x=["1+2j"]:complex64 y=2', "z: complex64[1] = [2+4j]"),
        ("logical_and x=[true,False] y=True", "z: bool[2] = [true, false]"),
        ('SplitV value=["a:b","nan"] size_splits=[2] split_dim=0 num_split=1', 'output_0: string[2] = ["a:b", "nan"]'),
        ("Mul x=9007199254740993 y=1", "z: int64[] = 9007199254740993"),
    ],
)
def test_run_prints_the_result(opcanon, words, printed):
    assert opcanon("run", *words.split()) == (0, printed + "\n", "")


def test_run_reads_npy_and_writes_npz(opcanon):
    np.save("my données.npy", np.asfortranarray(np.arange(6).reshape(2, 3).astype(">f8")))
    arguments = ["value=my données.npy", "size_splits=[1,-1]", "axis=1", "num_split=2"]
    assert opcanon("run", "SplitV", *arguments, "--out", "pieces.npz")[0] == 0
    with np.load("pieces.npz") as pieces:
        assert {name: pieces[name].tolist() for name in pieces} == {
            "output_0": [[0], [3]],
            "output_1": [[1, 2], [4, 5]],
        }


def test_run_reads_bfloat16_as_numpy_saves_it(opcanon):
    np.save("x.npy", np.array([1.5], bfloat16))
    assert opcanon("run", "Mul", "x=x.npy", "y=2")[1] == "z: bfloat16[1] = [3]\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_run_reads_json_files_as_windows_saves_them(opcanon, tmp_path, encoding):
    (tmp_path / "x.json").write_bytes("[1,\r\n\r\n 2]\r\n".encode(encoding))
    assert opcanon("run", "Mul", "x=x.json:int8", "y=2")[1] == "z: int8[2] = [2, 4]\n"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run SparseAd", "Did you mean SparseAdd"),
        ("run Mul x=1", "missing y"),
        ("run Mul x=1 w=2", "no argument 'w'"),
        ("run Mul x=1 x=2", "x is given twice"),
        ("run Mul 1 2", "not name=VALUE"),
        ("run Mul x=[1, y=2", "x, line 1, column 4"),
        ("run Mul x=1:int33 y=2", "no dtype 'int33'"),
        ("run Mul x=300:uint8 y=2", "300 does not fit in uint8"),
        ("run Mul x=1:uint8 y=300", "300 does not fit in uint8"),
        ("run Mul x=1.5:int32 y=2", "float does not convert to int32"),
        ("run Mul x=null y=2", "not a dense tensor"),
        ('run Mul x={"a":1} y=2', "missing 'dtype'"),
        ("run Mul x=[1,2] y=[1,2,3]", "'broadcastable' is broken"),
        ("run Mul x=absent.npy y=2", "cannot read absent.npy"),
        ("run Mul x=text.npy y=2", "not a usable .npy file"),
        ("run Mul x=cut.npy y=2", "too short for its shape"),
        ("run Mul x=pickled.npy y=2", "never loaded"),
        ("run Mul x=1 y=2 --out text.npy/z.npz", "cannot write"),
        ("run Fill dims=[1000000,1000000,1000] value=1", "over the limit"),
        ("list --family sparce", "no family 'sparce'"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(opcanon, tmp_path, words, cause):
    (tmp_path / "text.npy").write_text("1,2,3")
    np.save("pickled.npy", np.array([{}], object))
    np.save("cut.npy", np.arange(100))
    os.truncate("cut.npy", 200)
    status, printed, error = opcanon(*words.split())
    assert (status, printed, error.count("\n")) == (2, "", 1)
    assert cause in error


def test_list_prints_summaries_or_metadata(opcanon):
    assert opcanon("list", "SplitV")[1].split()[:3] == ["SplitV", "array", "Cut"]
    exported = json.loads(opcanon("list", "--json", "Split*")[1])
    validate(exported, "ops", "opcanon list")
    assert [op["name"] for op in exported["ops"]] == ["Split", "SplitV"]


def test_run_works_in_an_ascii_locale(tmp_path):
    np.save(tmp_path / "ערך.npy", np.array([2]))
    environment = {**os.environ, "LANG": "C", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "opcanon_conformance", "run", "Mul", "x=ערך.npy", "y=2", "--out", "ফল.npz"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
    assert np.load(tmp_path / "ফল.npz")["z"].tolist() == [4]
