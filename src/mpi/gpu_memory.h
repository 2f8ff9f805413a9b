/* The reductions and exchanges of cgsolve_ranks, by NCCL on GPU memory. */
#pragma once

#include <mpi.h>
#include <stdbool.h>

#include "cgsolve.h"

struct gpu_links;

/* Collective. `gpu` is the current GPU's UUID, or NULL. Returns NULL on all ranks or on none. */
struct gpu_links *link_gpus(MPI_Comm comm, const char *gpu);

/* Collective. Destroy first every graph that has captured a call below. Accepts NULL. */
void unlink_gpus(struct gpu_links *links);

/* Both return whether the work is queued. A failure raises the alarm. */
bool reduce_by_nccl(struct gpu_links *links, int64_t *words, int64_t count, int reduction,
                    void *stream);
bool exchange_by_nccl(struct gpu_links *links, const cgsolve_message *messages, int count,
                      void *stream);

/* The `alarm` of cgsolve_ranks. */
bool links_are_broken(struct gpu_links *links, bool raise);
