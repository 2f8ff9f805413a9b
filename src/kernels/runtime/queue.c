#include "kernels/runtime/queue.h"

#include <stdarg.h>
#include <stdio.h>

#include "kernels/runtime/backend.h"
#include "kernels/runtime/call.h"
#include "kernels/runtime/move.h"
#include "kernels/runtime/share.h"

fenv_t enter_default_arithmetic(void)
{
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    return callers;
}

void queue_enter(struct queue *queue)
{
    queue->callers_environment = enter_default_arithmetic();
    queue->device->backend->enter(queue);
}

void queue_step_out(struct queue *queue)
{
    queue->device->backend->leave(queue);
    fesetenv(&queue->callers_environment);
}

cgsolve_status queue_leave(struct queue *queue, cgsolve_error *error)
{
    if (queue->ranks)
        ranks_conclude(queue);
    queue_step_out(queue);
    const cgsolve_status status = queue->status;
    if (status != CGSOLVE_OK && error)
        *error = queue->error;
    queue->status = CGSOLVE_OK;
    return status;
}

cgsolve_status queue_leave_in_flight(struct queue *queue, cgsolve_error *error)
{
    queue->device->backend->hand_on(queue);
    return queue_leave(queue, error);
}

bool queue_fail(struct queue *queue, cgsolve_status status, const char *format, ...)
{
    if (!queue_ok(queue))
        return false;
    queue->status = status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(queue->error.message, sizeof queue->error.message, format, arguments);
    va_end(arguments);
    return false;
}

void queue_forgive_at(struct queue *queue, cgsolve_status status, int place)
{
    if (queue->ranks ? ranks_forgive(queue, status, place) : queue->status == status)
        queue->status = CGSOLVE_OK;
}

/* Each total has its tile sums, and behind them the sums of those, level after level. */
static int room_for(int tiles)
{
    return tiles + tiles_of(tiles) + 4;
}

void queue_reserve_totals(struct queue *queue, int rows)
{
    const int tiles = tiles_of(rows > SOME_ROWS ? rows : SOME_ROWS);
    const int pitch = room_for(tiles + tiles / 4 + 1);
    if (!queue_ok(queue) || pitch <= queue->partials_pitch)
        return;
    const size_t bytes = sizeof(double) * MOST_TOTALS * (size_t)(1 + pitch);
    double *totals = queue->device->backend->allocate(queue, bytes);
    if (!totals) {
        queue_fail(queue, CGSOLVE_NO_MEMORY, "%s has no room for %zu bytes", queue->device->name,
                   bytes);
        return;
    }
    queue_release_totals(queue);
    queue_zero(queue, totals, bytes);
    queue->totals = totals;
    queue->partials = totals + MOST_TOTALS;
    queue->partials_pitch = pitch;
}

void queue_release_totals(struct queue *queue)
{
    if (queue->totals)
        queue->device->backend->release(queue, queue->totals);
    queue->totals = queue->partials = NULL;
    queue->partials_pitch = 0;
}

void queue_borrow_sums(struct queue *queue)
{
    cgsolve_device *device = queue->device;
    const int pitch = room_for(tiles_of(CGSOLVE_MAX_ROWS));
    const size_t bytes = sizeof(double) * (MOST_TOTALS + (size_t)pitch);
    if (queue_ok(queue) && !device->sums)
        device->sums = device->backend->allocate_for_good(queue, bytes);
    if (!device->sums) {
        queue_fail(queue, CGSOLVE_NO_MEMORY, "%s has no room for %zu bytes", device->name, bytes);
        return;
    }
    queue->totals = device->sums;
    queue->partials = device->sums + MOST_TOTALS;
    queue->partials_pitch = pitch;
}

/* A mistake in a plan must not pass for a result. */
static bool is_sound(struct queue *queue, const struct step *step)
{
    const char *flaw = !step->kernel                      ? "a kernel in a type that it lacks"
                       : step->shape.form == NO_SUCH_FORM ? "a form that its kernel lacks"
                       : step->then.by && !count_totals(step->kernel->traits)
                           ? "a scalar update, but no totals"
                       : count_totals(step->kernel->traits) &&
                               room_for(tiles_of(step->shape.rows)) > queue->partials_pitch
                           ? "no room for its totals"
                           : NULL;
    return !flaw || queue_fail(queue, CGSOLVE_DEVICE_FAILED, "internal error: the step %s has %s",
                               step->kernel ? step->kernel->name : "at hand", flaw);
}

/* Every step's tile sums become totals here, whichever kernel left them. */
static void finish_sums(struct queue *queue, const struct step *step)
{
    const int tiles = tiles_of(rows_to_run(&step->shape)), traits = step->kernel->traits;
    const struct tile_sums sums = {queue->partials, queue->partials_pitch, tiles,     traits,
                                   step->skip,      step->totals,          step->then};
    if (count_totals(traits) == 0 || !queue_ok(queue))
        return;
    if (step->shape.share)
        finish_across_ranks(queue, step->shape.share, &sums);
    else
        queue->device->backend->finish(queue, &sums);
}

bool meets_ranks(const struct step *step)
{
    return is_kernel(step, MOVE) || is_kernel(step, REDUCE) ||
           (step->shape.share && step->kernel && count_totals(step->kernel->traits) > 0);
}

/* Returns how many have run. */
static int run_next(struct queue *queue, const struct step *steps, int count)
{
    if (is_kernel(steps, CALL))
        return run_call(queue, steps);
    if (is_kernel(steps, MOVE))
        return run_move(queue, steps);
    if (is_kernel(steps, REDUCE))
        return run_reduction(queue, steps);
    return rows_to_run(&steps->shape) > 0 ? queue->device->backend->run(queue, steps, count) : 1;
}

void queue_run_steps(struct queue *queue, const struct step *steps, int count)
{
    bool meets = false;
    for (int k = 0; k < count; k++) { /* all of them first, as a back end may run several at once */
        if (!queue_ok(queue) || !is_sound(queue, &steps[k]))
            return;
        meets |= meets_ranks(&steps[k]);
    }
    if (meets && !open_batch(queue))
        return;
    for (int k = 0; k < count && queue_ok(queue);) {
        k += run_next(queue, steps + k, count - k);
        finish_sums(queue, &steps[k - 1]);
    }
    if (meets)
        close_batch(queue);
}

void queue_run(struct queue *queue, struct step step)
{
    queue_run_steps(queue, &step, 1);
}

struct totals queue_measure(struct queue *queue, struct step step)
{
    struct totals totals = {{0}};
    step.totals = queue->totals;
    queue_run_steps(queue, &step, 1);
    queue_copy(queue, &totals, queue->totals, sizeof totals);
    return totals;
}

void queue_copy(struct queue *queue, void *to, const void *from, size_t bytes)
{
    if (queue->ranks && bytes > 0)
        ranks_await(queue);
    if (queue_ok(queue) && bytes > 0)
        queue->device->backend->copy(queue, to, from, bytes);
}

void queue_zero(struct queue *queue, void *memory, size_t bytes)
{
    if (queue_ok(queue))
        queue->device->backend->zero(queue, memory, bytes);
}

bool queue_on_device(struct queue *queue, const void *memory)
{
    return queue_ok(queue) && queue->device->backend->on_device(queue, memory);
}

void queue_wait(struct queue *queue)
{
    if (queue->ranks)
        ranks_await(queue);
    if (queue_ok(queue))
        queue->device->backend->wait(queue);
}
