#include "io/search/source.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/formats/formats.h"
#include "io/hdf5/convert.h"
#include "io/search/cut.h"
#include "io/search/ranking.h"
#include "io/search/walk.h"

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

/* Vectors are never mapped, as they are needed after the set-up, when no file should matter. */
static bool load_chosen(struct task *task, struct node *node, const struct query *query)
{
    struct object *object = &node->object;
    object->is_slab = query->share.ranks > 1 && !task->outlined && can_be_cut(query, object);
    if (!check_fit(task, query, object) ||
        !check_parts(task, node, query->n > FEW_VALUES ? query->n : FEW_VALUES))
        return false;
    if (object->is_slab)
        return load_slab(task, node, query);
    return query->share.rank == 0 && load_node(task, node, query->n == 0);
}

static bool read_chosen(struct task *task, hid_t file, const struct query *query,
                        struct object *object)
{
    struct node node;
    const bool read = open_path(task, file, &node) && (!node.item || check_item(task, node.item)) &&
                      load_chosen(task, &node, query);
    *object = node.object;
    close_node(&node);
    return read;
}

static bool search(struct task *task, const struct open_file *file, const struct query *query,
                   struct object *object)
{
    if (!*task->path)
        append(task->path, sizeof task->path, "/");
    task->outlined = file->contents.items ? &file->contents : NULL;
    return find_best_match(task, file->hdf5, query) && read_chosen(task, file->hdf5, query, object);
}

/* Integers and singles stay narrow in an item, until it is known what they are for. */
static bool take_sole_item(struct task *task, struct item *item, struct object *object)
{
    struct array *values = &object->arrays[VALUES];
    return take_item(task, item, object) &&
           (!*task->path ||
            REFUSE(task, "the file is one object, with no objects in it to name")) &&
           (values->element == FLOAT32 ||
            convert_numbers(task, values, native_type(values->element), FLOAT64));
}

static bool read_contents(struct task *task, int64_t n, struct open_file *file)
{
    struct contents *contents = &file->contents;
    *contents = (struct contents){.task = task, .n = n};
    char wanted[sizeof task->path];
    memcpy(wanted, task->path, sizeof wanted);
    *task->path = 0;
    struct stream stream;
    if (open_file_stream(task, &stream) && read_any_format(contents, &stream))
        drain(&stream);
    close_file_stream(&stream);
    if (task->status != CGSOLVE_OK)
        return false;
    if (contents->count == 0)
        return REFUSE(task, "there is nothing in it");
    if (*contents->items[0]->path && check_room(task))
        file->hdf5 = make_outline(contents);
    memcpy(task->path, wanted, sizeof wanted);
    return task->status == CGSOLVE_OK;
}

static bool open_file(struct task *task, const struct query *query, struct open_file *file)
{
    struct stat status;
    if (stat(task->file, &status) != 0)
        return REFUSE(task, "%s", strerror(errno));
    if (S_ISDIR(status.st_mode))
        return REFUSE(task, "it is a folder, not a file");
    if (!check_room(task))
        return false;
    if (!S_ISREG(status.st_mode) || H5Fis_hdf5(task->file) <= 0) /* a pipe can be read only once */
        return query->share.rank == 0 && read_contents(task, query->n, file);
    file->hdf5 = open_hdf5(task->file);
    return file->hdf5 > 0 || refuse_unreadable(task);
}

bool read_object(struct task *task, struct open_file *file, const struct query *query,
                 struct object *object)
{
    *object = new_object(UNREADABLE, "");
    if (task->status != CGSOLVE_OK)
        return false;
    split_source(task);
    if (!file->hdf5 && !open_file(task, query, file))
        return false;
    return (file->hdf5 ? search(task, file, query, object)
                       : take_sole_item(task, file->contents.items[0], object)) &&
           check_fit(task, query, object);
}

void close_file(struct open_file *file)
{
    release(file->hdf5);
    free_contents(&file->contents);
    *file = (struct open_file){0};
}

char *name_of_object(struct task *task)
{
    const size_t bytes = strlen(task->file) + strlen(task->path) + sizeof ":";
    char *name = allocate(task, bytes);
    if (name)
        append(name, bytes, "%s%s%s", task->file, *task->path ? ":" : "", task->path);
    return name;
}
