/* Writes an HDF5 file as a draft. After a failure the calls do nothing, so only the end needs a
 * check. */
#pragma once

#include "io/object.h"
#include "io/write/draft.h"
#include "io/write/pieces.h"

struct writer {
    struct task task;
    struct draft draft;
    const cgsolve_output_rules *rules; /* to check at the last moment, or NULL */
    hid_t file;                        /* 0 if there is no draft */
    hid_t text;                        /* the type of a `const char *` */
};

void begin_writing(struct writer *writer, const char *path);
cgsolve_status end_writing(struct writer *writer, cgsolve_error *error);

/* The groups on the path are made as needed. */
void put_dataset(struct writer *writer, const char *path, hid_t type, struct shape shape,
                 const void *values);
void put_pieces(struct writer *writer, const char *path, struct shape shape, struct pieces pieces);
void put_attribute(struct writer *writer, const char *owner, const char *name, hid_t type,
                   struct shape shape, const void *values);
