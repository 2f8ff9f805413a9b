/* From a source, "file" or "file:/path", to the object in it, whatever the format. */
#pragma once

#include "io/formats/contents.h"
#include "io/search/query.h"

/* The longest start of the source that names an existing file, or else all of it. */
struct file_name {
    char text[PATH_MAX];
};
struct file_name file_of(const char *source);

/* Whether two sources lead to one existing file, under any of its names. */
bool in_same_file(const char *source, const char *other);

/* A file that has been opened, so that one pass over it serves the matrix and the right-hand side.
 * All zeros is one that has not. */
struct open_file {
    hid_t hdf5; /* the file itself, or the outline of its contents */
    struct contents contents;
};

/* Reads the source in task->file, and leaves its file and the object's path in the task. Free the
 * object and close the file whether or not that works. What cannot be read in slabs is left to
 * rank 0: on the others this is then false, though the task has not failed. */
bool read_object(struct task *task, struct open_file *file, const struct query *query,
                 struct object *object);
void close_file(struct open_file *file);

/* "file:/path" for what was read, to be freed. */
char *name_of_object(struct task *task);
