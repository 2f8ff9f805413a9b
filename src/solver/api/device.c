/* The public device handle. */
#include <ctype.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels/runtime/backend.h"
#include "solver/api/arguments.h"

enum { MOST_THREADS = 4096, CURRENT_GPU = -1, NOT_A_GPU = -2 };

cgsolve_status refuse(cgsolve_error *error, cgsolve_status status, const char *message)
{
    if (error)
        snprintf(error->message, sizeof error->message, "%s", message);
    return status;
}

int cgsolve_has_cuda(void)
{
    return CGSOLVE_HAS_CUDA;
}

#if !CGSOLVE_HAS_CUDA
void open_cuda(cgsolve_device *device, UNUSED int gpu)
{
    queue_fail(&device->queue, CGSOLVE_NO_DEVICE, "no usable GPU: this build has no CUDA back end");
}
#endif

static int gpu_named(const char *name)
{
    if (strcmp(name, "cuda") == 0)
        return CURRENT_GPU;
    if (strncmp(name, "cuda:", 5) != 0 || !isdigit((unsigned char)name[5]))
        return NOT_A_GPU;
    char *end = NULL;
    const long gpu = strtol(name + 5, &end, 10);
    return *end == '\0' && gpu <= INT32_MAX ? (int)gpu : NOT_A_GPU;
}

static void open_named(cgsolve_device *device, const char *name)
{
    struct queue *queue = &device->queue;
    if (strcmp(name, "auto") == 0) {
        open_cuda(device, CURRENT_GPU);
        if (queue_ok(queue))
            return;
        device->why = queue->error;
        queue->status = CGSOLVE_OK;
        open_cpu(device);
    } else if (strcmp(name, "cpu") == 0) {
        open_cpu(device);
    } else if (gpu_named(name) != NOT_A_GPU) {
        open_cuda(device, gpu_named(name));
    } else {
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT,
                   "there is no device \"%s\": the names are auto, cpu, cuda and cuda:N", name);
    }
}

static void take_ranks(struct queue *queue, const cgsolve_ranks *given, struct ranks *ranks)
{
    const cgsolve_ranks *own = &ranks->transport;
    if (!given || !TAKE_STRUCT(queue, cgsolve_ranks, close, &ranks->transport, given))
        return;
    if (own->rank < 0 || own->rank >= own->count || own->rank_on_host < 0)
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT,
                   "there is no rank %d among %d, or %lld on a host", own->rank, own->count,
                   (long long)own->rank_on_host);
    else if (!own->reduce || !own->exchange || (own->connect && !own->alarm))
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT, "the ranks' reduce, exchange or alarm is NULL");
    else if (own->count > 1)
        queue->ranks = ranks;
}

/* All ranks must cut their work alike, whatever their devices. */
static void connect_ranks(cgsolve_device *device)
{
    struct queue *queue = &device->queue;
    struct ranks *ranks = device->ranks;
    const cgsolve_ranks *transport = &ranks->transport;
    const bool on_gpu = device->gpu >= 0;
    queue_enter(queue);
    if (ranks_agree(queue) && transport->connect)
        ranks->direct = transport->connect(transport->context, on_gpu ? device->uuid : NULL);
    ranks->staged = ranks_maximum(queue, on_gpu && !ranks->direct);
    device->tuning.gathered_points = ranks_minimum(queue, device->tuning.gathered_points);
    queue_step_out(queue);
}

/* Its calls that are not collective use the device's own queue. */
static cgsolve_status open_device(cgsolve_device *device, const char *name,
                                  const cgsolve_device_options *options, cgsolve_error *error)
{
    struct queue *queue = &device->queue;
    if (options->threads < 0 || options->threads > MOST_THREADS)
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT, "threads is %lld, and may be at most %d",
                   (long long)options->threads, MOST_THREADS);
    device->threads = options->threads > 0 ? (int)options->threads : omp_get_max_threads();
    device->stream = options->stream;
    if (queue_ok(queue))
        open_named(device, name ? name : "auto");
    const bool is_open = queue_ok(queue);
    if (is_open && device->ranks)
        connect_ranks(device);
    if (device->ranks)
        ranks_conclude(queue);
    queue->ranks = NULL;
    if (queue_ok(queue))
        return CGSOLVE_OK;
    if (is_open)
        device->backend->close(device);
    return refuse(error, queue->status, queue->error.message);
}

static void close_transport(const cgsolve_ranks *transport)
{
    if (transport->close)
        transport->close(transport->context);
}

/* Without the memory for a device, a rank must still tell the others. */
cgsolve_status cgsolve_device_open(const char *name, const cgsolve_device_options *options,
                                   cgsolve_device **device, cgsolve_error *error)
{
    cgsolve_device doomed = {0}, *allocated = device ? calloc(1, sizeof *allocated) : NULL;
    cgsolve_device *made = allocated ? allocated : &doomed;
    struct queue *queue = &made->queue;
    queue->device = made;

    cgsolve_device_options own = {0};
    TAKE_STRUCT(queue, cgsolve_device_options, stream, &own, options);
    take_ranks(queue, own.ranks, &made->all_ranks);
    made->ranks = queue->ranks;
    if (!allocated)
        queue_fail(queue, device ? CGSOLVE_NO_MEMORY : CGSOLVE_INVALID_ARGUMENT,
                   device ? "out of host memory" : "device is NULL");
    const cgsolve_status status = open_device(made, name, &own, error);
    if (status != CGSOLVE_OK) {
        close_transport(&made->all_ranks.transport);
        free(allocated);
    }
    if (device)
        *device = status == CGSOLVE_OK ? allocated : NULL;
    return status;
}

void cgsolve_device_close(cgsolve_device *device)
{
    if (!device)
        return;
    queue_enter(&device->queue);
    queue_release_totals(&device->queue);
    if (device->ranks)
        queue_wait(&device->queue);
    close_transport(&device->all_ranks.transport);
    queue_leave(&device->queue, NULL);
    device->backend->close(device);
    free(device);
}

void cgsolve_device_describe(const cgsolve_device *device, cgsolve_device_info *info)
{
    const cgsolve_device_info own = {.name = device->name,
                                     .hardware = device->hardware,
                                     .why = device->why.message,
                                     .stream = device->stream,
                                     .gpu = device->gpu,
                                     .rank = device->all_ranks.transport.rank,
                                     .ranks = device->ranks ? device->ranks->transport.count : 1,
                                     .gpu_to_gpu = device->all_ranks.direct};
    write_sized_struct(info, &own, sizeof own);
}

/* The calls on memory each have a queue of their own, so that any thread may make them. */

cgsolve_status cgsolve_device_allocate(cgsolve_device *device, size_t bytes, void **memory,
                                       cgsolve_error *error)
{
    if (!device || !memory)
        return refuse(error, CGSOLVE_INVALID_ARGUMENT, "device or memory is NULL");
    struct queue queue = {.device = device};
    queue_enter(&queue);
    const bool may_fit = bytes <= (size_t)device->memory_bytes;
    *memory = may_fit ? device->backend->allocate(&queue, bytes > 0 ? bytes : 1) : NULL;
    if (!*memory)
        queue_fail(&queue, CGSOLVE_NO_MEMORY, "%s has no room for %zu bytes", device->name, bytes);
    queue_wait(&queue); /* so that any stream may use it */
    return queue_leave(&queue, error);
}

void cgsolve_device_free(cgsolve_device *device, void *memory)
{
    if (!device || !memory)
        return;
    struct queue queue = {.device = device};
    queue_enter(&queue);
    device->backend->release(&queue, memory);
    queue_leave(&queue, NULL);
}

cgsolve_status cgsolve_device_copy(cgsolve_device *device, void *to, const void *from, size_t bytes,
                                   cgsolve_error *error)
{
    if (!device || (bytes > 0 && (!to || !from)))
        return refuse(error, CGSOLVE_INVALID_ARGUMENT, "device, to or from is NULL");
    struct queue queue = {.device = device};
    queue_enter(&queue);
    queue_copy(&queue, to, from, bytes);
    queue_wait(&queue);
    return queue_leave(&queue, error);
}
