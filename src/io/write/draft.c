#include "io/write/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

bool fail_to_write(struct task *task, int number)
{
    return FAIL(task, CGSOLVE_WRITE_FAILED, "it could not be written: %s", strerror(number));
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Unlike realpath, this also follows a link to a file that is yet to be made. */
static bool follow_links(const char *file, char target[PATH_MAX])
{
    struct stat status;
    if (stat(file, &status) != 0 &&
        errno != ENOENT) /* a loop, or a link that may not be followed */
        return false;
    snprintf(target, PATH_MAX, "%s", file);
    char link[PATH_MAX];
    for (int hops = 0; hops < MAXSYMLINKS; hops++) {
        const ssize_t length = readlink(target, link, sizeof link);
        if (length < 0)
            return true;
        target[*link == '/' ? 0 : folder_length(target)] = 0;
        if (!append(target, PATH_MAX, "%.*s", (int)length, link))
            break;
    }
    errno = ELOOP;
    return false;
}

/* False with errno set, if it fails. */
static bool create_draft(const char *file, struct draft *draft)
{
    *draft = (struct draft){.descriptor = -1};
    if (!follow_links(file, draft->target))
        return false;
    append(draft->folder, sizeof draft->folder, "%.*s.", folder_length(draft->target),
           draft->target);
    uint64_t unique = 0;
    if (getrandom(&unique, sizeof unique, 0) < 0)
        return false;
    errno = ENAMETOOLONG;
    if (append(draft->path, sizeof draft->path, "%s/.cgsolve-%016" PRIx64, draft->folder, unique))
        draft->descriptor = open(draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return draft->descriptor >= 0;
}

bool check_regular(struct task *task, const struct stat *existing)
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

void sync_draft(struct task *task, struct draft *draft)
{
    if (task->status == CGSOLVE_OK && fsync(draft->descriptor) != 0)
        fail_to_write(task, errno);
    if (close(draft->descriptor) != 0)
        fail_to_write(task, errno);
}

void end_draft(struct task *task, struct draft *draft)
{
    if (task->status == CGSOLVE_OK && rename(draft->path, draft->target) != 0)
        fail_to_write(task, errno);
    if (task->status == CGSOLVE_OK)
        sync_folder(draft->folder);
    else
        unlink(draft->path);
}

/* In a folder such as /tmp, only a file's owner may replace it. */
static bool is_held_by_sticky_folder(const struct draft *draft)
{
    struct stat folder, file;
    const uid_t user = geteuid();
    return user != 0 && stat(draft->folder, &folder) == 0 && (folder.st_mode & S_ISVTX) &&
           folder.st_uid != user && stat(draft->target, &file) == 0 && file.st_uid != user;
}

bool check_folder(struct task *task)
{
    struct draft trial;
    if (!create_draft(task->file, &trial)) {
        const bool is_full = errno == ENOSPC || errno == EDQUOT;
        return FAIL(task, is_full ? CGSOLVE_WRITE_FAILED : CGSOLVE_INVALID_ARGUMENT,
                    "its folder cannot be written to: %s", strerror(errno));
    }
    close(trial.descriptor);
    unlink(trial.path);
    return !is_held_by_sticky_folder(&trial) || FAIL(task, CGSOLVE_INVALID_ARGUMENT,
                                                     "it is another user's, in a folder where only "
                                                     "they may replace it; choose another output");
}
