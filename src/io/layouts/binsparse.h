/* Binsparse: arrays in a group, and a JSON descriptor that says what they are. */
#pragma once

#include "io/object.h"

struct descriptor {
    struct object object;
    const char *parts[PARTS]; /* the datasets' names */
    double stored_values;     /* 0 if it is not said */
    bool has_fill_value;
};

bool parse_descriptor(struct task *task, const char *json, struct descriptor *descriptor);
