import operator

import numpy as np
import pytest

import opcanon
from opcanon import IndexedSlices, SparseTensor, constant, multiply, operators, scalar_mul
from opcanon.errors import OpError
from opcanon.spec import dtypes
from opcanon.spec.dtypes import ALL

BINARY = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "//": operator.floordiv,
    "%": operator.mod, "**": operator.pow, "@": operator.matmul, "==": operator.eq, "!=": operator.ne,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "&": operator.and_, "|": operator.or_, "^": operator.xor,
}  # fmt: skip
UNARY = {"-": operator.neg, "~": operator.invert, "abs": abs}
SUBSCRIPTS = [
    np.s_[1:, ::-1, None], np.s_[-1], np.s_[..., 0], np.s_[None, ..., None], np.s_[0, 1, 2], np.s_[5:1:-2], np.s_[:0],
    np.s_[:, -9:9], np.s_[np.int32(1)], np.array([True, False]), np.s_[()],
]  # fmt: skip


def sparse():
    return SparseTensor([[0, 1], [1, 0]], [2.0, 3.0], [2, 2])


def test_star_multiplies_numbers_and_ands_booleans():
    assert np.asarray(constant([1.0, 2.0]) * 3).tolist() == [3, 6]
    assert np.asarray(np.float32([1, 2]) * constant(3.0)).tolist() == [3, 6]
    assert np.asarray(constant([True, True]) * constant([True, False])).tolist() == [True, False]
    assert np.asarray(constant([True, True]) * constant([0.5, 2.0])).tolist() == [False, True]


@pytest.mark.parametrize(
    ("product", "values"),
    [
        (lambda: constant([np.inf, 10.0]) * sparse(), [20, np.inf]),
        (lambda: sparse() * [[1.0], [5.0]], [2, 15]),
        (lambda: sparse() * 2, [4, 6]),
    ],
)
def test_star_keeps_the_sparse_indices(product, values):
    result = product()
    assert isinstance(result, SparseTensor)
    assert np.asarray(result.indices).tolist() == [[0, 1], [1, 0]]
    assert (np.asarray(result.values).tolist(), result.shape) == (values, (2, 2))


@pytest.mark.parametrize(
    "refused",
    [
        lambda: 2 * sparse(),
        lambda: sparse() * sparse(),
        lambda: constant([1]) * 2.0,
        lambda: constant([1]) * constant([1.0]),
        lambda: constant([1]) * None,
        lambda: multiply(constant([1.0, 2.0]), sparse()),
        lambda: multiply(constant(True), constant(True)),
        lambda: scalar_mul([2.0], constant([1.0])),
        lambda: scalar_mul(2.0, sparse()),
        lambda: SparseTensor([[0, 1]], [1, 2], [2, 2]),
        lambda: constant(np.array([1.5]), "int32"),
        lambda: constant([1, 2])[[0.5]],
        lambda: constant([1, 2])[2],
    ],
)
def test_refusals_are_op_errors(refused):
    with pytest.raises(OpError) as caught:
        refused()
    assert "bug" not in str(caught.value)


def test_scalar_mul_scales_dense_tensors_and_slices():
    assert np.asarray(scalar_mul(2, np.float64([1, 2]))).tolist() == [2, 4]
    scaled = scalar_mul(2.0, IndexedSlices([[1.0, 2.0], [3.0, 4.0]], [2, 2], [3, 2]))
    assert np.asarray(scaled.indices).tolist() == [2, 2]
    assert np.asarray(scaled).tolist() == [[0, 0], [0, 0], [8, 12]]


def test_a_constant_cannot_change():
    source = np.array([1, 2])
    tensor = constant(source)
    source[0] = tensor.numpy()[1] = 9
    assert np.asarray(tensor).tolist() == [1, 2]
    assert not np.asarray(tensor).flags.writeable


@pytest.mark.parametrize("subscript", SUBSCRIPTS, ids=repr)
def test_subscripts_select_what_numpys_do(subscript):
    array = np.arange(24).reshape(2, 3, 4)
    np.testing.assert_array_equal(np.asarray(constant(array)[subscript]), array[subscript], strict=True)


def test_every_operator_in_the_table_is_tested_against_tensorflow():
    assert set(operators.symbols()) == {*BINARY, *UNARY, "[]"}


def operand(dtype, shape, start):
    numbers = (np.arange(np.prod(shape, dtype=int)).reshape(shape) * 2 + start) % 5 + 1
    if dtype == dtypes.string:
        return numbers.astype(bytes).astype(object)
    return numbers % 2 == 0 if dtype == dtypes.bool_ else numbers.astype(dtype)


def outcome(library, function, *operands):
    """The dtype and values, or None for a refusal. Arrays become the library's tensors."""
    refusals = OpError if library is opcanon else Exception
    try:
        result = function(*(item if np.isscalar(item) else library.constant(item) for item in operands))
    except refusals:
        return None
    return np.asarray(result.numpy(), object if isinstance(result.numpy(), bytes) else None)


def assert_same(ours, theirs, what):
    assert (ours is None) == (theirs is None), what
    if ours is not None:
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), what
        if ours.dtype in dtypes.INEXACT:
            tolerance = 16 * float(dtypes.finfo(ours.dtype).eps)
            np.testing.assert_allclose(ours.astype(complex), theirs.astype(complex), rtol=tolerance, err_msg=what)
        else:
            assert ours.tolist() == theirs.tolist(), what


@pytest.fixture(scope="module")
def tf():
    import tensorflow

    return tensorflow


@pytest.mark.tensorflow
@pytest.mark.parametrize("symbol", BINARY)
def test_binary_operators_agree_with_tensorflow(tf, symbol):
    computed = 0
    for dtype in ALL:
        x, y, batch = operand(dtype, (2, 2), 0), operand(dtype, (2, 2), 3), operand(dtype, (3, 2, 2), 1)
        pairs = [(x, y), (batch, y), (x, operand(dtype, (3,), 0)), (x, operand(dtypes.int16, (2, 2), 0))]
        for pair in [*pairs, (x, 2), (2, x), (x, 2.0), (2.0, x)]:
            ours, theirs = (outcome(library, BINARY[symbol], *pair) for library in (opcanon, tf))
            assert_same(ours, theirs, f"{pair[0]!r} {symbol} {pair[1]!r}")
            computed += ours is not None
    assert computed > 10


@pytest.mark.tensorflow
@pytest.mark.parametrize("symbol", UNARY)
def test_unary_operators_agree_with_tensorflow(tf, symbol):
    for dtype in ALL:
        x = operand(dtype, (3,), 0)
        assert_same(*(outcome(library, UNARY[symbol], x) for library in (opcanon, tf)), f"{symbol} {x!r}")


@pytest.mark.tensorflow
def test_subscripts_agree_with_tensorflow(tf):
    array = np.arange(24).reshape(2, 3, 4)
    for subscript in [*SUBSCRIPTS, np.s_[2], np.s_[::0], np.s_[0, 0, 0, 0], np.s_[..., ...], [0, 1], np.array([0, 1])]:
        ours, theirs = (outcome(library, operator.itemgetter(subscript), array) for library in (opcanon, tf))
        assert_same(ours, theirs, repr(subscript))


@pytest.mark.tensorflow
def test_the_table_names_the_op_that_tensorflow_calls(tf):
    for rule in operators.RULES:
        if rule.symbol == "[]" or "python" in (rule.left, rule.right):
            continue
        dtype = rule.dtypes[0] if rule.dtypes else "int32" if rule.symbol in "&|^~" else "float32"
        array = operand(dtypes.BY_NAME[dtype], (2,) * max(rule.min_rank, 2), 0)
        with tf.__internal__.FuncGraph("rule").as_default():
            dense = tf.compat.v1.placeholder(dtype, array.shape)
            kinds = {"dense": dense, "sparse": tf.SparseTensor([[0, 0]], array[0, :1].ravel()[:1], [2, 2])}
            result = (
                UNARY[rule.symbol](dense)
                if rule.left is None
                else BINARY[rule.symbol](kinds[rule.left], kinds[rule.right])
            )
            if (rule.symbol, rule.op) == ("*", "LogicalAnd"):
                # The same function by another route, as the Operators page says.
                assert (result.op.type, result.op.inputs[0].op.type) == ("Cast", "Mul")
                continue
            assert (result.values if isinstance(result, tf.SparseTensor) else result).op.type == rule.op, rule
