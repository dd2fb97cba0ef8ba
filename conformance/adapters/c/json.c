#include "json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef union Block {
    union Block *previous;
    max_align_t alignment;
} Block;

static Block *newest;

void *allocate(size_t size) {
    Block *block = calloc(1, sizeof *block + size);
    if (!block) {
        perror("allocate");
        exit(1);
    }
    block->previous = newest;
    newest = block;
    return block + 1;
}

void release_all(void) {
    while (newest) {
        Block *previous = newest->previous;
        free(newest);
        newest = previous;
    }
}

static void skip_separators(char **at) { *at += strspn(*at, " \t\r\n,:"); }

static const char *parse_string(char **at) {
    char *start = *at + 1, *end = start;
    while (*end && *end != '"') end += end[0] == '\\' && end[1] ? 2 : 1;
    *at = *end ? end + 1 : end;
    *end = '\0';
    return start;
}

static Json *parse_value(char **at) {
    Json *value = allocate(sizeof *value);
    skip_separators(at);
    value->text = *at;
    char opening = **at;
    if (opening == '"') {
        value->text = parse_string(at);
    } else if (opening == '[' || opening == '{') {
        Json **link = &value->first;
        for (++*at, skip_separators(at); **at && **at != ']' && **at != '}'; skip_separators(at)) {
            const char *key = opening == '{' ? parse_string(at) : NULL;
            *link = parse_value(at);
            (*link)->key = key;
            link = &(*link)->next;
        }
        if (**at) ++*at;
    } else {
        *at += strcspn(*at, ",]}");
    }
    return value;
}

Json *json_parse(char *line) { return parse_value(&line); }

Json *json_member(const Json *object, const char *key) {
    for (Json *member = object ? object->first : NULL; member; member = member->next)
        if (member->key && !strcmp(member->key, key)) return member;
    return NULL;
}

size_t json_length(const Json *array) {
    size_t length = 0;
    for (const Json *item = array->first; item; item = item->next) length++;
    return length;
}
