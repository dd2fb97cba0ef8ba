import mpmath
import numpy as np
import pytest

from opcanon import raw_ops
from opcanon.spec import FLOATS, finfo, float64, narrow, wide

FUNCTIONS = {
    "Pow": lambda x, y: mpmath.power(x, y),
    "Xlogy": lambda x, y: x * mpmath.log(y),
    "Xlog1py": lambda x, y: x * mpmath.log1p(y),
    "Atan2": lambda x, y: mpmath.atan2(y, x),
    "SquaredDifference": lambda x, y: (x - y) ** 2,
}


@pytest.mark.parametrize("dtype", list(FLOATS), ids=str)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_within_one_ulp_of_mpmath_and_two_for_float64(name, dtype):
    x, y = narrow(np.random.default_rng(0).uniform(0.05, 3, (2, 100)), dtype)
    results = wide(getattr(raw_ops, name)(x=x, y=y))
    with mpmath.workprec(120):
        for a, b, result in zip(wide(x), wide(y), results, strict=True):
            exact = FUNCTIONS[name](mpmath.mpf(a), mpmath.mpf(b))
            exponent = np.frexp(max(abs(result), float(finfo(dtype).smallest_normal)))[1]
            ulp = 2.0 ** (exponent - 1 - finfo(dtype).nmant)
            assert abs(result - exact) <= ulp * (2 if dtype == float64 else 1)


def test_complex_xlog1py_keeps_a_tiny_real_part():
    assert raw_ops.Xlog1py(x=1 + 0j, y=1e-20 + 1e-30j).real == pytest.approx(1e-20, rel=1e-15, abs=0)


def test_floor_div_keeps_a_subnormal_quotient():
    assert raw_ops.FloorDiv(x=-1.0, y=3e38) == -1
