/* Merging the entries of two sparse tensors. */
#include "kernels.h"

#define TEMPLATE "merge.inc"
#include "each_dtype.h"

/* Which list is next is a coin toss, so the loop computes its choices and does not branch on them. */
INLINE int64_t merge_of_rank(Tensor a, Tensor b, int64_t rank, int64_t *restrict indices, uint8_t *restrict sides) {
    const int64_t *a_rows = a.data, *b_rows = b.data;
    int64_t i = 0, j = 0, count = 0;
    for (; i < a.rows && j < b.rows; count++) {
        const int64_t *left = a_rows + i * rank, *right = b_rows + j * rank;
        int64_t take_a = 1, take_b = 1;
        for (int64_t axis = rank - 1; axis >= 0; axis--) {
            int64_t equal = left[axis] == right[axis];
            take_a = (left[axis] < right[axis]) | (equal & take_a);
            take_b = (left[axis] > right[axis]) | (equal & take_b);
        }
        for (int64_t axis = 0; axis < rank; axis++)
            indices[count * rank + axis] = (left[axis] & -take_a) | (right[axis] & -take_b);
        sides[count] = (uint8_t)(take_a * IN_A + take_b * IN_B);
        i += take_a;
        j += take_b;
    }
    int64_t rest = a.rows - i + b.rows - j;
    if (rest) {
        const int64_t *from = i < a.rows ? a_rows + i * rank : b_rows + j * rank;
        memcpy(indices + count * rank, from, (size_t)(rest * rank) * sizeof *from);
        memset(sides + count, i < a.rows ? IN_A : IN_B, (size_t)rest);
    }
    return count + rest;
}

/* Walks both lists, always taking the lesser row, or both if they are equal. Returns the number of entries. */
int64_t merge_indices(Tensor a, Tensor b, Tensor indices, Tensor sides) {
    int64_t rank = a.width;
    NEED(is_matrix(a, INT64) && is_matrix(b, INT64) && is_matrix(indices, INT64) && rank > 0);
    NEED(b.width == rank && indices.width == rank && indices.rows == a.rows + b.rows);
    NEED(is_vector(sides, UINT8, indices.rows));
    if (rank == 2) return merge_of_rank(a, b, 2, indices.data, sides.data);
    if (rank == 3) return merge_of_rank(a, b, 3, indices.data, sides.data);
    return merge_of_rank(a, b, rank, indices.data, sides.data);
}

/* The values of the entries that `merge_indices` found. ADD drops the sums that are smaller than `thresh`, from
 * `indices` too. Returns the number of entries that are left. */
int64_t merge_values(Tensor sides, Tensor a, Tensor b, Tensor thresh, int64_t how, Tensor indices, Tensor values) {
    NEED(sides.dtype == UINT8 && a.rank == 1 && b.rank == 1 && b.dtype == a.dtype);
    NEED(is_vector(values, a.dtype, sides.size) && is_matrix(indices, INT64) && indices.rows >= sides.size);
    if (how == ADD) {
        NEED(thresh.dtype == a.dtype && thresh.rank == 0 && is_real(a));
        return FOR_DTYPE(add_values, a.dtype)(sides, a, b, thresh.data, indices, values.data);
    }
    NEED((how == MAXIMUM || how == MINIMUM) && is_real(a));
    return FOR_DTYPE(choose_values, a.dtype)(sides, a, b, how == MAXIMUM, values.data);
}
