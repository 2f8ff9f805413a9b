/* A file that appears whole or not at all. */
#ifndef IO_OUTPUT_H
#define IO_OUTPUT_H

#include "task.h"

/* The attribute `format` of a result file. */
#define RESULT_FORMAT "cgsolve solution"

struct draft {
    char target[PATH_MAX]; /* task->file, or the file that it is a symbolic link to */
    char folder[PATH_MAX];
    char path[PATH_MAX]; /* the temporary name */
    int descriptor;
};

/* Makes an empty file beside task->file. */
bool begin_draft(struct task *task, struct draft *draft);

/* Puts the draft in its place or, if the task has failed, removes it. */
void end_draft(struct task *task, struct draft *draft);

/* Fails the task with the text of an errno value. Returns false. */
bool fail_to_write(struct task *task, int number);

/* Refuses a growable struct whose size is not one that this release knows. */
bool check_struct_size(struct task *task, uint64_t size, size_t known);

#endif
