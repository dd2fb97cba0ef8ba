from collections.abc import Iterator

import numpy as np

from opcanon.spec import Array, float16, float32, float64, int16, int32, int64, string
from opcanon_conformance.samples import (
    EMPTY_SHAPES,
    VECTOR_LENGTHS,
    Draw,
    Op,
    Samples,
    data_tensors,
    edge,
    invalid,
    samples_of,
    stored_values,
    tensor,
    valid,
)


def result_shapes(draw: Draw) -> Iterator[tuple[str, Array]]:
    shapes = {f"rank-{rank}": draw.shape(rank, 1, 3) for rank in range(6)}
    for name, shape in (shapes | EMPTY_SHAPES | {f"length-{length}": (length,) for length in VECTOR_LENGTHS}).items():
        yield name, tensor(shape, int32)


BAD_SHAPES = {"negative-size": [2, -1], "negative-beside-zero": [0, -1], "matrix-shape": [[2, 3]]}


@samples_of("Fill")
def fill(op: Op, draw: Draw) -> Samples:
    yield valid("example", dims=[2, 3], value=tensor(7, float32))
    for dtype in op.dtypes:
        yield valid("ordinary", dims=draw.shape(2), value=draw.tensor(dtype, (), 1, 99))
        yield edge("fragile-value", dims=[3], value=stored_values(dtype)[-1, ...])
    for name, value in {"negative-zero": -0.0, "nan": np.nan, "negative-infinity": -np.inf}.items():
        yield edge(name, dims=[17], value=tensor(value, float32))
    for dtype, number in {int64: 2**32, float64: 1.0, int16: 2**8, float16: 1.5}.items():
        yield valid("low-half-is-zero", dims=[67], value=tensor(number, dtype))
    yield edge("string-with-nul", dims=[2], value=tensor(b"a\0", string))
    for name, shape in result_shapes(draw):
        yield valid(name, dims=shape, value=draw.tensor(draw.dtype(op.dtypes), ()))
    for name, sizes in BAD_SHAPES.items():
        yield invalid(name, dims=sizes, value=1.0)
    yield invalid("two-values", dims=[2], value=[1.0, 2.0])
    yield invalid("no-value", dims=[0], value=tensor([], float32))
    yield invalid("matrix-value", dims=[2], value=[[1.0]])


@samples_of("Empty")
def empty(op: Op, draw: Draw) -> Samples:
    yield valid("example", shape=[2, 3], dtype=float32, init=True)
    for dtype in op.dtypes:
        yield valid("zeros", shape=draw.shape(2), dtype=dtype, init=True)
    for dtype in (float32, int32, string):
        yield valid("any-values", shape=draw.shape(2), dtype=dtype)
    for name, shape in result_shapes(draw):
        yield valid(name, shape=shape, dtype=draw.dtype(op.dtypes), init=True)
    for name, sizes in {**BAD_SHAPES, "scalar-shape": 2}.items():
        yield invalid(name, shape=sizes, dtype=float32, init=True)


@samples_of("ZerosLike", "OnesLike")
def like(op: Op, draw: Draw) -> Samples:
    yield valid("example", x=tensor([[1, 2, 3], [4, 5, 6]], float32))
    for data in data_tensors(draw, op.dtypes):
        yield data.sample(x=data.tensor)
