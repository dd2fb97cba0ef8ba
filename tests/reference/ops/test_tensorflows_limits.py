"""Calls past a limit of TensorFlow's kernels, which no case may pin, and their neighbours, which one may."""

import numpy as np
import pytest

from opcanon import raw_ops
from opcanon.errors import InvalidArgumentError
from opcanon.spec.constraints import observe

MATRIX, IMAGE = np.ones((2, 3), np.float32), np.ones((1, 2, 2, 1), np.float32)


@pytest.mark.parametrize(
    ("call", "last"),
    [
        (lambda n: raw_ops.InTopK(predictions=MATRIX, targets=[0, 1], k=n), 2**31 - 1),
        (lambda n: raw_ops.LRN(input=IMAGE, depth_radius=n), 2**31 - 2),
        (lambda n: raw_ops.MaxPool(input=IMAGE, ksize=[1] * 4, strides=[1, n, 1, 1], padding="VALID"), 2**31 - 2),
    ],
)
def test_an_attribute_beyond_int32_is_unspecified(call, last):
    with observe() as remarks:
        within = call(last)
        assert remarks.unspecified == []
        assert np.array_equal(call(last + 1), within)
    assert remarks.unspecified == ["beyond-int32"]


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("perm-overflow", lambda: raw_ops.Transpose(x=MATRIX, perm=np.int64([1, 2**32]))),
        ("axis-overflow", lambda: raw_ops.Roll(input=MATRIX, shift=1, axis=np.int64(2**32))),
        ("k-overflow", lambda: raw_ops.TopKV2(input=MATRIX, k=np.int64(2**32 + 1))),
    ],
)
def test_a_number_that_tensorflow_wraps_is_refused_and_unspecified(name, call):
    with observe() as remarks, pytest.raises(InvalidArgumentError):
        call()
    assert remarks.unspecified == [name]


def test_an_infinite_label_is_open_only_where_its_probability_may_round_to_one():
    with observe() as remarks:
        loss, _ = raw_ops.SoftmaxCrossEntropyWithLogits(features=[[0.0, 30.0], [0.0, 1.0]], labels=[[0, np.inf]] * 2)
    ((output, mask),) = remarks.open_elements
    assert (loss.tolist(), output, mask.tolist()) == ([np.inf, np.inf], 0, [True, False])
