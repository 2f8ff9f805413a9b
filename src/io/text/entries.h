/* The arrays of a text grow with the entries that really come, whatever size it declares. */
#pragma once

#include "io/object.h"

/* An empty list of coordinates. */
struct object new_entry_list(const char *layout);

/* Stores entry k, of which there will be at most `most`, or UNKNOWN. A dense object takes only the
 * value. */
bool store_entry(struct task *task, struct object *object, int64_t k, int64_t most,
                 struct cell entry);

/* Once there are no more, makes the arrays end at object->entries. */
void end_entries(struct object *object);
