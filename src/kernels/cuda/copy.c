/* Copies to and from a GPU. The driver moves ordinary host memory at a tenth of the bus's rate,
 * so all threads move a large array through pinned buffers. */
#include <string.h>

#include "kernels/cuda/gpu.h"
#include "kernels/runtime/threads.h"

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
    const int wanted = bytes > PIECE ? (int)at_most(queue->device->threads, COPIERS) : 1;
#pragma omp parallel for if (wanted > 1) num_threads(threads_that_start(wanted))
    for (size_t at = 0; at < bytes; at += PIECE)
        memcpy(to + at, from + at, at_most(bytes - at, PIECE));
}

/* Pinning takes milliseconds, so the buffers grow only as the copies do. */
static bool grow_staging(struct queue *queue, size_t bytes)
{
    enum { LEAST = 64 << 10, MOST = 8 << 20 };
    struct gpu *gpu = queue->device->cuda;
    size_t wanted = LEAST;
    while (wanted < at_most(bytes, MOST))
        wanted *= 2;
    if (wanted <= gpu->staging_bytes)
        return true;

    void *grown = NULL;
    for (int k = 0; k < 2; k++)
        succeeded(queue, cudaEventSynchronize(gpu->staged[k]));
    if (!succeeded(queue, cudaMallocHost(&grown, 2 * wanted)))
        return false;
    if (gpu->staging)
        cudaFreeHost(gpu->staging);
    gpu->staging = grown;
    gpu->staging_bytes = wanted;
    return true;
}

/* A buffer, and the event that says it is free or full. */
struct stage {
    char *buffer;
    cudaEvent_t done;
    size_t bytes;
};

/* Waits for the buffer's last copy, which may be on another thread's default stream. */
static struct stage next_stage(struct queue *queue, size_t bytes_left)
{
    struct gpu *gpu = queue->device->cuda;
    gpu->turn = !gpu->turn;
    succeeded(queue, cudaEventSynchronize(gpu->staged[gpu->turn]));
    return (struct stage){gpu->staging + gpu->turn * gpu->staging_bytes, gpu->staged[gpu->turn],
                          at_most(bytes_left, gpu->staging_bytes)};
}

static void send(struct queue *queue, void *to, const void *from, struct stage stage)
{
    cudaStream_t stream = queue->device->stream;
    succeeded(queue, cudaMemcpyAsync(to, from, stage.bytes, cudaMemcpyDefault, stream));
    succeeded(queue, cudaEventRecord(stage.done, stream));
}

static void upload(struct queue *queue, char *to, const char *from, size_t bytes)
{
    for (size_t at = 0; at < bytes && queue_ok(queue);) {
        const struct stage stage = next_stage(queue, bytes - at);
        copy_on_host(queue, stage.buffer, from + at, stage.bytes);
        send(queue, to + at, stage.buffer, stage);
        at += stage.bytes;
    }
}

static void download(struct queue *queue, char *to, const char *from, size_t bytes)
{
    struct stage stage = next_stage(queue, bytes);
    send(queue, stage.buffer, from, stage);
    for (size_t at = 0; at < bytes && queue_ok(queue);) {
        const struct stage full = stage;
        const size_t next = at + full.bytes;
        if (next < bytes) {
            stage = next_stage(queue, bytes - next);
            send(queue, stage.buffer, from + next, stage);
        }
        if (succeeded(queue, cudaEventSynchronize(full.done)))
            copy_on_host(queue, to + at, full.buffer, full.bytes);
        at = next;
    }
}

/* The driver need not have finished with host memory when an asynchronous copy returns. So that
 * memory either goes through our buffers, or is waited for. */
void copy_with_gpu(struct queue *queue, void *to, const void *from, size_t bytes)
{
    const enum cudaMemoryType target = attributes_of(to).type, origin = attributes_of(from).type;
    const bool up = origin == cudaMemoryTypeUnregistered && target == cudaMemoryTypeDevice;
    const bool down = origin == cudaMemoryTypeDevice && target == cudaMemoryTypeUnregistered;
    if (up || down) {
        pthread_mutex_lock(&queue->device->cuda->staging_lock);
        if (grow_staging(queue, bytes))
            (up ? upload : download)(queue, to, from, bytes);
        pthread_mutex_unlock(&queue->device->cuda->staging_lock);
        return;
    }

    cudaStream_t stream = queue->device->stream;
    succeeded(queue, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
    if (origin != cudaMemoryTypeDevice || target != cudaMemoryTypeDevice)
        succeeded(queue, cudaStreamSynchronize(stream));
}
