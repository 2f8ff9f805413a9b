/* What the files of the CUDA back end's C half share. */
#ifndef KERNELS_CUDA_GPU_H
#define KERNELS_CUDA_GPU_H

#include <pthread.h>

#include "kernels/backend.h"
#include "kernels/cuda/launch.h"

struct gpu {
    struct card card;
    cudaMemPool_t pool;
    bool owns_stream;

    /* Two pinned buffers, through which large copies go by turns. */
    pthread_mutex_t staging_lock;
    char *staging;
    cudaEvent_t staged[2];
};

enum { STAGING_BYTES = 8 << 20 };

/* Records a failure in the queue. */
bool succeeded(struct queue *queue, cudaError_t status);

enum cudaMemoryType memory_type(const void *memory, int *gpu);
void copy_with_gpu(struct queue *queue, void *to, const void *from, size_t bytes);

void run_on_gpu(struct queue *queue, const struct step *step);
void prepare_on_gpu(struct queue *queue, struct loop *loop);
void run_prepared_on_gpu(struct queue *queue, const struct loop *loop);
void discard_on_gpu(struct queue *queue, struct loop *loop);

#endif
