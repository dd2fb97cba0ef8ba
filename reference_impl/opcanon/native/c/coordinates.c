/* Bounds, positions and order of the rows of an index matrix. */
#include "kernels.h"

enum { MAX_RANK = 64 };

/* Whether each coordinate lies within its axis. */
int64_t in_bounds(Tensor indices, Tensor shape, Tensor inside) {
    NEED(is_index(indices) && indices.rank == 2 && is_index(shape) && shape.rank == 1 && shape.size == indices.width);
    NEED(inside.dtype == BOOL && inside.size == indices.size);
    uint8_t *restrict flags = inside.data;
    for (int64_t i = 0, axis = 0; i < indices.size; i++) {
        flags[i] = below(index_at(indices, i), index_at(shape, axis));
        axis = axis + 1 == shape.size ? 0 : axis + 1;
    }
    return 0;
}

INLINE int64_t offsets_of_rank(Tensor indices, int64_t rank, const int64_t *bounds, const int64_t *strides,
                               uint64_t *restrict result) {
    bool outside = false;
    for (int64_t row = 0; row < indices.rows; row++) {
        uint64_t offset = 0;
        for (int64_t axis = 0; axis < rank; axis++) {
            uint64_t coordinate = (uint64_t)index_at(indices, row * rank + axis);
            if (bounds) outside |= coordinate >= (uint64_t)bounds[axis];
            offset += coordinate * (uint64_t)strides[axis];
        }
        result[row] = offset;
    }
    return outside ? DECLINED : 0;
}

/* `indices @ strides`, wrapping. Where `bounds` is given, every coordinate must lie within it. */
int64_t offsets(Tensor indices, Tensor bounds, Tensor strides, Tensor result) {
    int64_t rank = indices.width;
    NEED(is_index(indices) && indices.rank == 2 && is_vector(strides, INT64, rank));
    NEED((bounds.dtype == ABSENT || is_vector(bounds, INT64, rank)) && is_vector(result, INT64, indices.rows));
    for (int64_t axis = 0; axis < bounds.size; axis++) NEED(index_at(bounds, axis) >= 0);
    if (rank == 1) return offsets_of_rank(indices, 1, bounds.data, strides.data, result.data);
    if (rank == 2) return offsets_of_rank(indices, 2, bounds.data, strides.data, result.data);
    return offsets_of_rank(indices, rank, bounds.data, strides.data, result.data);
}

/* -1, 0 or 1 for each pair of rows, in lexicographic order. */
int64_t compare_rows(Tensor left, Tensor right, Tensor order) {
    NEED(is_index(left) && left.rank == 2 && is_matrix(right, left.dtype));
    NEED(left.rows == right.rows && left.width == right.width && is_vector(order, INT8, left.rows));
    for (int64_t row = 0; row < left.rows; row++) {
        int sign = 0;
        for (int64_t i = (row + 1) * left.width - 1; i >= row * left.width; i--) {
            int64_t a = index_at(left, i), b = index_at(right, i);
            sign = (a > b) - (a < b) + (a == b) * sign;
        }
        ((int8_t *)order.data)[row] = (int8_t)sign;
    }
    return 0;
}

static int bit_length(uint64_t x) { return x ? 64 - __builtin_clzll(x) : 0; }

/* Packs each row's coordinates, and below them its position, into one key, so that any sort of the keys is a stable
 * sort of the rows. Returns 1 if the keys already ascend. Declines coordinates that are negative or too large. */
int64_t sort_keys(Tensor indices, Tensor keys) {
    int64_t rank = indices.width;
    NEED(is_index(indices) && indices.rank == 2 && rank <= MAX_RANK && is_vector(keys, INT64, indices.rows));
    int bits[MAX_RANK], position_bits = bit_length((uint64_t)indices.rows), total = position_bits;
    for (int64_t axis = 0; axis < rank; axis++) {
        uint64_t any = 0;
        for (int64_t row = 0; row < indices.rows; row++) any |= (uint64_t)index_at(indices, row * rank + axis);
        total += bits[axis] = bit_length(any);
    }
    NEED(total < 64);
    bool ascending = true;
    uint64_t previous = 0;
    for (int64_t row = 0; row < indices.rows; row++) {
        uint64_t key = 0;
        for (int64_t axis = 0; axis < rank; axis++)
            key = key << bits[axis] | (uint64_t)index_at(indices, row * rank + axis);
        key = key << position_bits | (uint64_t)row;
        ascending &= key >= previous;
        ((uint64_t *)keys.data)[row] = previous = key;
    }
    return ascending;
}

/* Visits the rows in `order`, keeps the first of each run of equal ones, and gives each row the number of its run.
 * Returns the number of runs. */
int64_t number_runs(Tensor indices, Tensor order, Tensor distinct, Tensor numbers) {
    int64_t rank = indices.width, rows = indices.rows, runs = 0;
    NEED(is_matrix(indices, INT64) && is_vector(order, INT64, rows) && is_vector(numbers, INT64, rows));
    NEED(is_matrix(distinct, INT64) && distinct.rows == rows && distinct.width == rank);
    const int64_t *from = indices.data, *places = order.data;
    int64_t *kept = distinct.data, *number = numbers.data;
    for (int64_t i = 0; i < rows; i++) {
        int64_t row = places[i], coming = places[i + 16 < rows ? i + 16 : i];
        NEED(below(row, rows) && below(coming, rows));
        __builtin_prefetch(from + coming * rank);
        __builtin_prefetch(number + coming, 1);
        bool first = runs == 0;
        for (int64_t axis = 0; axis < rank; axis++) {
            kept[runs * rank + axis] = from[row * rank + axis];
            if (runs) first |= kept[(runs - 1) * rank + axis] != from[row * rank + axis];
        }
        runs += first;
        number[row] = runs - 1;
    }
    return runs;
}
