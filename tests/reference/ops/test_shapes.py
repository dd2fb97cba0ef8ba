"""What the cases of the shape-changing ops cannot show."""

import numpy as np
import pytest

from opcanon import errors, raw_ops

HUGE = 2**25
ONE = np.ones((1, 1), np.float32)
PETABYTE_CALLS = {
    "Fill": {"dims": [HUGE, HUGE], "value": 1.0},
    "Empty": {"shape": [HUGE, HUGE], "dtype": "float32"},
    "Tile": {"input": ONE, "multiples": [HUGE, HUGE]},
    "BroadcastTo": {"input": ONE, "shape": [HUGE, HUGE]},
    "Pad": {"input": ONE, "paddings": [[HUGE, 0], [0, HUGE]]},
    "SpaceToBatch": {"input": ONE[None, None], "paddings": [[HUGE, 1], [1, HUGE]], "block_size": 2},
    "StridedSliceGrad": {"shape": [HUGE, HUGE], "begin": [0, 0], "end": [1, 1], "strides": [1, 1], "dy": ONE},
    "MatMul": {"a": np.zeros((HUGE, 0)), "b": np.zeros((0, HUGE))},
    "Range": {"start": np.float32(0), "limit": 1e15, "delta": 1.0},
    "LinSpace": {"start": 0.0, "stop": 1.0, "num": np.int64(2**50)},
}


@pytest.mark.parametrize("name", PETABYTE_CALLS)
def test_a_petabyte_is_refused_at_once(name):
    with pytest.raises(errors.ResourceExhaustedError, match="over the limit"):
        getattr(raw_ops, name)(**PETABYTE_CALLS[name])


def test_channels_first_keeps_a_pixels_channels_together():
    image = np.arange(8, dtype=np.int32).reshape(1, 2, 2, 2)
    deep = raw_ops.SpaceToDepth(input=image, block_size=2, data_format="NCHW")
    assert deep.shape == (1, 8, 1, 1)
    assert deep.ravel().tolist() == [0, 4, 1, 5, 2, 6, 3, 7]
    assert raw_ops.DepthToSpace(input=deep, block_size=2, data_format="NCHW").tolist() == image.tolist()


def test_roll_adds_shifts_exactly():
    shift = np.array([2**63 - 1, 2**63 - 1])
    assert raw_ops.Roll(input=[0, 1, 2, 3, 4], shift=shift, axis=[0, 0]).tolist() == [1, 2, 3, 4, 0]


def test_check_numerics_starts_its_error_with_the_message():
    with pytest.raises(errors.InvalidArgumentError, match=r"^CheckNumerics: the loss: "):
        raw_ops.CheckNumerics(tensor=[1.0, np.nan], message="the loss")


def test_bitcast_keeps_the_bits_of_a_nan():
    bits = np.array([0x7F800001, 0xFFC12345], np.uint32)
    floats = raw_ops.Bitcast(input=bits, type="float32")
    assert raw_ops.Bitcast(input=floats, type="uint32").tolist() == bits.tolist()


@pytest.mark.parametrize(
    ("name", "keyword", "others"),
    [
        ("DeepCopy", "x", {}),
        ("Reshape", "tensor", {"shape": [-1]}),
        ("MirrorPadGrad", "input", {"paddings": [[0, 0], [1, 0]], "mode": "SYMMETRIC"}),
    ],
)
def test_results_are_apart_from_inputs(name, keyword, others):
    given = np.ones((2, 3))
    getattr(raw_ops, name)(**{keyword: given}, **others)[...] = 0
    assert (given == 1).all()
