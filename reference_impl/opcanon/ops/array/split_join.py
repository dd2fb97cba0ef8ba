"""Cutting tensors into pieces and joining them."""

import numpy as np

from opcanon.spec import (
    ALL,
    EXACT,
    INDEX,
    DTypeVariable,
    Int32,
    Static,
    T,
    Tensor,
    highest,
    int8,
    int64,
    op,
    require,
    unspecified,
    valid_axis,
)


class Tlen(DTypeVariable): ...


@op(
    T=ALL,
    Tlen=INDEX | int8,
    prefer={"Tlen": int64},
    renamed={"axis": "split_dim"},
    lengths={"output": "num_split"},
    accuracy=EXACT,
)
def SplitV(*, value: Tensor[T], size_splits: Static[Tlen], axis: Static[Int32], num_split: int) -> list[Tensor[T]]:
    """Cut a tensor along one axis into pieces of given sizes.

    The pieces follow each other without gaps and cover the whole axis. A piece may be empty.

    Args:
        value: The tensor to cut.
        size_splits: A vector with each piece's size along `axis`. One size may be `-1`, which stands for
            whatever the others leave.
        axis: The axis to cut along, as a scalar. A negative axis counts from the last.
        num_split: The number of pieces.

    Returns:
        output: The pieces, in order. Each has the shape of `value` on all other axes.

    Unspecified:
        axis-is-scalar: Eager TensorFlow takes any tensor with one element as the axis; a graph does not.
        single-size: With one piece, eager TensorFlow and graphs disagree unless its size is written out in
            full. The reference applies the same rules as for several pieces.
        size-overflow: TensorFlow adds the sizes in their own dtype, so the result is unreliable when the
            axis is too long for that dtype. The reference adds exactly.
    """
    require("one-axis", axis.size == 1)
    unspecified("axis-is-scalar", lambda: axis.ndim != 0)
    require("some-piece", num_split >= 1)
    require("one-size-per-piece", size_splits.shape == (num_split,))
    dim = valid_axis(axis.item(), value.ndim)
    length, sizes = value.shape[dim], size_splits.tolist()
    unspecified("single-size", lambda: num_split == 1 and sizes != [length])
    unspecified("size-overflow", lambda: max(length, sum(sizes) + 1) > highest(size_splits.dtype))
    require("sizes-not-negative", min(sizes) >= -1)
    require("one-inferred-size", sizes.count(-1) <= 1)
    if -1 in sizes:
        given = sum(sizes) + 1
        require("sizes-fit-axis", given <= length)
        sizes[sizes.index(-1)] = length - given
    require("sizes-cover-axis", sum(sizes) == length)
    return np.split(value, np.cumsum(sizes)[:-1], dim)
