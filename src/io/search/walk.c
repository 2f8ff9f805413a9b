#include "io/search/walk.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "io/layouts/recognise.h"

struct walker {
    struct task *task;
    object_visitor *visit;
    void *context;
    void *entered; /* a search tree of struct entered_group */
    int depth;
    hsize_t links, opened;
    const struct node *matrix; /* the group in hand, if it is one */
};

struct entered_group {
    struct identity identity; /* first, as it is the key */
    bool is_container;
};

static struct identity identity_of(hid_t group, const char *name)
{
    H5O_info_t info = {0};
    H5Oget_info_by_name2(group, name, &info, H5O_INFO_BASIC, H5P_DEFAULT);
    return (struct identity){info.fileno, info.addr};
}

static int compare_identities(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct identity));
}

static const struct entered_group *find_entered(const struct walker *walker, struct identity group)
{
    const struct entered_group *const *found = tfind(&group, &walker->entered, compare_identities);
    return found ? *found : NULL;
}

static bool mark_entered(struct walker *walker, struct entered_group group)
{
    struct entered_group *key = allocate(walker->task, sizeof *key);
    if (!key)
        return false;
    *key = group;
    if (tsearch(key, &walker->entered, compare_identities))
        return true;
    free(key);
    return FAIL(walker->task, CGSOLVE_NO_MEMORY, "no memory to search it");
}

static bool extend_path(struct task *task, const char *name)
{
    const char *slash = strcmp(task->path, "/") == 0 ? "" : "/";
    return append(task->path, sizeof task->path, "%s%s", slash, name) ||
           REFUSE(task, "a path is longer than the limit of %zu bytes", sizeof task->path - 1);
}

static herr_t visit_link(hid_t group, const char *name, const H5L_info_t *link, void *context);

static void enter_group(struct walker *walker, const struct node *node, bool is_flawed)
{
    struct task *task = walker->task;
    if (node->in_octave_variable && !extend_path(task, "value"))
        return;
    const struct node *outer = walker->matrix;
    walker->matrix = is_flawed ? NULL : node;
    walker->depth++;
    if (H5Literate(node->id, H5_INDEX_NAME, H5_ITER_INC, NULL, visit_link, walker) < 0)
        refuse_unreadable(task);
    walker->depth--;
    walker->matrix = outer;
}

static bool count_against_limits(struct walker *walker, const struct node *group)
{
    walker->links += group->members;
    return (walker->links <= MAX_LINKS && walker->depth <= MAX_DEPTH) ||
           REFUSE(walker->task,
                  "the search is limited to %d objects and a depth of %d groups; name the "
                  "object, as in file.h5:/path",
                  MAX_LINKS, MAX_DEPTH);
}

/* A flaw matters only in the object that is chosen, and is found again when that is read. */
static void visit_node(struct walker *walker, struct node *node, struct identity identity)
{
    struct task *task = walker->task;
    const bool is_flawed = task->status == CGSOLVE_INVALID_FILE;
    if (is_flawed || task->status == CGSOLVE_OK) {
        task->status = CGSOLVE_OK;
        const char *name = node->item && node->item->known_as ? node->item->known_as
                                                              : strrchr(task->path, '/') + 1;
        walker->visit(walker->context,
                      &(struct found_object){&node->object, task->path, name, identity, is_flawed,
                                             walker->depth == 0});
        const struct entered_group group = {identity, node->object.storage == CONTAINER};
        if (node->members > 0 && count_against_limits(walker, node) &&
            !(is_flawed && node->is_declared) && !find_entered(walker, identity) &&
            mark_entered(walker, group))
            enter_group(walker, node, is_flawed);
    }
    close_node(node);
}

/* The check takes system calls, and the room that it finds lasts for many objects. */
static bool has_room_to_open(struct walker *walker)
{
    enum { OBJECTS_IN_ROOM = 16 };
    return walker->opened++ % OBJECTS_IN_ROOM != 0 || check_room(walker->task);
}

static herr_t visit_link(hid_t group, const char *name, const H5L_info_t *link, void *context)
{
    (void)link;
    struct walker *walker = context;
    struct task *task = walker->task;
    const bool is_bookkeeping = is_among(name, NAMES("#refs#", "#subsystem#", "_types"));
    if (is_bookkeeping || (walker->matrix && is_part(walker->matrix, name)))
        return H5_ITER_CONT;
    const struct identity identity = identity_of(group, name);
    const struct entered_group *entered = find_entered(walker, identity);
    if (entered && entered->is_container) /* no candidate under any name */
        return H5_ITER_CONT;

    const size_t length = strlen(task->path);
    if (has_room_to_open(walker) && extend_path(task, name)) {
        struct node node;
        open_node(task, group, name, &node);
        visit_node(walker, &node, identity);
    }
    task->path[length] = 0;
    return task->status == CGSOLVE_OK ? H5_ITER_CONT : H5_ITER_STOP;
}

bool open_path(struct task *task, hid_t file, struct node *node)
{
    char *name = strrchr(task->path, '/') + 1;
    const char initial = *name;
    *name = 0;
    const hid_t parent = H5Oopen(file, task->path, H5P_DEFAULT);
    *name = initial;
    const bool opened = open_node(task, parent, initial ? name : ".", node);
    release(parent);
    return opened;
}

static bool refuse_absent(struct task *task)
{
    if (!task->outlined)
        return REFUSE(task, "the file has no such object; h5ls -r lists what it has");
    char list[400] = "";
    for (int k = 0; k < task->outlined->count; k++)
        append(list, sizeof list, "%s%s", k ? ", " : "", task->outlined->items[k]->path);
    return REFUSE(task, "the file has no such object, only %s", list);
}

bool walk(struct task *task, hid_t file, object_visitor *visit, void *context)
{
    if (strcmp(task->path, "/") != 0 && H5Oexists_by_name(file, task->path, H5P_DEFAULT) <= 0 &&
        !is_broken_link(file, task->path))
        return refuse_absent(task);
    struct walker walker = {.task = task, .visit = visit, .context = context};
    struct node start;
    open_path(task, file, &start);
    visit_node(&walker, &start, identity_of(file, task->path));
    tdestroy(walker.entered, free);
    return task->status == CGSOLVE_OK;
}
