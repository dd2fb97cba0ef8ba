import math
from typing import Any

import numpy as np

from opcanon.spec import dtypes
from opcanon.spec.dtypes import Array
from opcanon_conformance.samples import (
    EMPTY_SHAPES,
    VECTOR_LENGTHS,
    Draw,
    Op,
    Samples,
    edge,
    invalid,
    samples_of,
    tensor,
    valid,
)


def fit(values: Array) -> dict[str, Any]:
    for_integers = dtypes.float32 if values.itemsize <= 2 else dtypes.float64
    return {"input": values, "output_dtype": values.dtype if values.dtype in dtypes.FLOATS else for_integers}


@samples_of("IsotonicRegression")
def isotonic_regression(op: Op, draw: Draw) -> Samples:
    def literal(values: Any, dtype: Any = dtypes.float32) -> dict[str, Any]:
        return fit(tensor(values, dtype))

    yield valid("example", **literal([5, 1, 3, 0]))
    for dtype in op.dtypes:
        yield valid("rows", **fit(draw.tensor(dtype, (3, 4))))
        yield edge("ties", **literal([[3, 3, 1, 1], [1, 3, 2, 2], [2, 1, 3, 0]], dtype))
    for dtype in dtypes.SIGNED:
        limits = np.iinfo(dtype)
        yield edge("extremes", **literal([[limits.max - 9, limits.max], [limits.max, limits.min]], dtype))
    for rank in range(6):
        yield valid(f"rank-{rank}", **fit(draw.tensor(draw.dtype(op.dtypes), draw.shape(rank, 1, 3))))
    for length in VECTOR_LENGTHS:
        noisy = draw.tensor(dtypes.int32, length) - np.arange(length)
        yield valid(f"length-{length}", **fit(noisy.astype(np.float32)))
    for name, shape in EMPTY_SHAPES.items():
        yield edge(name, **fit(draw.tensor(dtypes.float32, shape)))
    yield edge("falling", **literal([4, 2.5, -1]))
    yield edge("rising", **literal([1, 2, 4, 8]))
    yield edge("merges-backwards", **literal([9, 5, 4, 3, 2, 16, 0]))
    yield edge("rows-stay-apart", **literal([[2, 1], [9, 8]]))
    yield edge("nan-separates", **literal([1, 2, math.nan, 3, 5]))
    yield edge("infinities", **literal([[1, 2, math.inf, 0], [1, -math.inf, 2, 3]]))
    yield valid("tie-after-infinity", **literal([math.inf, 3, 3, 1]))
    yield valid("ties-after-nan", **literal([math.nan, 3, 3, 1, 3, 2]))
    yield valid("merges-backwards-after-nan", **literal([math.nan, 9, 1, 7, 2, 8, 4.5, 4, 1, 3]))
    yield valid("opposite-infinities", **literal([[3, -math.inf, 1, math.inf], [-math.inf, 1, math.inf, 2]]))
    yield invalid("wider-output", input=[1.0], output_dtype=dtypes.float64)
    yield invalid("int32-as-float32", input=[1], output_dtype=dtypes.float32)
