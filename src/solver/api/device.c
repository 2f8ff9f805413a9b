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

cgsolve_status cgsolve_device_open(const char *name, const cgsolve_device_options *options,
                                   cgsolve_device **device, cgsolve_error *error)
{
    if (!device)
        return refuse(error, CGSOLVE_INVALID_ARGUMENT, "device is NULL");
    cgsolve_device *made = *device = calloc(1, sizeof *made);
    if (!made)
        return refuse(error, CGSOLVE_NO_MEMORY, "out of host memory");
    struct queue *queue = &made->queue;
    queue->device = made;

    cgsolve_device_options own = {0};
    TAKE_STRUCT(queue, cgsolve_device_options, stream, &own, options);
    if (own.threads < 0 || own.threads > MOST_THREADS)
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT, "threads is %lld, and may be at most %d",
                   (long long)own.threads, MOST_THREADS);
    made->threads = own.threads > 0 ? (int)own.threads : omp_get_max_threads();
    made->stream = own.stream;
    if (queue_ok(queue))
        open_named(made, name ? name : "auto");
    if (queue_ok(queue))
        return CGSOLVE_OK;

    const cgsolve_status status = refuse(error, queue->status, queue->error.message);
    free(made);
    *device = NULL;
    return status;
}

void cgsolve_device_close(cgsolve_device *device)
{
    if (!device)
        return;
    queue_enter(&device->queue);
    queue_release_totals(&device->queue);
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
                                     .gpu = device->gpu};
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
