/* From the rows that each rank brings to the window that it solves on, and back. Inside, each cut
 * moves to the nearest whole tile, as a tile's sum cannot be made in two parts. */
#pragma once

#include "solver/matrix/descriptor.h"
#include "solver/ranks/window.h"

struct partition {
    struct arena memory;
    int64_t given_rows; /* the caller's own */
    const int64_t *given_cuts, *cuts;
    const struct window *window;
    const struct route *inward, *outward; /* to all of the window, and from its own rows */
};

/* So many rows on either side of the own ones are whole too, as a node's rows may straddle a cut.
 * The other ghosts have at least their diagonal entries, and those in the columns of whole rows. */
enum { FRINGE = 8 };

/* Turns the descriptor of a rank's own rows into that of its window, with its arrays in `staging`.
 * If the partition has a window already, and that will do on all ranks, it stays. */
void take_window(struct arena *staging, struct descriptor *d, struct partition *partition);

/* The caller's vector may be in any memory. */
void take_vector_in(struct queue *queue, const struct partition *partition, const double *callers,
                    double *on_window);
void give_vector_out(struct queue *queue, const struct partition *partition,
                     const double *on_window, double *callers);

/* The parts of take_window. The first is for diagonals that are alike on all ranks, and near. */
bool take_diagonals_in(struct arena *staging, struct descriptor *d, struct partition *partition);
void take_entries_in(struct arena *staging, struct descriptor *d, struct partition *partition);

/* Returns the window, or NULL after a failure. */
const struct window *settle_window(struct partition *partition, struct row_set *ghosts);

/* A rank's own rows with their fringe. */
struct range whole_rows(const struct partition *partition, int rank);

/* Memory that the host fills, and that on the CPU then needs no copy. */
void *room_to_fill(struct arena *memory, int64_t count, size_t size);
