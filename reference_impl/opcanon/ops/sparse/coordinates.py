"""What the sparse ops share: the form of a sparse tensor, and the order of its entries."""

import numpy as np

from opcanon.spec import Array, int8, require


def sparse_parts(indices: Array, values: Array, shape: Array) -> None:
    """Check that three tensors fit together as one sparse tensor. Bounds and order are not checked."""
    require("indices-is-matrix", indices.ndim == 2)
    require("values-is-vector", values.ndim == 1)
    require("shape-is-vector", shape.ndim == 1)
    require("one-value-per-index", len(values) == len(indices))
    require("one-coordinate-per-axis", indices.shape[1] == len(shape))


def in_bounds(indices: Array, shape: Array) -> Array:
    """For each coordinate, whether it lies inside the dense shape."""
    return (indices >= 0) & (indices < shape)


def compare_rows(left: Array, right: Array) -> Array:
    """-1, 0 or 1 for each pair of indices, by lexicographic order."""
    order = np.zeros(len(left), int8)
    for axis in reversed(range(left.shape[1])):
        a, b = left[:, axis], right[:, axis]
        order = np.where(a == b, order, np.where(a < b, np.int8(-1), np.int8(1)))
    return order


def ascending(indices: Array) -> Array:
    """For each index but the first, whether it comes strictly after the one before it."""
    return compare_rows(indices[:-1], indices[1:]) < 0


def lexicographic_order(indices: Array) -> Array:
    """The permutation that sorts indices. Equal ones keep their order."""
    return np.lexsort(indices.T[::-1]) if indices.shape[1] else np.arange(len(indices))
