/* Copies to and from a GPU. The driver moves ordinary host memory at a tenth of the bus's rate,
 * so all threads move a large array through pinned buffers. */
#include <string.h>

#include "kernels/cuda/gpu.h"

struct cudaPointerAttributes attributes_of(const void *memory)
{
    struct cudaPointerAttributes attributes;
    if (cudaPointerGetAttributes(&attributes, memory) == cudaSuccess)
        return attributes;
    cudaGetLastError();
    return (struct cudaPointerAttributes){.type = cudaMemoryTypeUnregistered};
}

static size_t at_most(size_t bytes, size_t most)
{
    return bytes < most ? bytes : most;
}

static void copy_on_host(const struct queue *queue, char *to, const char *from, size_t bytes)
{
    enum { PIECE = 256 << 10, COPIERS = 12 /* more threads only contend */ };
#pragma omp parallel for if (bytes > PIECE) num_threads(at_most(queue->device->threads, COPIERS))
    for (size_t at = 0; at < bytes; at += PIECE)
        memcpy(to + at, from + at, at_most(bytes - at, PIECE));
}

/* The buffer, and the event that says it is free or full, for the part that starts here. */
struct stage {
    char *buffer;
    cudaEvent_t done;
    size_t bytes;
};

static struct stage stage_of(const struct queue *queue, size_t at, size_t bytes)
{
    const struct gpu *gpu = queue->device->cuda;
    const size_t turn = at / STAGING_BYTES % 2;
    return (struct stage){gpu->staging + turn * STAGING_BYTES, gpu->staged[turn],
                          at_most(bytes - at, STAGING_BYTES)};
}

static void send(struct queue *queue, void *to, const void *from, struct stage stage)
{
    cudaStream_t stream = queue->device->stream;
    succeeded(queue, cudaMemcpyAsync(to, from, stage.bytes, cudaMemcpyDefault, stream));
    succeeded(queue, cudaEventRecord(stage.done, stream));
}

static void upload(struct queue *queue, char *to, const char *from, size_t bytes)
{
    for (size_t at = 0; at < bytes && queue_ok(queue); at += STAGING_BYTES) {
        const struct stage stage = stage_of(queue, at, bytes);
        succeeded(queue, cudaEventSynchronize(stage.done));
        copy_on_host(queue, stage.buffer, from + at, stage.bytes);
        send(queue, to + at, stage.buffer, stage);
    }
}

static void download(struct queue *queue, char *to, const char *from, size_t bytes)
{
    struct stage stage = stage_of(queue, 0, bytes);
    send(queue, stage.buffer, from, stage);
    for (size_t at = 0; at < bytes && queue_ok(queue); at += STAGING_BYTES) {
        const struct stage full = stage;
        if (at + STAGING_BYTES < bytes) {
            stage = stage_of(queue, at + STAGING_BYTES, bytes);
            send(queue, stage.buffer, from + at + STAGING_BYTES, stage);
        }
        if (succeeded(queue, cudaEventSynchronize(full.done)))
            copy_on_host(queue, to + at, full.buffer, full.bytes);
    }
}

void copy_with_gpu(struct queue *queue, void *to, const void *from, size_t bytes)
{
    const enum cudaMemoryType target = attributes_of(to).type, origin = attributes_of(from).type;
    const bool up = origin == cudaMemoryTypeUnregistered && target == cudaMemoryTypeDevice;
    const bool down = origin == cudaMemoryTypeDevice && target == cudaMemoryTypeUnregistered;
    if (down || (up && bytes >= STAGING_BYTES)) {
        pthread_mutex_lock(&queue->device->cuda->staging_lock);
        (up ? upload : download)(queue, to, from, bytes);
        pthread_mutex_unlock(&queue->device->cuda->staging_lock);
        return;
    }

    cudaStream_t stream = queue->device->stream;
    succeeded(queue, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
    /* The driver takes its own copy of ordinary host memory before it returns. */
    if (!up && (origin != cudaMemoryTypeDevice || target != cudaMemoryTypeDevice))
        succeeded(queue, cudaStreamSynchronize(stream));
}
