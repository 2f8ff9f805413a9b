/* A rank's window on rows that are cut among the ranks: its own, and the ghosts that it reads. A
 * window's vectors and matrices are ordinary smaller ones, whose ghosts are filled by moves.
 * NULL stands for the window of one process. */
#pragma once

#include "kernels/ranks/numbering.h"
#include "kernels/runtime/move.h"
#include "kernels/runtime/ranks.h"

struct window {
    int rows; /* at least 1, even if the rank owns none */
    int64_t whole;
    const int64_t *cuts;
    struct numbering on_host, on_device;
    const struct route *route; /* from the owners to all of the window */
    const struct share *share; /* if the cuts and the first own row are at whole tiles */
};

/* Rows of the whole system, in any order and with repeats. It starts as its arena and zeros. */
struct row_set {
    struct arena *memory;
    struct range {
        int64_t first, end;
    } * ranges;
    int64_t count, capacity;
    int64_t *recent; /* spares the sort most repeats */
};
void include_rows(struct row_set *set, int64_t first, int64_t end);
void include_row(struct row_set *set, int64_t row);
void include_window(struct row_set *set, const struct window *window);

/* These are collective, and use the set up. A window may hold more rows than were asked for. */
const struct window *make_window(struct arena *memory, const int64_t *cuts, struct row_set *ghosts);
const struct window *make_tiled_window(struct arena *memory, const int64_t *cuts,
                                       struct row_set *ghosts);

/* Whether this rank's window has them all. */
bool holds_all(const struct window *window, const struct row_set *set);

/* The route that fills the window from other cuts than its own. */
const struct route *route_into(struct arena *memory, const struct window *window,
                               const int64_t *cuts);

/* These fill an array's ghosts from their owners, and do nothing in one process. */
void add_halo(struct plan *plan, const struct window *window, void *array, size_t size);
void fill_halo(struct queue *queue, const struct window *window, void *array, size_t size);

/* A copy on the window of the rank's own elements. */
void *spread(struct arena *memory, const struct window *window, const void *own, size_t size);

static inline int first_own(const struct window *window)
{
    return window ? window->on_host.first : 0;
}

static inline int count_own(const struct window *window)
{
    return window->on_host.end - window->on_host.first;
}

static inline void *own_part(const struct window *window, const void *array, size_t size)
{
    return array ? (char *)array + first_own(window) * size : NULL;
}

static inline struct numbering numbering_of(const struct window *window)
{
    return window ? window->on_device : (struct numbering){0};
}

/* A step on all of a window's n rows, whose totals are those of the whole system. */
static inline struct shape on_window(const struct window *window, struct shape shape)
{
    shape.share = window ? window->share : NULL;
    return shape;
}
