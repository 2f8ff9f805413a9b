/* Running steps on a GPU: one by one, as a graph, or as one resident kernel. */
#include <stdlib.h>

#include "kernels/cuda/gpu.h"

/* A graph is at least this many steps, so that the host's look between two costs little. */
enum { GRAPH_STEPS = 64 };

struct prepared {
    cudaGraphExec_t graph; /* or NULL for a resident kernel */
    void *memory;          /* the graph's steps, or the resident kernel's mailbox */
};

static struct launch launch_on(const struct queue *queue, cudaStream_t stream)
{
    return (struct launch){queue->device->cuda->card, stream, queue->partials,
                           queue->partials_pitch};
}

static void launch_step(struct queue *queue, const struct launch *launch, struct step step)
{
    if (fits_windows(&launch->card, &step) && chooses(queue->device, USE_WINDOWS, true)) {
        if (!succeeded(queue, launch_windows(launch, &step)) || step.kernel == SPMV)
            return;
        step.kernel = DOT;
        step.in.vectors = (struct vectors){.x = step.in.product.x, .y = step.out[0]};
    }
    if (succeeded(queue, (step.single ? launch_rows_single : launch_rows_double)(launch, &step)))
        succeeded(queue, launch_finish(launch, &step));
}

void run_on_gpu(struct queue *queue, const struct step *step)
{
    const struct launch launch = launch_on(queue, queue->device->stream);
    launch_step(queue, &launch, *step);
}

static void launch_steps(struct queue *queue, const struct launch *launch, const struct loop *loop,
                         const struct step *on_gpu)
{
    for (int k = 0; k < loop->count && ok(queue);) {
        int chain = 0;
        while (k + chain < loop->count && chain < LONGEST_CHAIN &&
               fits_chain(&loop->steps[k + chain]))
            chain++;
        if (chain > 0)
            succeeded(queue, launch_chain(launch, on_gpu + k, chain));
        else
            launch_step(queue, launch, loop->steps[k]);
        k += chain > 0 ? chain : 1;
    }
}

/* The capture has a stream of its own, as the device's may be the default one, or in use. */
static void make_graph(struct queue *queue, const struct loop *loop, struct prepared *prepared)
{
    cudaStream_t stream = NULL;
    cudaGraph_t graph = NULL;
    if (!succeeded(queue, cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)))
        return;
    if (succeeded(queue, cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed))) {
        const struct launch launch = launch_on(queue, stream);
        for (int k = 0; k < loop->repeats; k++)
            launch_steps(queue, &launch, loop, prepared->memory);
        if (succeeded(queue, cudaStreamEndCapture(stream, &graph)) && ok(queue))
            succeeded(queue, cudaGraphInstantiateWithFlags(&prepared->graph, graph, 0));
    }
    if (graph)
        cudaGraphDestroy(graph);
    cudaStreamDestroy(stream);
}

static cudaError_t launch_resident(const struct queue *queue, const struct loop *loop, int repeats)
{
    const struct launch launch = launch_on(queue, queue->device->stream);
    const struct prepared *prepared = loop->prepared;
    return (loop->steps->single ? launch_resident_single : launch_resident_double)(
        &launch, loop->steps, repeats, prepared->memory);
}

/* A card that is shared may refuse to run all the blocks at once, and only a launch will tell.
 * The solver is stopped while it is set up, so this one does nothing. */
static bool can_reside(struct queue *queue, const struct loop *loop)
{
    if (!fits_resident(&queue->device->cuda->card, loop->steps, loop->count) ||
        !chooses(queue->device, USE_RESIDENCE, true))
        return false;
    zero_bytes(queue, ((struct prepared *)loop->prepared)->memory, MAILBOX_BYTES);
    if (launch_resident(queue, loop, 0) == cudaSuccess)
        return true;
    cudaGetLastError();
    return false;
}

void prepare_on_gpu(struct queue *queue, struct loop *loop)
{
    const size_t step_bytes = loop->count * sizeof *loop->steps;
    struct prepared *prepared = loop->prepared = calloc(1, sizeof *prepared);
    if (prepared)
        prepared->memory = queue->device->backend->allocate(
            queue, step_bytes > MAILBOX_BYTES ? step_bytes : MAILBOX_BYTES);
    if (!prepared || !prepared->memory) {
        fail(queue, CGSOLVE_NO_MEMORY, "no room for the iteration's plan");
        return;
    }
    if (can_reside(queue, loop))
        return;

    while (loop->repeats > 1 && loop->repeats / 2 * loop->count >= GRAPH_STEPS)
        loop->repeats /= 2;
    if (!chooses(queue->device, USE_GRAPHS, true)) {
        discard_on_gpu(queue, loop);
        return;
    }
    copy_bytes(queue, prepared->memory, loop->steps, step_bytes);
    make_graph(queue, loop, prepared);
}

void run_prepared_on_gpu(struct queue *queue, const struct loop *loop)
{
    const struct prepared *prepared = loop->prepared;
    succeeded(queue, prepared->graph ? cudaGraphLaunch(prepared->graph, queue->device->stream)
                                     : launch_resident(queue, loop, loop->repeats));
}

void discard_on_gpu(struct queue *queue, struct loop *loop)
{
    struct prepared *prepared = loop->prepared;
    if (prepared->graph)
        cudaGraphExecDestroy(prepared->graph);
    if (prepared->memory)
        queue->device->backend->release(queue, prepared->memory);
    free(prepared);
    loop->prepared = NULL;
}
