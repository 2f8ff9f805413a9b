/* What the files of the CUDA back end's C half share. */
#pragma once

#include <pthread.h>

#include "kernels/cuda/rewrite.h"
#include "kernels/runtime/backend.h"

/* The GPU's primary context, and the driver's calls on a thread's stack of contexts. */
struct context {
    void *handle;
    cudaError_t (*push)(void *handle), (*pop)(void **handle);
};

struct gpu {
    struct context context;
    struct gpu_properties properties;
    cudaMemPool_t pool; /* NULL on a GPU that has none */
    bool owns_stream;

    /* Two pinned buffers, through which ordinary host memory is copied by turns. */
    pthread_mutex_t staging_lock;
    char *staging;
    size_t staging_bytes; /* of each */
    cudaEvent_t staged[2];
    int turn;
};

/* Records a failure in the queue. */
static inline bool succeeded(struct queue *queue, cudaError_t status)
{
    if (status == cudaSuccess)
        return true;
    cudaGetLastError(); /* or the caller's next check would find it */
    return queue_fail(
        queue, status == cudaErrorMemoryAllocation ? CGSOLVE_NO_MEMORY : CGSOLVE_DEVICE_FAILED,
        "%s failed: %s", queue->device->name, cudaGetErrorString(status));
}

/* context.c */
cudaError_t find_context(struct context *context, int gpu);
void enter_gpu(struct queue *queue);
void leave_gpu(struct queue *queue);
void hand_on_to_default_stream(struct queue *queue);

/* copy.c */
struct cudaPointerAttributes attributes_of(const void *memory);
void copy_with_gpu(struct queue *queue, void *to, const void *from, size_t bytes);

/* rewrites.c. What a rewrite may need: nothing, a prepared plan, or all of a plan's repeats. */
enum scope { ANY_STEPS, PREPARED_STEPS, WHOLE_PLAN };
struct rewritten find_rewrite(const struct queue *queue, const struct step *steps, int count,
                              enum scope scope);
void rewrite_plan(struct plan *plan, enum scope scope);

/* run.c */
int run_on_gpu(struct queue *queue, const struct step *steps, int count);
void finish_on_gpu(struct queue *queue, const struct tile_sums *sums);
void prepare_on_gpu(struct plan *plan);
void run_prepared_on_gpu(const struct plan *plan);
