"""Cutting tensors into pieces and joining them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opcanon.spec import (
    ALL,
    EXACT,
    INDEX,
    Array,
    DTypeVariable,
    Int32,
    Static,
    T,
    Tensor,
    Tidx,
    allocatable,
    highest,
    int8,
    int32,
    int64,
    op,
    quirk,
    require,
    unspecified,
    valid_axis,
)


class Tlen(DTypeVariable): ...


class shape_type(DTypeVariable): ...


SHARED_TEXT = {
    "value": "The tensor to cut.",
    "values": "The tensors to join, at least two.",
    "axis": "The axis to cut along, as a scalar. A negative axis counts from the last.",
    "concat_dim": "The axis to join along, as a scalar. A negative axis counts from the last.",
    "num_split": "The number of pieces.",
    "output": "The pieces, in order. Each has the shape of `value` on all other axes.",
    "vector-as-scalar": "Eager TensorFlow takes a vector with one element for a scalar; a graph does not.",
}


@op(
    T=ALL,
    Tlen=INDEX | int8,
    prefer={"Tlen": int64},
    renamed={"axis": "split_dim"},
    lengths={"output": "num_split"},
    accuracy=EXACT,
    related="Split ConcatV2",
)
def SplitV(*, value: Tensor[T], size_splits: Static[Tlen], axis: Static[Int32], num_split: int) -> list[Tensor[T]]:
    """Cut a tensor along one axis into pieces of given sizes.

    The pieces follow each other without gaps and cover the whole axis. A piece may be empty.

    Args:
        size_splits: A vector with each piece's size along `axis`. One size may be `-1`, which stands for
            whatever the others leave.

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


@op(T=ALL, renamed={"axis": "split_dim"}, lengths={"output": "num_split"}, accuracy=EXACT, related="SplitV Unpack")
def Split(*, axis: Static[Int32], value: Tensor[T], num_split: int) -> list[Tensor[T]]:
    """Cut a tensor along one axis into pieces of equal size."""
    require("axis-is-scalar", axis.ndim == 0)
    dim = valid_axis(axis, value.ndim)
    require("some-piece", num_split >= 1)
    require("pieces-divide-axis", value.shape[dim] % num_split == 0)
    allocatable([num_split])
    return np.split(value, num_split, dim)


@op(T=ALL, lengths={"output": "num"}, accuracy=EXACT, related="Pack Split")
def Unpack(*, value: Tensor[T], num: int, axis: int = 0) -> list[Tensor[T]]:
    """Take a tensor apart along one axis, into one tensor for each index.

    Args:
        num: The size of the axis.
        axis: The axis to remove. A negative axis counts from the last.

    Returns:
        output: The pieces, in order. Each has the shape of `value` without that axis.

    Unspecified:
        no-pieces: If `num` is 0, eager TensorFlow does not check the other arguments; a graph does.
    """
    unspecified("no-pieces", lambda: num == 0 and not (-value.ndim <= axis < value.ndim and value.shape[axis] == 0))
    dim = valid_axis(axis, value.ndim)
    require("num-is-axis-size", num == value.shape[dim])
    pieces = np.moveaxis(value, dim, 0)
    return [pieces[index, ...] for index in range(num)]


@op(T=ALL, accuracy=EXACT, related="Unpack ConcatV2")
def Pack(*, values: list[Tensor[T]], axis: int = 0) -> Tensor[T]:
    """Stack tensors of one shape along a new axis.

    Args:
        values: The tensors to join, at least one.
        axis: The place of the new axis in the result. A negative axis counts from the last.

    Returns:
        output: The joined tensor.
    """
    shapes = [value.shape for value in values]
    require("same-shapes", len(set(shapes)) == 1)
    rank = len(allocatable((len(values), *shapes[0])))
    return np.stack(values, valid_axis(axis, rank))


def joining_axis(shapes: Sequence[Sequence[int]], axis: Any) -> int:
    require("at-least-two", len(shapes) >= 2)
    dim = valid_axis(axis, len(shapes[0]))
    require("same-ranks", len({len(shape) for shape in shapes}) == 1)
    require("other-sizes-match", len({(*shape[:dim], *shape[dim + 1 :]) for shape in shapes}) == 1)
    return dim


def concatenated(values: list[Array], axis: Array) -> Array:
    require("one-axis", axis.shape in ((), (1,)))
    unspecified("vector-as-scalar", lambda: axis.ndim != 0)
    return np.concatenate(values, joining_axis([value.shape for value in values], axis.item()))


@op(T=ALL, Tidx=INDEX, prefer={"Tidx": int32}, accuracy=EXACT, related="Concat ConcatOffset Pack SplitV")
def ConcatV2(*, values: list[Tensor[T]], axis: Static[Tidx]) -> Tensor[T]:
    """Join tensors end to end along an axis that they have.

    Their sizes on all other axes are equal, even where a tensor is empty.

    Args:
        axis: The axis to join along, as a scalar. A negative axis counts from the last.

    Returns:
        output: The joined tensor.
    """
    return concatenated(values, axis)


@op(T=ALL, accuracy=EXACT, related="ConcatV2")
def Concat(*, concat_dim: Static[Int32], values: list[Tensor[T]]) -> Tensor[T]:
    """Join tensors as `ConcatV2` does, with the axis as the first argument.

    Returns:
        output: The joined tensor.
    """
    return concatenated(values, concat_dim)


@op(shape_type=INDEX, prefer={"shape_type": int32}, outputs="offset", accuracy=EXACT, related="ConcatV2 Slice")
def ConcatOffset(*, concat_dim: Static[Int32], shape: list[Static[shape_type]]) -> list[Tensor[shape_type]]:
    """Find where each tensor starts in the result of `ConcatV2`.

    Args:
        shape: The shapes of the tensors, as vectors.

    Returns:
        offset: For each tensor, the index of its first element. On `concat_dim` that is the sum of the earlier
            sizes, and elsewhere it is 0.

    Quirks:
        negative-sizes: Negative sizes are accepted, and treated like any other number.
    """
    require("axis-is-scalar", concat_dim.ndim == 0)
    require("shapes-are-vectors", all(sizes.ndim == 1 for sizes in shape))
    dim = joining_axis([sizes.tolist() for sizes in shape], concat_dim)
    table = np.stack(shape)
    quirk("negative-sizes", lambda: table < 0)
    offsets = np.zeros_like(table)
    offsets[1:, dim] = np.cumsum(table[:-1, dim])
    return list(offsets)
