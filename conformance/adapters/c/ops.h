/* The kernels. In a real adapter, these call the runtime. */
#ifndef OPS_H
#define OPS_H

#include "tensor.h"

typedef struct {
    const char *type;    /* "result", "refused" or "unsupported" */
    const char *message; /* needs no escaping in JSON */
    size_t count;
    Tensor *outputs;
} Reply;

typedef struct {
    const char *name;
    Reply (*run)(const Tensor *inputs, const Json *attributes);
} Op;

/* Ends with an op that has no name. */
extern const Op OPS[];

Reply result(Tensor output);
Reply unsupported(const char *message);

#endif
