#include "tensor.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    size_t size;
} DTYPES[] = {
    [BOOL] = {"bool", 1},           [STRING] = {"string", sizeof(Bytes)},
    [INT8] = {"int8", 1},           [UINT8] = {"uint8", 1},
    [INT16] = {"int16", 2},         [UINT16] = {"uint16", 2},
    [INT32] = {"int32", 4},         [UINT32] = {"uint32", 4},
    [INT64] = {"int64", 8},         [UINT64] = {"uint64", 8},
    [FLOAT16] = {"float16", 2},     [BFLOAT16] = {"bfloat16", 2},
    [FLOAT32] = {"float32", 4},     [FLOAT64] = {"float64", 8},
    [COMPLEX64] = {"complex64", 8}, [COMPLEX128] = {"complex128", 16},
};

static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

size_t element_size(DType dtype) { return DTYPES[dtype].size; }

size_t element_count(Tensor tensor) {
    size_t count = 1;
    for (int axis = 0; axis < tensor.rank; axis++) count *= tensor.shape[axis];
    return count;
}

Tensor new_tensor(DType dtype, int rank, const int64_t *shape) {
    Tensor tensor = {dtype, rank, allocate(rank * sizeof *shape), NULL};
    memcpy(tensor.shape, shape, rank * sizeof *shape);
    tensor.data = allocate(element_count(tensor) * element_size(dtype));
    return tensor;
}

static Bytes read_base64(const Json *holder) {
    const char *text = json_member(holder, "base64")->text;
    Bytes bytes = {0, allocate(strlen(text))};
    uint32_t bits = 0;
    for (int pending = 0; *text && *text != '='; text++) {
        bits = bits << 6 | (uint32_t)(strchr(DIGITS, *text) - DIGITS);
        if ((pending += 6) >= 8) bytes.data[bytes.length++] = bits >> (pending -= 8) & 0xff;
    }
    return bytes;
}

static void print_base64(Bytes bytes) {
    fputs("\"base64\":\"", stdout);
    for (size_t start = 0; start < bytes.length; start += 3) {
        size_t left = bytes.length - start;
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++) bits = bits << 8 | (i < left ? bytes.data[start + i] : 0);
        for (size_t i = 0; i < 4; i++) putchar(i <= left ? DIGITS[bits >> (18 - 6 * i) & 63] : '=');
    }
    putchar('"');
}

Tensor read_tensor(const Json *encoded) {
    const Json *shape = json_member(encoded, "shape");
    Tensor tensor = {BOOL, 0, allocate(json_length(shape) * sizeof(int64_t)), NULL};
    const char *dtype = json_member(encoded, "dtype")->text;
    while (tensor.dtype < UNKNOWN_DTYPE && strcmp(DTYPES[tensor.dtype].name, dtype)) tensor.dtype++;
    for (const Json *size = shape->first; size; size = size->next) tensor.shape[tensor.rank++] = atoll(size->text);
    if (tensor.dtype == STRING) {
        Bytes *strings = tensor.data = allocate(element_count(tensor) * sizeof(Bytes));
        for (const Json *item = json_member(encoded, "values")->first; item; item = item->next)
            *strings++ = read_base64(item);
    } else if (tensor.dtype != UNKNOWN_DTYPE) {
        tensor.data = read_base64(encoded).data;
    }
    return tensor;
}

void print_tensor(Tensor tensor) {
    size_t count = element_count(tensor);
    printf("{\"dtype\":\"%s\",\"shape\":[", DTYPES[tensor.dtype].name);
    for (int axis = 0; axis < tensor.rank; axis++) printf("%s%" PRId64, axis ? "," : "", tensor.shape[axis]);
    fputs("],", stdout);
    if (tensor.dtype == STRING) {
        fputs("\"values\":[", stdout);
        for (size_t i = 0; i < count; i++) {
            fputs(i ? ",{" : "{", stdout);
            print_base64(((Bytes *)tensor.data)[i]);
            putchar('}');
        }
        putchar(']');
    } else {
        print_base64((Bytes){count * element_size(tensor.dtype), tensor.data});
    }
    putchar('}');
}
