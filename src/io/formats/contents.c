#include "io/formats/contents.h"

#include <stdlib.h>
#include <string.h>

static bool make_room(struct contents *contents)
{
    const int count = contents->count;
    if (count == MAX_LINKS)
        return REFUSE(contents->task, "it holds more than the limit of %d objects", MAX_LINKS);
    if (count & (count - 1)) /* the list doubles at each power of two */
        return true;
    void *grown = realloc((void *)contents->items, (2 * (size_t)count + 1) * sizeof(void *));
    if (grown)
        contents->items = (struct item **)grown;
    return grown || FAIL(contents->task, CGSOLVE_NO_MEMORY, "no memory to list its objects");
}

bool name_item(struct contents *contents, struct item *item, const char *name)
{
    char path[PATH_MAX] = "";
    append(path, sizeof path, "%s%s%s", contents->task->path, *name ? "/" : "", name);
    free(item->path);
    item->path = copy_text(contents->task, path);
    return item->path != NULL;
}

struct item *add_item(struct contents *contents, const char *name, struct object object)
{
    struct item *item = make_room(contents) ? allocate(contents->task, sizeof *item) : NULL;
    if (!item)
        return NULL;
    contents->items[contents->count++] = item;
    item->object = object;
    return name_item(contents, item, name) ? item : NULL;
}

bool refuse_unread(struct contents *contents, const char *cause)
{
    return add_item(contents, "", new_object(NOT_NUMBERS, "a file of another kind")) &&
           REFUSE(contents->task, "%s", cause);
}

void warn_of(struct contents *contents, int first, const char *warning)
{
    for (int k = first; k < contents->count; k++) {
        struct item *item = contents->items[k];
        cgsolve_error both = {""};
        append(both.message, sizeof both.message, "%s; %s", item->warning ? item->warning : "",
               warning);
        char *copy = copy_text(contents->task, item->warning ? both.message : warning);
        free(item->warning);
        item->warning = copy;
    }
}

bool defer_flaw(struct contents *contents, int first)
{
    struct task *task = contents->task;
    if (task->status == CGSOLVE_INVALID_FILE && first < contents->count &&
        contents->count < MAX_LINKS) {
        task->status = CGSOLVE_OK;
        for (int k = first; k < contents->count; k++) {
            struct item *item = contents->items[k];
            free_object(&item->object);
            item->flaw = item->flaw ? item->flaw : copy_text(task, task->error.message);
        }
    }
    return task->status == CGSOLVE_OK;
}

bool check_item(struct task *task, const struct item *item)
{
    if (!item->flaw)
        return true;
    task->status = CGSOLVE_INVALID_FILE;
    memcpy(task->error.message, item->flaw, strlen(item->flaw) + 1);
    return false;
}

bool take_item(struct task *task, struct item *item, struct object *object)
{
    if (!check_item(task, item))
        return false;
    if (item->is_taken)
        return REFUSE(task, "it is a part of the matrix");
    item->is_taken = true;
    *object = item->object;
    memset(item->object.arrays, 0, sizeof item->object.arrays);
    append(task->warning.message, sizeof task->warning.message, "%s",
           item->warning ? item->warning : "");
    return true;
}

void free_contents(struct contents *contents)
{
    for (int k = 0; k < contents->count; k++) {
        struct item *item = contents->items[k];
        free_object(&item->object);
        free(item->path);
        free(item->known_as);
        free(item->warning);
        free(item->flaw);
        free(item);
    }
    free((void *)contents->items);
}
