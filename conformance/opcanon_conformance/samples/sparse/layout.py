from typing import Any

import numpy as np

from opcanon_conformance.samples import Draw, Op, Samples, edge, invalid, samples_of, stored_values, valid
from opcanon_conformance.samples.sparse.coordinates import Parts, holding, malformed, named, scalar, sparse_tensors


def shuffled(draw: Draw, parts: Parts) -> dict[str, Any]:
    order = draw.shuffled(range(len(parts[1])))
    return named("input", (parts[0][order], parts[1][order], parts[2]))


@samples_of("SparseReorder")
def sparse_reorder(op: Op, draw: Draw) -> Samples:
    for name, parts in sparse_tensors(draw, op.dtypes):
        yield valid(name, **shuffled(draw, parts))
    for dtype in op.dtypes:
        yield edge("special-values", **shuffled(draw, holding(draw, stored_values(dtype))))

    dtype = draw.dtype(op.dtypes)
    indices, values, shape = draw.sparse(dtype, (3, 4), 6)
    yield valid("already-sorted", **named("input", (indices, values, shape)))
    yield valid("reversed", **named("input", (indices[::-1], values, shape)))
    yield edge("duplicates", **shuffled(draw, (indices[[0, 0, 1, 2, 2, 2]], values, shape)))
    yield edge("many-duplicates", **shuffled(draw, (np.tile(indices, (7, 1)), draw.tensor(dtype, 42), shape)))
    far = np.array([[2**53 + 1], [2**53], [2**32], [2**32 - 1], [2**24 + 1], [2**24]])
    yield edge("indices-beyond-floats", **named("input", (far, values, [2**54])))
    yield valid("out-of-bounds", **shuffled(draw, (indices * 3 - 2, values, shape)))
    yield valid("rank-0", **named("input", scalar(draw, dtype)))
    for name, broken in malformed(draw, dtype):
        yield invalid(name, **named("input", broken))
