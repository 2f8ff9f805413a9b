#include "io/search/source.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/search/ranking.h"
#include "io/search/walk.h"
#include "io/text/matrix_market.h"

struct file_name file_of(const char *source)
{
    struct file_name whole = {""};
    append(whole.text, sizeof whole.text, "%s", source);
    struct file_name file = whole;
    while (access(file.text, F_OK) != 0) {
        char *colon = strrchr(file.text, ':');
        if (!colon)
            return whole;
        *colon = 0;
    }
    return file;
}

bool in_same_file(const char *source, const char *other)
{
    struct stat a, b;
    return stat(file_of(source).text, &a) == 0 && stat(file_of(other).text, &b) == 0 &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static void split_source(struct task *task)
{
    char *colon = task->file + strlen(file_of(task->file).text);
    if (!*colon)
        return;
    append(task->path, sizeof task->path, "/%s", colon + 1 + strspn(colon + 1, "/"));
    *colon = 0;
    for (size_t end = strlen(task->path) - 1; end > 0 && task->path[end] == '/'; end--)
        task->path[end] = 0;
}

static bool read_chosen(struct task *task, hid_t file, const struct query *query,
                        struct object *object)
{
    enum { FEW_VALUES = 1 << 24 };
    struct node node;
    const bool read = open_path(task, file, &node) && check_fit(task, query, &node.object) &&
                      load_node(task, &node, query->n > FEW_VALUES ? query->n : FEW_VALUES);
    *object = node.object;
    close_node(&node);
    return read;
}

static bool read_hdf5(struct task *task, const struct query *query, struct object *object)
{
    const hid_t file = open_hdf5(task->file);
    if (file < 0)
        return refuse_unreadable(task);
    if (!*task->path)
        append(task->path, sizeof task->path, "/");
    const bool read = find_best_match(task, file, query) && read_chosen(task, file, query, object);
    release(file);
    return read;
}

static bool read_text(struct task *task, struct object *object)
{
    const int descriptor = open(task->file, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return REFUSE(task, "%s", strerror(errno));
    return read_matrix_market(task, descriptor, object) &&
           (!*task->path || REFUSE(task, "a Matrix Market file has no objects to name"));
}

bool read_object(struct task *task, const struct query *query, struct object *object)
{
    *object = new_object(UNREADABLE, "");
    if (task->status != CGSOLVE_OK)
        return false;
    split_source(task);
    struct stat status;
    if (stat(task->file, &status) != 0)
        return REFUSE(task, "%s", strerror(errno));
    if (S_ISDIR(status.st_mode))
        return REFUSE(task, "it is a folder, not a file");
    /* A pipe can be read only once, and only as text. */
    const bool is_hdf5 = S_ISREG(status.st_mode) && H5Fis_hdf5(task->file) > 0;
    return (is_hdf5 ? read_hdf5(task, query, object) : read_text(task, object)) &&
           check_fit(task, query, object);
}

char *name_of_object(struct task *task)
{
    const size_t bytes = strlen(task->file) + strlen(task->path) + sizeof ":";
    char *name = allocate(task, bytes);
    if (name)
        append(name, bytes, "%s%s%s", task->file, *task->path ? ":" : "", task->path);
    return name;
}
