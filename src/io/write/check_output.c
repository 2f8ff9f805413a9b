#include "io/write/check_output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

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
    if (!check_room(task))
        return false;
    const hid_t file = open_hdf5(task->file);
    if (file < 0 && is_locked(task))
        return FAIL(task, CGSOLVE_FOREIGN_FILE, "it exists, and another program is writing it");
    const bool is_result =
        file > 0 && strcmp(find_word(task, file, NAMES("format")).text, RESULT_FORMAT) == 0;
    release(file);
    return is_result;
}

static bool begins_with(const char *path, struct signature signature)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    size_t k = 0;
    while (k < signature.length && getc(file) == (unsigned char)signature.bytes[k])
        k++;
    fclose(file);
    return k == signature.length;
}

static bool check_existing(struct task *task, const cgsolve_output_rules *rules,
                           struct signature signature)
{
    struct stat existing;
    if (stat(task->file, &existing) != 0)
        return errno == ENOENT ||
               FAIL(task, CGSOLVE_INVALID_ARGUMENT, "it cannot be written: %s", strerror(errno));
    if (!check_regular(task, &existing) || !check_not_an_input(task, rules->inputs))
        return false;
    if (rules->force)
        return true;
    if (!(signature.bytes ? begins_with(task->file, signature) : is_result_file(task)))
        return FAIL(task, CGSOLVE_FOREIGN_FILE, "it exists, and cgsolve did not write it");
    return ((existing.st_mode & S_IWUSR) &&
            faccessat(AT_FDCWD, task->file, W_OK, AT_EACCESS) == 0) ||
           FAIL(task, CGSOLVE_FOREIGN_FILE, "it exists, and is write-protected");
}

bool check_output(struct task *task, const cgsolve_output_rules *rules,
                  const struct signature *signature)
{
    cgsolve_output_rules own = {0};
    cgsolve_error why;
    if (!READ_SIZED_STRUCT(cgsolve_output_rules, force, &own, rules, &why))
        return FAIL(task, CGSOLVE_INVALID_ARGUMENT, "%s", why.message);
    const struct signature callers = {own.signature, own.signature ? strlen(own.signature) : 0};
    return task->status == CGSOLVE_OK &&
           check_existing(task, &own, signature ? *signature : callers);
}

/* If `force` would not help, the folder is the one to complain. */
void check_ahead(struct task *task, const cgsolve_output_rules *rules,
                 const struct signature *signature)
{
    struct task folder = *task;
    if (check_output(task, rules, signature) || task->status == CGSOLVE_FOREIGN_FILE)
        if (!check_folder(&folder))
            *task = folder;
}

cgsolve_status cgsolve_check_output(const char *path, const cgsolve_output_rules *rules,
                                    cgsolve_error *error)
{
    struct task task;
    begin_task(&task, path);
    check_ahead(&task, rules, NULL);
    return end_task(&task, error);
}
