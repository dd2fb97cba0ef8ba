from typing import Any

import numpy as np

from opcanon_conformance.samples import Draw, Op, Samples, data_tensors, edge, invalid, samples_of, valid


def random_sizes(draw: Draw, length: int, pieces: int) -> list[int]:
    cuts = sorted(draw.integer(0, length) for _ in range(pieces - 1))
    return np.diff([0, *cuts, length]).tolist()


@samples_of("SplitV")
def split_v(op: Op, draw: Draw) -> Samples:
    for data in data_tensors(draw, op.dtypes, min_rank=1):
        axis, pieces = draw.integer(-data.tensor.ndim, data.tensor.ndim - 1), draw.integer(2, 3)
        sizes = random_sizes(draw, data.tensor.shape[axis], pieces)
        yield data.sample(value=data.tensor, size_splits=sizes, axis=axis, num_split=pieces)

    def cut(sizes: Any, axis: Any = 1, **changes: Any) -> dict[str, Any]:
        value = draw.tensor(draw.dtype(op.dtypes), (2, 5, 3))
        return {"value": value, "size_splits": sizes, "axis": axis, "num_split": len(sizes), **changes}

    yield valid("one-piece", **cut([5]))
    yield valid("equal-pieces", **cut([1, 1, 1, 1, 1]))
    yield edge("negative-axis", **cut([1, 2], -1))
    yield edge("lowest-axis", **cut([1, 1], -3))
    yield edge("empty-pieces", **cut([0, 2, 0, 3, 0]))
    yield valid("inferred-first", **cut([-1, 1, 1]))
    yield edge("inferred-middle", **cut([1, -1, 2]))
    yield valid("inferred-last", **cut([2, -1]))
    yield edge("inferred-zero", **cut([5, -1]))
    yield invalid("two-inferred", **cut([-1, -1, 1]))
    yield invalid("sum-too-small", **cut([2, 2]))
    yield invalid("sum-too-large", **cut([3, 3]))
    yield invalid("nothing-left-to-infer", **cut([6, -1]))
    yield invalid("negative-size", **cut([7, -2]))
    yield invalid("more-pieces-than-sizes", **cut([2, 3], num_split=3))
    yield invalid("sizes-as-matrix", **cut([[2], [3]]))
    yield invalid("no-pieces", **cut([]))
    yield invalid("axis-too-high", **cut([2, 3], 3))
    yield invalid("axis-too-low", **cut([2, 3], -4))
    yield invalid("two-axes", **cut([2, 3], [1, 1]))
    yield invalid("scalar-value", **cut([1, 0], 0, value=1.0))
