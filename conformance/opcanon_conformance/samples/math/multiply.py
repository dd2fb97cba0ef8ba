from opcanon.spec import FLOATS, INTEGERS, finfo, highest, lowest, uint8
from opcanon_conformance.samples import Draw, Op, Samples, binary_samples, edge, samples_of, tensor, valid


@samples_of("Mul", "LogicalAnd")
def products(op: Op, draw: Draw) -> Samples:
    yield from binary_samples(draw, op.dtypes)


@samples_of("Mul")
def overflow_and_underflow(op: Op, draw: Draw) -> Samples:
    for dtype in INTEGERS:
        x, y = (draw.tensor(dtype, 17, int(lowest(dtype)), int(highest(dtype))) for _ in range(2))
        yield edge("wraps", x=x, y=y)
    yield edge("wraps-200-times-2", x=tensor([200], uint8), y=2)
    for dtype in FLOATS:
        tiny, step = float(finfo(dtype).smallest_normal), float(finfo(dtype).eps)
        yield valid("subnormal-product", x=tensor([tiny, -tiny, 3], dtype), y=[0.5, 0.25, 2])
        yield edge("rounds-to-even", x=tensor([1 + step, 1 + 3 * step, 1 + step], dtype), y=[1.5, 1.5, 1 + step])
