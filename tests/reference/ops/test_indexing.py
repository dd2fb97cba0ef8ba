"""What the cases of the indexing, counting and ranking ops cannot show: large inputs and unspecified calls."""

import numpy as np
import pytest
from scipy.optimize import isotonic_regression

from opcanon import raw_ops
from opcanon.errors import InvalidArgumentError


@pytest.mark.parametrize(
    ("name", "expected"), [("InplaceAdd", [1, 7]), ("InplaceSub", [1, -3]), ("InplaceUpdate", [1, 5])]
)
def test_inplace_ops_leave_their_input_alone(name, expected):
    x = np.array([1, 2], np.float32)
    assert getattr(raw_ops, name)(x=x, i=[1], v=[5.0]).tolist() == expected
    assert x.tolist() == [1, 2]


def test_scatter_accumulates_across_chunks():
    random = np.random.default_rng(0)
    indices, updates = random.integers(0, 50, 9000), random.integers(-9, 9, (9000, 70))
    expected = [updates[indices == row].sum(0) for row in range(50)]
    assert np.array_equal(raw_ops.ScatterNd(indices=indices[:, None], updates=updates, shape=[50, 70]), expected)


def test_scatter_rounds_once():
    total = raw_ops.ScatterNd(indices=np.zeros((5000, 1), np.int32), updates=np.ones(5000, np.float16), shape=[1])
    assert total.tolist() == [5000]


def test_tuples_may_be_longer_than_seven():
    params = np.arange(256).reshape((2,) * 8)
    assert raw_ops.GatherNd(params=params, indices=[[1, 0, 0, 0, 0, 0, 1, 1]]).tolist() == [131]


def test_nan_ranks_as_documented():
    row = np.array([1, np.nan, 3, 2, 0], np.float32)
    assert raw_ops.TopKV2(input=row, k=2).indices.tolist() == [2, 3]
    assert raw_ops.NthElement(input=row, n=3) == 3


def test_given_ranges_apply_along_an_axis():
    ranges = {"input_min": [-4.0, -8.0], "input_max": [3.0, 6.0], "range_given": True, "axis": 0}
    output = raw_ops.QuantizeAndDequantizeV4(input=[[1.2, 9], [1.2, 9]], num_bits=3, **ranges)
    assert output.tolist() == [[1, 3], [2, 6]]


@pytest.mark.parametrize(
    "row",
    [np.random.default_rng(1).normal(size=3000) - np.arange(3000) / 300, np.append(np.arange(3000.0)[::-1], 1e6)],
    ids=["noisy", "one-long-cascade"],
)
def test_long_isotonic_fits_match_scipy(row):
    fit = raw_ops.IsotonicRegression(input=np.stack([row, row]), output_dtype="float64").output
    np.testing.assert_allclose(fit, [isotonic_regression(row, increasing=False).x] * 2, rtol=1e-12, atol=1e-12)


NO_ENTRIES = {"indices": np.zeros((0, 2), np.int64), "values": np.zeros(0, np.int32), "size": 1, "weights": [1.0]}
RANGE = {"input_min": 0.0, "input_max": 1.0, "num_bits": 8}


@pytest.mark.parametrize(
    ("name", "arguments", "constraint"),
    [
        ("InplaceAdd", {"x": 1.0, "i": [0], "v": 1.0}, "no-scalars"),
        ("RaggedBincount", {"splits": [0, 2], "values": [0, 0], "size": 1, "weights": [1.0]}, "enough-weights"),
        ("SparseBincount", {**NO_ENTRIES, "dense_shape": [-1, 2]}, "rows-not-negative"),
        ("QuantizeAndDequantizeV3", {**RANGE, "input": [[1.0]], "axis": -2}, "negative-axis"),
    ],
)
def test_calls_that_tensorflow_does_not_check_are_refused(name, arguments, constraint):
    with pytest.raises(InvalidArgumentError) as refusal:
        getattr(raw_ops, name)(**arguments)
    assert refusal.value.constraint == constraint
