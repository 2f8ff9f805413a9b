/* x in the order of a file, a piece at a time, so that a writer never needs a copy of it all. */
#pragma once

#include "io/array.h"

struct pieces {
    struct task *task;
    const cgsolve_solution *solution;
    bool interleaved; /* row after row, rather than vector after vector */

    const double *values; /* of the piece at hand */
    int64_t first, length;
    struct array room;
};

struct pieces pieces_of_x(struct task *task, const cgsolve_solution *solution, bool interleaved);

/* Moves to the next piece, which holds whole rows if they are interleaved. Call it until it is
 * false: at the end, or once the task has failed. */
bool next_piece(struct pieces *x);
