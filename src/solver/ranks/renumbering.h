/* Arrays of row numbers, and rows of a sparse matrix, between the whole system and a window. */
#pragma once

#include "solver/ranks/window.h"

/* In device memory: `count` groups of `together` numbers, each `apart` after the one before. A
 * negative one stands for no row. */
struct row_numbers {
    int *of;
    int64_t count;
    int together, apart;
};

static inline struct row_numbers plain_numbers(int *numbers, int64_t count)
{
    return (struct row_numbers){numbers, count, 1, 1};
}

/* Takes in those of the whole system's numbers that are not the rank's own. */
void include_numbers(struct row_set *set, const int64_t *cuts, struct row_numbers numbers);

void to_window(struct queue *queue, const struct window *window, struct row_numbers numbers);
void from_window(struct queue *queue, const struct window *window, struct row_numbers numbers);

/* How to get the entries of all of a window's rows, of which each rank has its own. */
struct row_fetch {
    int64_t *starts, count; /* of the rows on the window */
    int64_t first_held;     /* the place of the first own entry where it is held */
    const struct route *route;
};

/* `starts` begins at the first own row. */
struct row_fetch plan_fetch(struct arena *memory, const struct window *window,
                            const int64_t *starts);

/* For any array with an element of this size for each entry. */
void fetch_entries(struct queue *queue, const struct row_fetch *fetch, const void *held, void *to,
                   size_t size);
