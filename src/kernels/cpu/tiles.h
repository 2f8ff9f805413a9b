/* Running the tiles of a step on one thread of a CPU. */
#pragma once

#include "kernels/runtime/backend.h"

/* A step with the loops that this processor runs it by. */
struct cpu_step {
    const struct queue *queue;
    const struct step *step;
    tile_loop *rows, *folds;
};

struct cpu_step on_this_cpu(const struct queue *queue, const struct step *step);

/* Leaves their sums in the queue's partials. `worker` numbers the thread from 0. */
void run_tiles(const struct cpu_step *own, int first, int end, int worker);

/* Treats the tile sums as terms, until one is left. */
double fold_tiles(double *partials, int count, bool maximum);

/* wave.c. Runs the first few steps together, if that pays. Returns how many, which may be 0. */
int run_as_wave(struct queue *queue, const struct step *steps, int count);
