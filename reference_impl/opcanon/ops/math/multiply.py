"""The two ops that `*` calls on dense tensors."""

import numpy as np

from opcanon.spec import (
    COMPLEX,
    EXACT,
    NUMBERS,
    ROUNDED,
    Bool,
    T,
    Tensor,
    broadcastable,
    narrow,
    op,
    unspecified_elements,
    wide,
)

SHARED_TEXT = {
    "x": "The first operand.",
    "y": "The second operand.",
    "z": "The result, in the shape that `x` and `y` broadcast to.",
}


@op(T=NUMBERS, outputs="z", accuracy=ROUNDED, related="LogicalAnd SparseDenseCwiseMul")
def Mul(*, x: Tensor[T], y: Tensor[T]) -> Tensor[T]:
    """Multiply two tensors element by element.

    Integer products wrap around. Booleans are refused: for them, `*` calls `LogicalAnd`.

    Unspecified:
        complex-infinities: A complex product with an infinite or NaN part depends on the formula that a
            kernel uses, and TensorFlow uses several.
    """
    broadcastable(x.shape, y.shape)
    if x.dtype not in COMPLEX:
        return x * y
    product = narrow(wide(x) * wide(y), x.dtype)
    unspecified_elements("complex-infinities", lambda: ~np.isfinite(product))
    return product


@op(outputs="z", accuracy=EXACT, related="Mul")
def LogicalAnd(*, x: Tensor[Bool], y: Tensor[Bool]) -> Tensor[Bool]:
    """Give true where both operands are true."""
    broadcastable(x.shape, y.shape)
    return x & y
