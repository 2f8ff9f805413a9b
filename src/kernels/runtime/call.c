#include "kernels/runtime/call.h"

#include "kernels/runtime/backend.h"

static const int forms[] = {ANY, NO_SUCH_FORM};
const struct kernel CALL_F64 = {"CALL", sizeof(struct call), .forms = forms};

struct call prepare_call(struct arena *memory, const cgsolve_callback *callback, const char *name,
                         int n)
{
    const bool copies = !device_memory_is(memory->queue->device, callback->memory);
    return (struct call){*callback, name,
                         copies ? arena_host_room(memory, n, 2 * sizeof(double)) : NULL};
}

int run_call(struct queue *queue, const struct step *step)
{
    const struct call *call = step->in;
    const int n = step->shape.rows;
    int skipped = 0;
    if (step->skip)
        queue_copy(queue, &skipped, step->skip, sizeof skipped);
    if (!skipped && call->on_host)
        queue_copy(queue, call->on_host, call->in, n * sizeof *call->in);
    if (skipped || !ranks_agree(queue)) /* the callback may well be collective */
        return 1;

    const double *in = call->on_host ? call->on_host : call->in;
    double *out = call->on_host ? call->on_host + n : call->out;
    queue_step_out(queue);
    const int code = call->callback.apply(call->callback.context, in, out, queue->device->stream);
    queue_enter(queue);
    if (code != 0)
        queue_fail(queue, CGSOLVE_CALLBACK_FAILED, "the caller's %s failed: it returned %d",
                   call->name, code);
    if (call->on_host)
        queue_copy(queue, call->out, out, n * sizeof *out);
    ranks_agree(queue);
    return 1;
}
