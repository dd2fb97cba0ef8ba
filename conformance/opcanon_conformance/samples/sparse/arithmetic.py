import math
from typing import Any

import numpy as np

from opcanon.spec import COMPLEX, INEXACT, SIGNED, Array, highest, lowest
from opcanon_conformance.samples import (
    Draw,
    Op,
    Samples,
    edge,
    invalid,
    planted,
    samples_of,
    special_values,
    tensor,
    valid,
)
from opcanon_conformance.samples.sparse.coordinates import Parts, holding, malformed, named, scalar, sparse_tensors


def addition(a: Parts, b: Parts, thresh: Any = 0) -> dict[str, Any]:
    return {**named("a", a), **named("b", b), "thresh": tensor(thresh, a[1].real.dtype)}


def aligned(a: Array, b: Array, thresh: Any = 0) -> dict[str, Any]:
    """Two sparse vectors with an entry at every position."""
    indices, shape = np.arange(len(a))[:, None], np.array([len(a)])
    return addition((indices, a, shape), (indices, b, shape), thresh)


@samples_of("SparseAdd")
def sparse_add(op: Op, draw: Draw) -> Samples:
    for name, a in sparse_tensors(draw, op.dtypes):
        yield valid(name, **addition(a, draw.sparse(a[1].dtype, a[2].tolist(), 5)))
    for dtype in op.dtypes:
        a, b = tensor([1, 2, -4, 3, -1], dtype), tensor([-1, 1, 1, -1, -4], dtype)
        yield edge("zero-sum-stays", **aligned(a, b))
        yield edge("threshold-is-inclusive", **aligned(a, b, 3))
        left, right = draw.sparse(dtype, (3, 3), 5), draw.sparse(dtype, (3, 3), 5)
        yield edge("threshold-spares-lone-entries", **addition(left, right, 100))
        values = special_values(dtype)
        yield edge("lone-special-values", **addition(holding(draw, values), draw.sparse(dtype, (4, len(values)), 0)))
    for dtype in SIGNED:
        greatest, least = int(highest(dtype)), int(lowest(dtype))
        yield edge("wraps", **aligned(tensor([greatest, least, greatest], dtype), tensor([2, -1, -1], dtype)))
        yield valid("sum-is-minimum", **aligned(tensor([least + 1, 5], dtype), tensor([-1, 1], dtype)))
    for dtype in op.dtypes & INEXACT:
        a, b = tensor([math.nan, math.inf, math.inf, 1], dtype), tensor([1, -math.inf, 1, 2], dtype)
        yield valid("nan-sums", **aligned(a, b))
        yield valid("negative-zero-sum", **aligned(tensor([-0.0, -0.0], dtype), tensor([-0.0, 0], dtype)))
    for dtype in COMPLEX:
        yield edge("modulus", **aligned(tensor([3, 3, 2j], dtype), tensor([4j, 3j, 4j], dtype), 5))

    dtype = draw.dtype(op.dtypes)
    a, b = draw.sparse(dtype, (3, 4), 6), draw.sparse(dtype, (3, 4), 6)
    yield valid("negative-threshold", **addition(a, (a[0], -a[1], a[2]), -1))
    yield valid("unsorted", **addition((a[0][::-1], *a[1:]), b))
    yield valid("repeated-index", **addition((a[0][[0, 0, 1, 2, 2, 3]], *a[1:]), a))
    yield valid("out-of-bounds", **addition((a[0] + 3, *a[1:]), (b[0] - 1, *b[1:])))
    for name, broken in malformed(draw, dtype):
        yield invalid(f"a-{name}", **addition(broken, b))
        yield invalid(f"b-{name}", **addition(a, broken))
    yield invalid("shapes-differ", **addition(a, draw.sparse(dtype, (3, 5), 2)))
    yield invalid("ranks-differ", **addition(a, draw.sparse(dtype, (3, 4, 1), 2)))
    yield invalid("rank-0", **addition(scalar(draw, dtype), scalar(draw, dtype)))
    yield invalid("threshold-as-vector", **addition(a, b, [0]))


@samples_of("SparseDenseCwiseMul")
def sparse_with_dense(op: Op, draw: Draw) -> Samples:
    for name, sparse in sparse_tensors(draw, op.dtypes):
        shape = [size if size < 100 else 1 for size in sparse[2].tolist()]
        yield valid(name, **named("sp", sparse), dense=draw.tensor(sparse[1].dtype, shape))
    for dtype in op.dtypes:
        values = special_values(dtype)
        indices = np.argwhere(np.ones((len(values), len(values))))
        sparse = (indices, values[indices[:, 0]], np.array([len(values)] * 2))
        yield edge("special-pairs", **named("sp", sparse), dense=values)

    dtype = draw.dtype(op.dtypes)
    indices, values, shape = sparse = draw.sparse(dtype, (2, 3, 4), 7)
    broadcasts = {"scalar": (), "row": (4,), "column": (3, 1), "outer-axis": (2, 1, 1), "middle-axis": (2, 1, 4)}
    for name, dense_shape in broadcasts.items():
        yield edge(f"dense-{name}", **named("sp", sparse), dense=draw.tensor(dtype, dense_shape))
    dense = draw.tensor(dtype, (2, 3, 4))
    yield edge("unsorted-and-repeated", **named("sp", (indices[[6, 2, 2, 0, 5, 1, 6]], values, shape)), dense=dense)
    yield edge("implicit-zeros-meet-nothing", **named("sp", ([[1]], [2.0], [3])), dense=[math.nan, 3, math.inf])
    yield invalid("index-too-high", **named("sp", (planted(indices, -1, 4), values, shape)), dense=dense)
    yield invalid("index-negative", **named("sp", (planted(indices, 0, -1), values, shape)), dense=dense)
    yield invalid("dense-sizes-differ", **named("sp", sparse), dense=draw.tensor(dtype, 3))
    yield invalid("dense-rank-higher", **named("sp", sparse), dense=draw.tensor(dtype, (1, 2, 3, 4)))
    yield invalid("sparse-would-broadcast", **named("sp", draw.sparse(dtype, (1, 4), 2)), dense=dense[0])
    yield invalid("rank-0", **named("sp", scalar(draw, dtype)), dense=draw.tensor(dtype, ()))
    for name, broken in malformed(draw, dtype):
        yield invalid(name, **named("sp", broken), dense=dense[0])
