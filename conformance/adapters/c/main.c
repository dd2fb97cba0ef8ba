/* The protocol: one line of JSON in, one line of JSON out, until the input ends. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ops.h"

static void print_hello(void) {
    fputs("{\"type\":\"hello\",\"protocol\":1,\"name\":\"c-example\",\"version\":\"1.0\",\"ops\":[", stdout);
    for (const Op *op = OPS; op->name; op++) printf("%s\"%s\"", op == OPS ? "" : ",", op->name);
    puts("]}");
}

static void print_reply(long long id, Reply reply) {
    printf("{\"type\":\"%s\",\"id\":%lld,", reply.type, id);
    if (reply.message) {
        printf("\"message\":\"%s\"}\n", reply.message);
        return;
    }
    fputs("\"outputs\":[", stdout);
    for (size_t i = 0; i < reply.count; i++) {
        if (i) putchar(',');
        print_tensor(reply.outputs[i]);
    }
    puts("]}");
}

static Reply call(const Json *request) {
    const Json *listed = json_member(request, "inputs");
    Tensor *inputs = allocate(json_length(listed) * sizeof *inputs), *input = inputs;
    for (const Json *item = listed->first; item; item = item->next, input++) {
        *input = read_tensor(json_member(item, "tensor"));
        if (input->dtype == UNKNOWN_DTYPE) return unsupported("unknown dtype");
    }
    for (const Op *op = OPS; op->name; op++)
        if (!strcmp(op->name, json_member(request, "op")->text))
            return op->run(inputs, json_member(request, "attributes"));
    return unsupported("unknown op");
}

static Reply echo(const Json *request) {
    Tensor tensor = read_tensor(json_member(request, "tensor"));
    return tensor.dtype == UNKNOWN_DTYPE ? unsupported("unknown dtype") : result(tensor);
}

int main(void) {
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        const Json *request = json_parse(line), *type = json_member(request, "type"), *id = json_member(request, "id");
        if (type && !strcmp(type->text, "hello")) {
            print_hello();
        } else if (type && id) {
            Reply reply = unsupported("unknown request");
            if (!strcmp(type->text, "call")) reply = call(request);
            if (!strcmp(type->text, "echo")) reply = echo(request);
            print_reply(atoll(id->text), reply);
        } else {
            fputs("This program reads opcanon's requests: opcanon check --backend-cmd ./backend\n", stderr);
            return 2;
        }
        fflush(stdout); /* or opcanon would wait for a reply that sits in the buffer */
        release_all();
    }
    free(line);
    return 0;
}
