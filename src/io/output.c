#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "dataset.h"
#include "source.h"

bool fail_to_write(struct task *task, int number)
{
    return FAIL(task, CGSOLVE_WRITE_FAILED, "it could not be written: %s", strerror(number));
}

bool check_struct_size(struct task *task, uint64_t size, size_t known)
{
    return size == known || FAIL(task, CGSOLVE_INVALID_ARGUMENT,
                                 "a struct's size is %" PRIu64 ", and must be %zu", size, known);
}

/* False with errno set, if it fails. */
static bool create_draft(const char *file, struct draft *draft)
{
    *draft = (struct draft){.descriptor = -1};
    if (!realpath(file, draft->target))
        snprintf(draft->target, sizeof draft->target, "%s", file);
    const char *slash = strrchr(draft->target, '/');
    append(draft->folder, sizeof draft->folder, "%.*s.",
           slash ? (int)(slash + 1 - draft->target) : 0, draft->target);
    uint64_t unique = 0;
    if (getrandom(&unique, sizeof unique, 0) < 0)
        return false;
    errno = ENAMETOOLONG;
    if (append(draft->path, sizeof draft->path, "%s/.cgsolve-%016" PRIx64, draft->folder, unique))
        draft->descriptor = open(draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return draft->descriptor >= 0;
}

/* Renaming over /dev/null, say, would replace the device. */
static bool check_regular(struct task *task, const struct stat *existing)
{
    return S_ISREG(existing->st_mode) ||
           FAIL(task, CGSOLVE_INVALID_ARGUMENT, "the output must be a regular file, not a %s",
                S_ISDIR(existing->st_mode) ? "folder" : "device or pipe");
}

bool begin_draft(struct task *task, struct draft *draft)
{
    struct stat existing;
    const bool exists = stat(task->file, &existing) == 0;
    if (task->status != CGSOLVE_OK || (exists && !check_regular(task, &existing)))
        return false;
    if (!create_draft(task->file, draft))
        return fail_to_write(task, errno);
    if (exists) /* a private result stays private */
        fchmod(draft->descriptor, (existing.st_mode & ACCESSPERMS) | S_IRUSR | S_IWUSR);
    return true;
}

/* The file is in place by now, so a file system that cannot do this is no failure. */
static void sync_folder(const char *folder)
{
    const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

void end_draft(struct task *task, struct draft *draft)
{
    if (task->status == CGSOLVE_OK && fsync(draft->descriptor) != 0)
        fail_to_write(task, errno);
    if (close(draft->descriptor) != 0)
        fail_to_write(task, errno);
    if (task->status == CGSOLVE_OK && rename(draft->path, draft->target) != 0)
        fail_to_write(task, errno);
    if (task->status == CGSOLVE_OK)
        sync_folder(draft->folder);
    else
        unlink(draft->path);
}

cgsolve_status cgsolve_write_bytes(const char *path, const void *bytes, size_t length,
                                   cgsolve_error *error)
{
    struct task task;
    struct draft draft;
    begin_task(&task, path);
    if (begin_draft(&task, &draft)) {
        for (size_t done = 0; done < length && task.status == CGSOLVE_OK;) {
            const ssize_t written =
                write(draft.descriptor, (const char *)bytes + done, length - done);
            if (written >= 0)
                done += (size_t)written;
            else if (errno != EINTR)
                fail_to_write(&task, errno);
        }
        end_draft(&task, &draft);
    }
    return end_task(&task, error);
}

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

static bool check_folder(struct task *task)
{
    struct draft trial;
    if (!create_draft(task->file, &trial)) {
        const bool is_full = errno == ENOSPC || errno == EDQUOT;
        return FAIL(task, is_full ? CGSOLVE_WRITE_FAILED : CGSOLVE_INVALID_ARGUMENT,
                    "its folder cannot be written to: %s", strerror(errno));
    }
    close(trial.descriptor);
    unlink(trial.path);
    return true;
}

cgsolve_status cgsolve_check_output(const char *path, const cgsolve_output_rules *rules,
                                    cgsolve_error *error)
{
    const cgsolve_output_rules defaults = {.size = sizeof defaults};
    rules = rules ? rules : &defaults;
    struct task task;
    begin_task(&task, path);
    if (task.status == CGSOLVE_OK && check_struct_size(&task, rules->size, sizeof *rules) &&
        check_existing(&task, rules))
        check_folder(&task);
    return end_task(&task, error);
}
