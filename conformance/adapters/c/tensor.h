/* Tensors, and their form in the protocol. */
#ifndef TENSOR_H
#define TENSOR_H

#include <stdint.h>

#include "json.h"

typedef enum {
    BOOL, STRING, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64,
    FLOAT16, BFLOAT16, FLOAT32, FLOAT64, COMPLEX64, COMPLEX128, UNKNOWN_DTYPE
} DType;

typedef struct {
    size_t length;
    unsigned char *data;
} Bytes;

typedef struct {
    DType dtype;
    int rank;
    int64_t *shape;
    void *data; /* row-major; a string tensor holds Bytes */
} Tensor;

size_t element_size(DType dtype);
size_t element_count(Tensor tensor);
Tensor new_tensor(DType dtype, int rank, const int64_t *shape);

Tensor read_tensor(const Json *encoded);
void print_tensor(Tensor tensor);

#endif
