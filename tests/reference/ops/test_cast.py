import numpy as np
import pytest

from opcanon import raw_ops


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("int8", [-56, -1, 0, 0, 0]),
        ("uint8", [200, 255, 0, 0, 0]),
        ("int32", [200, -1, -(2**31), -(2**31), -(2**31)]),
        ("uint32", [200, 2**32 - 1, 2**31, 0, 0]),
        ("int64", [200, -1, 2**31, -(2**63), -(2**63)]),
        ("uint64", [200, 2**64 - 1, 2**31, 2**63, 2**63]),
    ],
)
def test_out_of_range_floats_convert_as_documented_at_any_length(target, expected):
    for copies in (1, 20):
        x = np.array([200, -1.5, 2**31, np.inf, np.nan] * copies, np.float32)
        assert raw_ops.Cast(x=x, DstT=target).tolist() == expected * copies


def test_subnormals_are_kept():
    x = np.float32(1e-40)
    assert raw_ops.Cast(x=x, DstT="bool")
    assert raw_ops.Cast(x=x, DstT="float64") == float(x)
