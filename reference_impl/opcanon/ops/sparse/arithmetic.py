"""Element-wise arithmetic on sparse tensors."""

import numpy as np

from opcanon.ops.sparse.coordinates import ascending, compare_rows, in_bounds, lexicographic_order, sparse_parts
from opcanon.spec import (
    COMPLEX,
    REALS,
    ROUNDED,
    SIGNED,
    Array,
    DTypeVariable,
    Int64,
    T,
    Tensor,
    Ulps,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    op,
    quirk,
    require,
    unspecified,
)


class Treal(DTypeVariable): ...


SHARED_TEXT = {
    "a_indices": "The indices of the first operand's entries, with shape `[entries, rank]`.",
    "a_values": "The values of the first operand's entries, with shape `[entries]`.",
    "a_shape": "The dense shape of the first operand, as a vector.",
    "b_indices": "The indices of the second operand's entries, with shape `[entries, rank]`.",
    "b_values": "The values of the second operand's entries, with shape `[entries]`.",
    "b_shape": "The dense shape of the second operand, as a vector.",
    "sp_indices": "The indices of the sparse tensor's entries, with shape `[entries, rank]`.",
    "sp_values": "The values of the sparse tensor's entries, with shape `[entries]`.",
    "sp_shape": "The dense shape of the sparse tensor, as a vector.",
    "dense": "A dense tensor that broadcasts to `sp_shape`.",
    "rank-limit": "TensorFlow's kernel handles only ranks from 1 to 5. The reference handles any.",
}


@op(
    T=SIGNED | float32 | float64 | COMPLEX,
    Treal=SIGNED | float32 | float64,
    narrowed="Treal",
    outputs="sum_indices sum_values sum_shape",
    accuracy=Ulps(0),
    related="SparseReorder SparseDenseCwiseMul",
)
def SparseAdd(
    *,
    a_indices: Tensor[Int64],
    a_values: Tensor[T],
    a_shape: Tensor[Int64],
    b_indices: Tensor[Int64],
    b_values: Tensor[T],
    b_shape: Tensor[Int64],
    thresh: Tensor[Treal],
) -> tuple[Tensor[Int64], Tensor[T], Tensor[Int64]]:
    """Add two sparse tensors of the same shape.

    Both operands list their entries in lexicographic order, and so does the result. An entry that only one
    operand has is always kept. Where both have one, the sum is kept if `abs(sum) >= thresh`. So a
    threshold of 0 keeps a sum of zero. Integer sums wrap around.

    Args:
        thresh: The threshold, as a scalar. It has the data type of the values or, for complex values, of
            their real part.

    Returns:
        sum_indices: The indices of the result's entries.
        sum_values: The values of the result's entries.
        sum_shape: The dense shape of the result.

    Quirks:
        dropped-sums: A NaN sum is dropped whatever the threshold. So is an `int32` or `int64` sum equal to
            the type's minimum, whose absolute value wraps around.
        unchecked-entries: Neither bounds nor order are checked. Unsorted operands are merged as if they
            were sorted: at each step the smaller of the two next indices is taken.

    Unspecified:
        other-threshold-dtype: TensorFlow does not check the threshold's data type, and misreads the bits of a wrong
            one. The reference compares by value.
    """
    unspecified("other-threshold-dtype", lambda: thresh.dtype != a_values.real.dtype)
    sparse_parts(a_indices, a_values, a_shape)
    sparse_parts(b_indices, b_values, b_shape)
    require("some-axis", len(a_shape) > 0)
    require("same-shape", np.array_equal(a_shape, b_shape))
    require("thresh-is-scalar", thresh.ndim == 0)
    quirk(
        "unchecked-entries",
        lambda: not all(ascending(i).all() and in_bounds(i, a_shape).all() for i in (a_indices, b_indices)),
    )
    from_a, from_b = merge_entries(a_indices, b_indices)
    source = np.where(from_a >= 0, from_a, len(a_indices) + from_b)
    values = np.concatenate([a_values, b_values])[source]
    both = (from_a >= 0) & (from_b >= 0)
    values[both] += b_values[from_b[both]]
    # C promotes int8 and int16 before it takes their absolute value.
    magnitude = np.abs(values.astype(int32) if values.dtype in (int8, int16) else values)
    quirk("dropped-sums", lambda: both & ~(magnitude >= 0))
    keep = ~both | (magnitude >= thresh)
    return np.concatenate([a_indices, b_indices])[source[keep]], values[keep], a_shape


def merge_entries(a: Array, b: Array) -> tuple[Array, Array]:
    """Merge two lists of indices. For each merged entry: its row in `a` and its row in `b`, or -1."""
    if not (ascending(a).all() and ascending(b).all()):
        return _merge_unsorted(a, b)
    joined = np.concatenate([a, b])
    order = lexicographic_order(joined)
    first = np.ones(len(order), bool)
    first[1:] = compare_rows(joined[order[:-1]], joined[order[1:]]) != 0
    entry = np.empty(len(order), int64)
    entry[order] = np.cumsum(first) - 1
    from_a, from_b = np.full((2, first.sum()), -1)
    from_a[entry[: len(a)]] = np.arange(len(a))
    from_b[entry[len(a) :]] = np.arange(len(b))
    return from_a, from_b


def _merge_unsorted(a: Array, b: Array) -> tuple[Array, Array]:
    # Each step depends on the one before, so this path cannot be vectorised.
    a_rows, b_rows = a.tolist(), b.tolist()
    pairs, i, j = [], 0, 0
    while i < len(a) or j < len(b):
        take_a = j == len(b) or (i < len(a) and a_rows[i] <= b_rows[j])
        take_b = i == len(a) or (j < len(b) and b_rows[j] <= a_rows[i])
        pairs.append((i if take_a else -1, j if take_b else -1))
        i, j = i + take_a, j + take_b
    from_a, from_b = np.array(pairs, int64).reshape(-1, 2).T
    return from_a, from_b


@op(T=REALS, accuracy=ROUNDED, related="Mul SparseAdd")
def SparseDenseCwiseMul(
    *, sp_indices: Tensor[Int64], sp_values: Tensor[T], sp_shape: Tensor[Int64], dense: Tensor[T]
) -> Tensor[T]:
    """Multiply each entry of a sparse tensor by the matching element of a dense tensor.

    Only the dense operand broadcasts. Positions without an entry are never computed, so they stay zero
    even where `dense` is infinite or NaN. Entries may be unsorted or repeated.

    Returns:
        output: One value for each entry, in the order of `sp_indices`.
    """
    return sp_values * dense_at_entries(sp_indices, sp_values, sp_shape, dense)


def dense_at_entries(indices: Array, values: Array, shape: Array, dense: Array) -> Array:
    """The element of the broadcast `dense` at each entry, without building the broadcast."""
    sparse_parts(indices, values, shape)
    require("some-axis", len(shape) > 0)
    require("dense-rank-fits", dense.ndim <= len(shape))
    sizes = np.array((1,) * (len(shape) - dense.ndim) + dense.shape)
    require("dense-broadcasts-to-sparse", (sizes == shape) | (sizes == 1))
    unspecified("rank-limit", lambda: len(shape) > 5)
    require("indices-in-bounds", in_bounds(indices, shape))
    return dense.reshape(sizes)[tuple(np.where(sizes == 1, 0, indices).T)]
