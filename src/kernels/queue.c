#include "kernels/queue.h"

#include <stdarg.h>
#include <stdio.h>

#include "kernels/backend.h"

static const struct backend *backend_of(const struct queue *queue)
{
    return queue->device->backend;
}

void enter(struct queue *queue)
{
    /* The caller may have set flush-to-zero, or another rounding. */
    fegetenv(&queue->callers_environment);
    fesetenv(FE_DFL_ENV);
    backend_of(queue)->enter(queue);
}

cgsolve_status leave(struct queue *queue, cgsolve_error *error)
{
    backend_of(queue)->leave(queue);
    fesetenv(&queue->callers_environment);
    const cgsolve_status status = queue->status;
    if (status != CGSOLVE_OK && error)
        *error = queue->error;
    queue->status = CGSOLVE_OK;
    return status;
}

bool fail(struct queue *queue, cgsolve_status status, const char *format, ...)
{
    if (!ok(queue))
        return false;
    queue->status = status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(queue->error.message, sizeof queue->error.message, format, arguments);
    va_end(arguments);
    return false;
}

void reserve_totals(struct queue *queue, int rows)
{
    /* Each total has its tile sums, and behind them the sums of those, level after level. */
    const int pitch = tiles_of(rows) + tiles_of(tiles_of(rows)) + 4;
    if (!ok(queue) || pitch <= queue->partials_pitch)
        return;
    release_totals(queue);
    const size_t bytes = sizeof(double) * MOST_TOTALS * (size_t)(1 + pitch);
    queue->totals = backend_of(queue)->allocate(queue, bytes);
    if (!queue->totals) {
        fail(queue, CGSOLVE_NO_MEMORY, "%s has no room for %zu bytes", queue->device->name, bytes);
        return;
    }
    zero_bytes(queue, queue->totals, bytes);
    queue->partials = queue->totals + MOST_TOTALS;
    queue->partials_pitch = pitch;
}

void release_totals(struct queue *queue)
{
    if (queue->totals)
        backend_of(queue)->release(queue, queue->totals);
    queue->totals = queue->partials = NULL;
    queue->partials_pitch = 0;
}

void run_steps(struct queue *queue, const struct step *steps, int count)
{
    for (int k = 0; k < count && ok(queue); k++)
        backend_of(queue)->run(queue, &steps[k]);
}

void run_step(struct queue *queue, struct step step)
{
    run_steps(queue, &step, 1);
}

void prepare_loop(struct queue *queue, struct loop *loop)
{
    if (ok(queue) && backend_of(queue)->prepare)
        backend_of(queue)->prepare(queue, loop);
}

void discard_loop(struct queue *queue, struct loop *loop)
{
    if (loop->prepared)
        backend_of(queue)->discard(queue, loop);
}

void run_loop(struct queue *queue, const struct loop *loop)
{
    if (loop->prepared && ok(queue))
        backend_of(queue)->run_prepared(queue, loop);
    for (int k = 0; !loop->prepared && k < loop->repeats; k++)
        run_steps(queue, loop->steps, loop->count);
}

struct totals measure(struct queue *queue, struct step step)
{
    struct totals totals = {{0}};
    step.totals = queue->totals;
    run_steps(queue, &step, 1);
    copy_bytes(queue, &totals, queue->totals, sizeof totals);
    return totals;
}

void copy_bytes(struct queue *queue, void *to, const void *from, size_t bytes)
{
    if (ok(queue) && bytes > 0)
        backend_of(queue)->copy(queue, to, from, bytes);
}

void zero_bytes(struct queue *queue, void *memory, size_t bytes)
{
    if (ok(queue))
        backend_of(queue)->zero(queue, memory, bytes);
}

bool on_device(struct queue *queue, const void *memory)
{
    return ok(queue) && backend_of(queue)->on_device(queue, memory);
}

bool on_host(struct queue *queue, const void *memory)
{
    return ok(queue) && backend_of(queue)->on_host(queue, memory);
}

void wait_for(struct queue *queue)
{
    if (ok(queue))
        backend_of(queue)->wait(queue);
}
