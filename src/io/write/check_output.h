/* Whether an output may be written, so that no input and no stranger's file is lost. */
#pragma once

#include "io/task.h"

/* How cgsolve's own files of one kind begin. */
struct signature {
    const char *bytes;
    size_t length;
};

/* Checks what is at task->file by the caller's rules, which may be NULL. A signature takes the
 * place of theirs. */
bool check_output(struct task *task, const cgsolve_output_rules *rules,
                  const struct signature *signature);

/* The same before the work is done, and also whether its folder allows it. */
void check_ahead(struct task *task, const cgsolve_output_rules *rules,
                 const struct signature *signature);
