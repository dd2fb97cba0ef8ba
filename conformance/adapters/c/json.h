/* Just enough JSON to read opcanon's requests, which are always well formed. */
#ifndef JSON_H
#define JSON_H

#include <stddef.h>

typedef struct Json {
    const char *key;    /* its name, if it is a member of an object */
    const char *text;   /* a string with its escapes left in, or where any other value starts */
    struct Json *first; /* the first child of an array or object */
    struct Json *next;  /* its next sibling */
} Json;

/* Zeroed memory that lasts until release_all(). */
void *allocate(size_t size);
void release_all(void);

/* Parses in place: the tree points into `line`. */
Json *json_parse(char *line);
/* NULL if there is no such member. */
Json *json_member(const Json *object, const char *key);
size_t json_length(const Json *array);

#endif
