import math

import mpmath
import numpy as np
import pytest

from opcanon import raw_ops
from opcanon.spec import bfloat16


@pytest.mark.parametrize("dtype", [np.float16, bfloat16])
def test_long_sums_of_narrow_floats_do_not_stall(dtype):
    ones = np.ones((8192, 2), dtype)
    assert raw_ops.Sum(input=ones, axis=0).tolist() == [8192, 8192]
    assert raw_ops.Mean(input=ones, axis=0).tolist() == [1, 1]
    assert raw_ops.Cumsum(x=ones, axis=0)[-1].tolist() == [8192, 8192]


def test_argmax_wraps_an_index_that_does_not_fit():
    assert raw_ops.ArgMax(input=np.arange(70000), dimension=0, output_type="int16") == 69999 - 2**16


def test_argmax_has_no_rank_limit():
    assert raw_ops.ArgMax(input=np.array([1, 3, 2], ndmin=9), dimension=-1).item() == 1


def test_cumulative_logsumexp_is_within_one_ulp_of_mpmath():
    x = np.random.default_rng(0).uniform(-20, 20, 200).astype(np.float32)
    with mpmath.workprec(120):
        exact = [float(mpmath.log(total)) for total in np.cumsum([mpmath.exp(item) for item in x.tolist()])]
    result = raw_ops.CumulativeLogsumexp(x=x, axis=0)
    assert (abs(result - np.array(exact)) <= np.spacing(abs(result))).all()


def test_cumulative_logsumexp_passes_nan_on():
    result = raw_ops.CumulativeLogsumexp(x=[1, math.nan, math.inf, 2], axis=0)
    assert np.isnan(result).tolist() == [False, True, True, True]
