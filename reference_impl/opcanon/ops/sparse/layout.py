"""Rearranging the entries of a sparse tensor."""

from opcanon.ops.sparse.coordinates import in_bounds, lexicographic_order, sparse_parts
from opcanon.spec import ALL, EXACT, Int64, T, Tensor, any_order_of_ties, op, quirk

SHARED_TEXT = {
    "input_indices": "The indices of the sparse tensor's entries, with shape `[entries, rank]`.",
    "input_values": "The values of the sparse tensor's entries, with shape `[entries]`.",
    "input_shape": "The dense shape of the sparse tensor, as a vector.",
    "output_indices": "The indices of the result's entries.",
    "output_values": "The values of the result's entries.",
}


@op(
    T=ALL,
    outputs="output_indices output_values",
    accuracy=EXACT,
    answers=[any_order_of_ties("output_indices output_values")],
    related="SparseAdd",
)
def SparseReorder(
    *, input_indices: Tensor[Int64], input_values: Tensor[T], input_shape: Tensor[Int64]
) -> tuple[Tensor[Int64], Tensor[T]]:
    """Sort the entries of a sparse tensor into lexicographic order.

    Most sparse ops expect this order. Each value moves with its index, and the dense shape stays the same.

    Quirks:
        unchecked-bounds: Indices outside the dense shape are accepted like any others.

    Unspecified:
        order-of-duplicates: The order among entries with the same index. The reference keeps their order.
    """
    sparse_parts(input_indices, input_values, input_shape)
    quirk("unchecked-bounds", lambda: ~in_bounds(input_indices, input_shape))
    order = lexicographic_order(input_indices)
    return input_indices[order], input_values[order]
