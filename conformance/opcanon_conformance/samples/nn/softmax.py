import math
from collections.abc import Iterator

from opcanon.spec import INDEX, Array, DTypes, bfloat16, float16, float32, float64
from opcanon_conformance.samples import (
    VECTOR_LENGTHS,
    Draw,
    Op,
    Samples,
    edge,
    invalid,
    planted,
    samples_of,
    tensor,
    valid,
)


def score_rows(draw: Draw, among: DTypes) -> Iterator[tuple[str, Array]]:
    """Matrices of scores that break a careless softmax."""
    for dtype in among:
        yield "ordinary", draw.tensor(dtype, draw.shape(2, 2, 5), -4, 4)
        yield "large-scores", draw.tensor(dtype, (2, 3), 990, 1000)
        yield "very-negative-scores", draw.tensor(dtype, (2, 3), -1000, -990)
        yield "rows-far-apart", tensor([[500, 501, 499], [-500, -501, -499], [0, -200, 30]], dtype)
        if dtype == float64:
            yield "beyond-exp", tensor([[0, -800, 1]], dtype)
        yield "ties", tensor([[2, 2, 2], [0, -0.0, 0]], dtype)
        yield "masked-class", tensor([[-math.inf, 1, 2], [1, -math.inf, -math.inf], [3, 2, -math.inf]], dtype)
        yield "nan-in-one-row", planted(draw.tensor(dtype, (2, 3), -4, 4), draw.integer(0, 2), math.nan)
        yield "length-17", draw.tensor(dtype, (2, 17), -4, 4)
    yield "greatest-in-tail", planted(draw.tensor(float32, (2, 19)), 18, 200)
    yield "first-scores-masked", planted(draw.tensor(float32, (1, 19)), slice(17), -math.inf)
    yield "length-67", draw.tensor(draw.dtype(among), (1, 67))
    yield "one-class", draw.tensor(draw.dtype(among), (3, 1))
    yield "empty-batch", draw.tensor(draw.dtype(among), (0, 3))


@samples_of("Softmax", "LogSoftmax")
def softmax(op: Op, draw: Draw) -> Samples:
    yield valid("example", logits=[[0.0, 0.0], [1.0, 3.0]])
    for name, scores in score_rows(draw, op.dtypes):
        yield edge(name, logits=scores)
    for rank in (1, 3, 4, 5):
        yield valid(f"rank-{rank}", logits=draw.tensor(draw.dtype(op.dtypes), draw.shape(rank), -4, 4))
    if op.name == "Softmax" and not draw.fresh:
        # Enough to be shared among threads or blocks. Close scores keep the tolerance one number.
        yield valid("many-blocks", logits=draw.tensor(float16, (3, 2207, 5), 0, 0.5))
    yield edge("infinite-score", logits=[[math.inf, 1], [1, 2]])
    yield edge("no-classes", logits=draw.tensor(float32, (2, 0)))
    yield invalid("scalar", logits=1.0)


@samples_of("SoftmaxCrossEntropyWithLogits")
def cross_entropy(op: Op, draw: Draw) -> Samples:
    def shaped(features: tuple[int, ...], labels: tuple[int, ...]) -> dict[str, Array]:
        dtype = draw.dtype(op.dtypes)
        return {"features": draw.tensor(dtype, features, -4, 4), "labels": draw.tensor(dtype, labels, 0, 1)}

    yield valid("example", features=[[0.0, 0.0], [1.0, 3.0]], labels=[[1.0, 0.0], [0.5, 0.5]])
    for name, scores in score_rows(draw, op.dtypes):
        yield edge(name, features=scores, labels=draw.tensor(scores.dtype, scores.shape, 0, 1))
    yield edge("masked-class-with-label-0", features=[[-math.inf, 1, 2]], labels=[[0.0, 0.0, 1.0]])
    yield valid("difference-overflows", features=tensor([[-6e4, 6e4]], float16), labels=tensor([[0.5, 0.5]], float16))
    yield valid("negative-labels", features=[[1.0, 2.0, 4.0]], labels=[[-1.0, 3.0, 0.0]])
    yield edge("labels-broadcast", **shaped((2, 3), (3,)))
    yield edge("features-broadcast", **shaped((1, 3), (2, 3)))
    yield valid("classes-broadcast", **shaped((2, 1), (1, 3)))
    yield invalid("vectors", **shaped((3,), (3,)))
    yield invalid("rank-3", **shaped((1, 2, 3), (2, 3)))
    yield invalid("classes-differ", **shaped((2, 3), (2, 2)))


@samples_of("SparseSoftmaxCrossEntropyWithLogits")
def sparse_cross_entropy(op: Op, draw: Draw) -> Samples:
    yield valid("example", features=[[0.0, 0.0], [1.0, 3.0]], labels=[0, 1])
    for name, scores in score_rows(draw, op.dtypes):
        yield edge(name, features=scores, labels=draw.tensor(draw.dtype(INDEX), len(scores), 0, scores.shape[1] - 1))
    features = draw.tensor(draw.dtype(op.dtypes), (2, 3))
    yield valid("first-and-last-class", features=features, labels=[0, 2])
    for dtype in op.dtypes & DTypes(bfloat16):
        yield valid("class-beyond-dtype", features=draw.tensor(dtype, (1, 300), 0, 0.5), labels=[259])
    yield invalid("label-too-high", features=features, labels=[0, 3])
    yield invalid("label-negative", features=features, labels=[-1, 0])
    yield invalid("label-missing", features=features, labels=[0])
    yield invalid("labels-as-matrix", features=features, labels=[[0], [1]])
    yield invalid("features-as-vector", features=features[0], labels=[0, 0, 0])
    yield invalid("no-classes", features=features[:0, :0], labels=[])


@samples_of("L2Loss")
def l2_loss(op: Op, draw: Draw) -> Samples:
    yield valid("example", t=[3.0, 4.0])
    for dtype in op.dtypes:
        for length in VECTOR_LENGTHS:
            yield valid(f"length-{length}", t=draw.tensor(dtype, length, -4, 4))
        yield edge("nan", t=planted(draw.tensor(dtype, 5), draw.integer(0, 4), math.nan))
        yield edge("infinities", t=tensor([math.inf, 1, -math.inf], dtype))
        yield edge("empty", t=draw.tensor(dtype, (2, 0)))
    for rank in range(6):
        yield valid(f"rank-{rank}", t=draw.tensor(draw.dtype(op.dtypes), draw.shape(rank), 1, 4))
