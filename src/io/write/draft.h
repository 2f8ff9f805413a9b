/* A draft is a temporary file that is renamed once it is complete, so that an output appears whole
 * or not at all. */
#pragma once

#include <sys/stat.h>

#include "io/task.h"

struct draft {
    char target[PATH_MAX]; /* task->file, or the file that it is a symbolic link to */
    char folder[PATH_MAX];
    char path[PATH_MAX]; /* the temporary name */
    int descriptor;
};

/* Makes an empty file beside task->file. */
bool begin_draft(struct task *task, struct draft *draft);

/* Brings the draft to the disk. The next then puts it in its place or, if the task has failed,
 * removes it. Between them is the last moment to look at what it would replace. */
void sync_draft(struct task *task, struct draft *draft);
void end_draft(struct task *task, struct draft *draft);

/* Refuses to replace what is no regular file: renaming over /dev/null would replace the device. */
bool check_regular(struct task *task, const struct stat *existing);

/* Whether a draft can be made beside task->file, and take its place. It tries, and leaves nothing
 * behind. */
bool check_folder(struct task *task);

/* Fails the task with the text of an errno value. Returns false. */
bool fail_to_write(struct task *task, int number);
