#include "kernels/runtime/plan.h"

#include "kernels/runtime/backend.h"
#include "kernels/runtime/call.h"

void plan_add(struct plan *plan, struct step step)
{
    if (plan->count == plan->capacity) {
        plan->capacity = 4 * plan->capacity + 8;
        struct step *more = arena_host(plan->memory, plan->capacity, sizeof step);
        for (int k = 0; more && k < plan->count; k++)
            more[k] = plan->steps[k];
        plan->steps = more;
    }
    step.in = arena_host_copy(plan->memory, step.in, step.kernel ? step.kernel->input_bytes : 0);
    step.skip = plan->skip;
    plan->calls_back |= is_kernel(&step, CALL);
    plan->meets_ranks |= meets_ranks(&step);
    step.backwards = plan->count % 2;
    if (plan->steps && queue_ok(plan->memory->queue))
        plan->steps[plan->count++] = step;
}

void plan_then(struct plan *plan, struct scalar_update update)
{
    if (queue_ok(plan->memory->queue))
        plan->steps[plan->count - 1].then = update;
}

void plan_skip_last(struct plan *plan, const int *skip)
{
    if (queue_ok(plan->memory->queue))
        plan->steps[plan->count - 1].skip = skip;
}

void plan_prepare(struct plan *plan)
{
    struct queue *queue = plan->memory->queue;
    const bool may_be_queued = !plan->meets_ranks || queue->ranks->direct;
    if (plan->calls_back || !may_be_queued || !open_batch(queue))
        return;
    if (queue->device->backend->prepare)
        queue->device->backend->prepare(plan);
    close_batch(queue);
}

void plan_run(const struct plan *plan)
{
    struct queue *queue = plan->memory->queue;
    if (!queue_ok(queue) || (plan->meets_ranks && !open_batch(queue)))
        return;
    if (plan->prepared)
        queue->device->backend->run_prepared(plan);
    else
        for (int k = 0; k < plan->repeats; k++)
            queue_run_steps(queue, plan->steps, plan->count);
    if (plan->meets_ranks) {
        queue->ranks->in_flight |= plan->prepared != NULL;
        close_batch(queue);
    }
}
