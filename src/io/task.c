#include "io/task.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

void cgsolve_io_start(void)
{
    H5dont_atexit();
}

static herr_t keep_innermost(unsigned depth, const H5E_error2_t *entry, void *context)
{
    struct task *task = context;
    if (depth == 0 && entry->desc)
        snprintf(task->hdf5_cause, sizeof task->hdf5_cause, "%s", entry->desc);
    return 0;
}

static herr_t keep_cause(hid_t stack, void *context)
{
    struct task *task = context;
    task->hdf5_errno = errno;
    return H5Ewalk2(stack, H5E_WALK_UPWARD, keep_innermost, task);
}

bool check_room(struct task *task)
{
    enum { ROOM = 8 << 20 };
    void *room = mmap(NULL, ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return (room != MAP_FAILED && munmap(room, ROOM) == 0) ||
           FAIL(task, CGSOLVE_NO_MEMORY, "no memory is left to open it");
}

void begin_task(struct task *task, const char *file)
{
    *task = (struct task){.status = CGSOLVE_OK};
    H5Eget_auto2(H5E_DEFAULT, &task->callers_handler, &task->callers_context);
    H5Eset_auto2(H5E_DEFAULT, keep_cause, task);
    if (!file || !*file)
        record_failure(task, CGSOLVE_INVALID_ARGUMENT, "the file name is empty");
    else if (!append(task->file, sizeof task->file, "%s", file))
        record_failure(task, CGSOLVE_INVALID_ARGUMENT, "the file name is too long");
}

cgsolve_status end_task(struct task *task, cgsolve_error *error)
{
    H5Eset_auto2(H5E_DEFAULT, task->callers_handler, task->callers_context);
    if (task->status != CGSOLVE_OK && error)
        *error = task->error;
    return task->status;
}

void record_failure(struct task *task, cgsolve_status status, const char *format, ...)
{
    if (task->status != CGSOLVE_OK)
        return;
    task->status = status;
    char *message = task->error.message;
    const char *path = strcmp(task->path, "/") == 0 ? "" : task->path;
    const int used = snprintf(message, sizeof task->error.message, "%.300s%s%.200s%s", task->file,
                              *path ? ":" : "", path, *task->file ? ": " : "");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + used, sizeof task->error.message - (size_t)used, format, arguments);
    va_end(arguments);
}

bool is_locked(const struct task *task)
{
    return strstr(task->hdf5_cause, "unable to lock") != NULL;
}

bool refuse_unreadable(struct task *task)
{
    const char *cause = task->hdf5_cause;
    if (strstr(cause, "truncated"))
        return REFUSE(task, TRUNCATED);
    if (is_locked(task))
        return REFUSE(task, "the file is " LOCKED);
    if (strstr(cause, "already open for write"))
        return REFUSE(task, "the program that wrote it has not closed it; close it there, or run "
                            "h5clear -s on it");
    if (strstr(cause, "version"))
        return REFUSE(task,
                      "damaged, or saved in a newer format than HDF5 %d.%d reads (%s); save it "
                      "without libver='latest'",
                      H5_VERS_MAJOR, H5_VERS_MINOR, cause);
    return REFUSE(task, "the file is damaged or cannot be read (%s)", cause);
}

void *allocate(struct task *task, size_t bytes)
{
    void *memory = calloc(1, bytes ? bytes : 1);
    if (!memory)
        record_failure(task, CGSOLVE_NO_MEMORY, "no memory for %zu bytes", bytes);
    return memory;
}

char *copy_text(struct task *task, const char *text)
{
    char *copy = allocate(task, strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

bool is_among(const char *word, const char *const *names)
{
    for (; names && *names; names++)
        if (strcasecmp(word, *names) == 0)
            return true;
    return false;
}

bool append(char *text, size_t size, const char *format, ...)
{
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    const int added = vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
    return added >= 0 && (size_t)added < size - used;
}
