#include "ops.h"

#include <stdlib.h>
#include <string.h>

Reply result(Tensor output) {
    Tensor *outputs = allocate(sizeof output);
    *outputs = output;
    return (Reply){"result", NULL, 1, outputs};
}

Reply unsupported(const char *message) { return (Reply){"unsupported", message, 0, NULL}; }

static Reply refused(const char *message) { return (Reply){"refused", message, 0, NULL}; }

/* The size along an axis that is counted from the last, as broadcasting counts. */
static int64_t size_from_end(Tensor tensor, int axis) {
    return axis < tensor.rank ? tensor.shape[tensor.rank - 1 - axis] : 1;
}

/* The element of `input` that broadcasts to element `index` of `output`. */
static size_t source_index(Tensor input, Tensor output, size_t index) {
    size_t source = 0, stride = 1;
    for (int axis = 0; axis < input.rank; axis++) {
        source += index % size_from_end(input, axis) * stride;
        stride *= size_from_end(input, axis);
        index /= size_from_end(output, axis);
    }
    return source;
}

/* Integers are computed as uint64_t: its overflow wraps, as TensorFlow's does, and that of signed types is undefined. */
#define APPLY(Stored, Computed)                                                    \
    for (size_t i = 0, count = element_count(z); i < count; i++) {                 \
        Computed a = ((Stored *)x.data)[source_index(x, z, i)];                    \
        Computed b = ((Stored *)y.data)[source_index(y, z, i)];                    \
        ((Stored *)z.data)[i] = sign == '+' ? a + b : sign == '-' ? a - b : a * b; \
    }                                                                              \
    return result(z)

static Reply elementwise(Tensor x, Tensor y, char sign) {
    if (x.dtype != y.dtype) return refused("x and y differ in dtype");
    int rank = x.rank > y.rank ? x.rank : y.rank;
    int64_t *shape = allocate(rank * sizeof *shape);
    for (int axis = 0; axis < rank; axis++) {
        int64_t m = size_from_end(x, axis), n = size_from_end(y, axis);
        if (m != n && m != 1 && n != 1) return refused("the shapes do not broadcast");
        shape[rank - 1 - axis] = m == 1 ? n : m;
    }
    Tensor z = new_tensor(x.dtype, rank, shape);
    switch (x.dtype) {
    case BOOL: case INT8: case UINT8: APPLY(uint8_t, uint64_t);
    case INT16: case UINT16: APPLY(uint16_t, uint64_t);
    case INT32: case UINT32: APPLY(uint32_t, uint64_t);
    case INT64: case UINT64: APPLY(uint64_t, uint64_t);
    case FLOAT32: APPLY(float, float);
    case FLOAT64: APPLY(double, double);
    default: return unsupported("only integers, float32 and float64 have arithmetic");
    }
}

static Reply arithmetic(const Tensor *inputs, char sign) {
    return inputs[0].dtype == BOOL ? refused("booleans have no arithmetic") : elementwise(inputs[0], inputs[1], sign);
}

static Reply add(const Tensor *inputs, const Json *attributes) { return (void)attributes, arithmetic(inputs, '+'); }
static Reply sub(const Tensor *inputs, const Json *attributes) { return (void)attributes, arithmetic(inputs, '-'); }
static Reply mul(const Tensor *inputs, const Json *attributes) { return (void)attributes, arithmetic(inputs, '*'); }

static Reply logical_and(const Tensor *inputs, const Json *attributes) {
    (void)attributes;
    return inputs[0].dtype == BOOL ? elementwise(inputs[0], inputs[1], '*') : refused("x is not boolean");
}

static int64_t integer_at(Tensor tensor, size_t index) {
    if (tensor.dtype == INT8) return ((int8_t *)tensor.data)[index];
    return tensor.dtype == INT32 ? ((int32_t *)tensor.data)[index] : ((int64_t *)tensor.data)[index];
}

static Reply split_v(const Tensor *inputs, const Json *attributes) {
    Tensor value = inputs[0], sizes = inputs[1];
    int64_t count = atoll(json_member(json_member(attributes, "num_split"), "value")->text);
    if (sizes.dtype != INT8 && sizes.dtype != INT32 && sizes.dtype != INT64) return refused("bad dtype for the sizes");
    if (inputs[2].dtype != INT32 || element_count(inputs[2]) != 1) return refused("the axis is not one int32");
    if (count < 1 || sizes.rank != 1 || sizes.shape[0] != count) return refused("each piece needs one size");
    int64_t axis = integer_at(inputs[2], 0);
    if (axis < -value.rank || axis >= value.rank) return refused("the axis is out of range");
    if (axis < 0) axis += value.rank;

    int64_t rest = value.shape[axis], inferred = 0;
    for (int64_t piece = 0; piece < count; piece++) {
        int64_t size = integer_at(sizes, piece);
        if (size < -1 || size > rest) return refused("a size is out of range");
        if (size == -1) inferred++;
        else rest -= size;
    }
    if (inferred > 1 || (!inferred && rest)) return refused("the sizes do not settle how the axis is cut");

    size_t rows = 1, stride = element_size(value.dtype), offset = 0;
    for (int other = 0; other < value.rank; other++) {
        if (other < axis) rows *= value.shape[other];
        if (other > axis) stride *= value.shape[other];
    }
    int64_t length = value.shape[axis];
    int64_t *shape = memcpy(allocate(value.rank * sizeof *shape), value.shape, value.rank * sizeof *shape);
    Tensor *pieces = allocate(count * sizeof *pieces);
    for (int64_t piece = 0; piece < count; piece++) {
        shape[axis] = integer_at(sizes, piece) == -1 ? rest : integer_at(sizes, piece);
        pieces[piece] = new_tensor(value.dtype, value.rank, shape);
        size_t width = shape[axis] * stride;
        for (size_t row = 0; width && row < rows; row++)
            memcpy((char *)pieces[piece].data + row * width, (char *)value.data + row * length * stride + offset, width);
        offset += width;
    }
    return (Reply){"result", NULL, count, pieces};
}

const Op OPS[] = {
    {"AddV2", add}, {"LogicalAnd", logical_and}, {"Mul", mul}, {"SplitV", split_v}, {"Sub", sub}, {NULL, NULL},
};
