"""Sparse tensors for the ops of this family to work on."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from opcanon.spec import Array, DTypes, NumpyDType, int8
from opcanon_conformance.samples import Draw

Parts = tuple[Array, Array, Array]

HUGE_SHAPE = (2**40, 2**20)


def named(prefix: str, parts: Sequence[Any]) -> dict[str, Any]:
    """A sparse tensor as the keywords `<prefix>_indices`, `<prefix>_values` and `<prefix>_shape`."""
    return {f"{prefix}_{part}": value for part, value in zip(("indices", "values", "shape"), parts, strict=True)}


def sparse_tensors(draw: Draw, among: DTypes, min_rank: int = 1, max_rank: int = 6) -> Iterator[tuple[str, Parts]]:
    """Well-formed sparse tensors: each dtype, each rank, no entries, all entries, and huge shapes."""
    for dtype in among:
        yield "ordinary", draw.sparse(dtype, draw.shape(2, 2, 5), 6)
    for rank in range(min_rank, min(max_rank, 5) + 1):
        yield f"rank-{rank}", draw.sparse(draw.dtype(among), draw.shape(rank), 5)
    yield "no-entries", draw.sparse(draw.dtype(among), (2, 3), 0)
    yield "empty-shape", draw.sparse(draw.dtype(among), (2, 0), 0)
    yield "every-entry", draw.sparse(draw.dtype(among), (2, 3), 6)
    yield "length-67", draw.sparse(draw.dtype(among), (9, 11), 67)
    yield "huge-shape", draw.sparse(draw.dtype(among), (3, *HUGE_SHAPE), 10)
    if max_rank > 5:
        yield "rank-6", draw.sparse(draw.dtype(among), (2, 1, 1, 2, 2, 3), 12)
    # Their row-major positions are equal in 32 bits.
    rows = np.array([[0, 5], [1, 2], [1, 5], [2, 2]])
    yield "huge-rows", (rows, draw.tensor(draw.dtype(among), 4), np.array([3, 2**32]))
    if not draw.fresh:
        yield "length-261", draw.sparse(draw.dtype(among, int8), (3, 100), 261)


def holding(draw: Draw, values: Array) -> Parts:
    """A sparse matrix with exactly these values."""
    shape = (4, len(values))
    return draw.indices(shape, len(values)), values, np.array(shape)


def malformed(draw: Draw, dtype: NumpyDType) -> Iterator[tuple[str, Parts]]:
    """A 3 by 4 sparse matrix whose parts do not fit together, in each way that `sparse_parts` refuses."""
    indices, values, shape = draw.sparse(dtype, (3, 4), 3)
    yield "indices-as-vector", (indices[:, 0], values, shape)
    yield "values-as-matrix", (indices, values[:, None], shape)
    yield "shape-as-matrix", (indices, values, shape[:, None])
    yield "value-missing", (indices, values[:-1], shape)
    yield "coordinate-missing", (indices[:, :1], values, shape)


def scalar(draw: Draw, dtype: NumpyDType) -> Parts:
    """A sparse tensor of rank 0."""
    return draw.sparse(dtype, (), 1)


def shuffled_entries(draw: Draw, parts: Parts) -> Parts:
    order = draw.shuffled(range(len(parts[1])))
    return parts[0][order], parts[1][order], parts[2]


def impossible_shapes(draw: Draw, dtype: NumpyDType) -> Iterator[tuple[str, Parts]]:
    """Matrices without entries, whose shapes `element_count` refuses."""
    indices, values, _ = draw.sparse(dtype, (3, 4), 0)
    yield "negative-size", (indices, values, np.array([3, -4]))
    yield "too-many-elements", (indices, values, np.array([4, 2**61]))


def example() -> Parts:
    """A small matrix for the pages."""
    return np.array([[0, 0], [0, 2], [2, 1]]), np.array([1, 2, 3], np.float32), np.array([3, 4])
