/* Arrays of numbers, on the heap or mapped from a file. All zeros is an empty array. */
#pragma once

#include "io/task.h"

enum element { FLOAT64, FLOAT32, INT64, INT32, BYTES };

struct array {
    void *data; /* read-only if mapped */
    int64_t length;
    enum element element;
    void *mapping;
    size_t mapped_bytes;
};

int64_t memory_at_hand(void);
bool fits_in_memory(struct task *task, int64_t bytes);

/* These hold the size against the memory at hand first. A new array is zeroed; growth is not. */
bool make_array(struct task *task, struct array *array, enum element element, int64_t length);
bool grow_array(struct task *task, struct array *array, int64_t length);

/* False, with nothing changed, if that part of the file cannot be mapped. */
bool map_array(struct array *array, enum element element, int64_t length, int file, int64_t offset);

void free_array(struct array *array);

/* Frees the array, and puts another in its place. */
void replace_array(struct array *array, struct array replacement);

/* `to` becomes a new array that holds `from`, which has `rows` rows, column by column. */
bool transpose(struct task *task, const struct array *from, int64_t rows, struct array *to);

/* a b for sizes, or INT64_MAX if it is more. */
int64_t product(int64_t a, int64_t b);

/* Whether the number can be an index or a size. */
bool is_whole(double number);

static inline size_t element_bytes(enum element element)
{
    return element == FLOAT64 || element == INT64 ? 8 : element == BYTES ? 1 : 4;
}

static inline double value_at(const struct array *array, int64_t k)
{
    return array->element == FLOAT64 ? ((double *)array->data)[k] : ((float *)array->data)[k];
}

static inline int64_t index_at(const struct array *array, int64_t k)
{
    return array->element == INT64 ? ((int64_t *)array->data)[k] : ((int32_t *)array->data)[k];
}

static inline void set_index(struct array *array, int64_t k, int64_t index)
{
    if (array->element == INT64)
        ((int64_t *)array->data)[k] = index;
    else
        ((int32_t *)array->data)[k] = (int32_t)index;
}

static inline void set_value(struct array *array, int64_t k, double value)
{
    if (array->element == FLOAT64)
        ((double *)array->data)[k] = value;
    else
        ((float *)array->data)[k] = (float)value;
}
