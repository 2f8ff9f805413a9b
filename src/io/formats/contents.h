/* All that a file holds, for the formats other than HDF5, which are read whole. */
#pragma once

#include "io/object.h"

struct item {
    char *path;     /* "" if the file is this one object */
    char *known_as; /* the name that it has in the search, if that does not end its path */
    struct object object;
    char text[16]; /* if it is a word, such as the `format` in a .npz */
    bool is_taken;
    char *warning;
    char *flaw; /* the message that refuses it, should it be chosen */
};

struct contents {
    struct task *task; /* its path is that of the archive's member in hand, or "" */
    int64_t n;         /* the length of the vectors that are wanted, or 0 */
    struct item **items;
    int count;
};

/* A new item, at task->path followed by `name` if that is not "". NULL if the task has failed. */
struct item *add_item(struct contents *contents, const char *name, struct object object);

/* Refuses the file or member in hand unread, and lists it, lest another be taken in its place. */
bool refuse_unread(struct contents *contents, const char *cause);

/* Puts an item that was added without a name under this one. */
bool name_item(struct contents *contents, struct item *item, const char *name);

/* Notes something doubtful about the items from `first` on. */
void warn_of(struct contents *contents, int first, const char *warning);

/* If the file was refused for what was read since item `first`, that becomes the flaw of those
 * items, and the task goes on. False if it has failed in another way. */
bool defer_flaw(struct contents *contents, int first);

/* Fails the task with the item's flaw, if it has one. */
bool check_item(struct task *task, const struct item *item);

/* Moves the object out of an item, and gives the task its warning. */
bool take_item(struct task *task, struct item *item, struct object *object);

void free_contents(struct contents *contents);
