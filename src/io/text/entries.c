#include "io/text/entries.h"

struct object new_entry_list(const char *layout)
{
    struct object object = new_object(COO, layout);
    object.arrays[ROWS].element = object.arrays[COLUMNS].element = INT32;
    return object;
}

/* Once a million have come, the declared count is believed, so that too many are refused soon. */
static bool make_room(struct task *task, struct object *object, int64_t k, int64_t most)
{
    enum { BELIEVED_FROM = 1 << 20 };
    const bool has_indices = object->storage != DENSE;
    const int64_t wanted = k + k / 2 + 4096;
    const int64_t length = most != UNKNOWN && (most < wanted || k > BELIEVED_FROM) ? most : wanted;
    return fits_in_memory(task, product(length - k, has_indices ? 16 : 8)) &&
           (!has_indices || (grow_array(task, &object->arrays[ROWS], length) &&
                             grow_array(task, &object->arrays[COLUMNS], length))) &&
           grow_array(task, &object->arrays[VALUES], length);
}

bool store_entry(struct task *task, struct object *object, int64_t k, int64_t most,
                 struct cell entry)
{
    if (k == object->arrays[VALUES].length && !make_room(task, object, k, most))
        return false;
    set_value(&object->arrays[VALUES], k, entry.value);
    if (object->storage != DENSE) {
        ((int32_t *)object->arrays[ROWS].data)[k] = (int32_t)entry.row;
        ((int32_t *)object->arrays[COLUMNS].data)[k] = (int32_t)entry.column;
    }
    return true;
}

void end_entries(struct object *object)
{
    for (int part = 0; part < PARTS; part++)
        if (object->arrays[part].data)
            object->arrays[part].length = object->entries;
}
