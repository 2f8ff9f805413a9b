/* Whether an output may be written, so that no input and no stranger's file is lost. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "common/sized_struct.h"
#include "io/hdf5/dataset.h"
#include "io/search/source.h"
#include "io/write/draft.h"
#include "io/write/solution.h"

static bool check_not_an_input(struct task *task, const char *const *inputs)
{
    for (; inputs && *inputs; inputs++)
        if (in_same_file(*inputs, task->file))
            return FAIL(task, CGSOLVE_INVALID_ARGUMENT,
                        "it is the same file as the input %s; choose another output", *inputs);
    return true;
}

static bool is_result_file(struct task *task)
{
    const hid_t file = open_hdf5(task->file);
    if (file < 0 && is_locked(task))
        return FAIL(task, CGSOLVE_FOREIGN_FILE, "it exists, and another program is writing it");
    const bool is_result =
        file > 0 && strcmp(find_word(task, file, NAMES("format")).text, RESULT_FORMAT) == 0;
    release(file);
    return is_result;
}

static bool begins_with(const char *path, const char *signature)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    while (*signature && getc(file) == (unsigned char)*signature)
        signature++;
    fclose(file);
    return *signature == 0;
}

static bool check_existing(struct task *task, const cgsolve_output_rules *rules)
{
    struct stat existing;
    if (lstat(task->file, &existing) != 0)
        return errno == ENOENT ||
               FAIL(task, CGSOLVE_INVALID_ARGUMENT, "it cannot be written: %s", strerror(errno));
    const bool leads_somewhere = stat(task->file, &existing) == 0;
    if (leads_somewhere &&
        (!check_regular(task, &existing) || !check_not_an_input(task, rules->inputs)))
        return false;
    if (rules->force)
        return true;
    if (!(rules->signature ? begins_with(task->file, rules->signature) : is_result_file(task)))
        return FAIL(task, CGSOLVE_FOREIGN_FILE, "it exists, and cgsolve did not write it");
    return (existing.st_mode & S_IWUSR) ||
           FAIL(task, CGSOLVE_FOREIGN_FILE, "it exists, and is write-protected");
}

cgsolve_status cgsolve_check_output(const char *path, const cgsolve_output_rules *rules,
                                    cgsolve_error *error)
{
    struct task task;
    begin_task(&task, path);
    cgsolve_output_rules own = {0};
    cgsolve_error why;
    if (!READ_SIZED_STRUCT(cgsolve_output_rules, force, &own, rules, &why))
        record_failure(&task, CGSOLVE_INVALID_ARGUMENT, "%s", why.message);
    if (task.status == CGSOLVE_OK && check_existing(&task, &own))
        check_folder(&task);
    return end_task(&task, error);
}
