/* Running steps on a GPU: one by one, as a graph, or as one kernel that stands for a whole plan. */
#include "kernels/cuda/gpu.h"

/* A graph is at least this many steps, so that the host's poll between two costs little. */
enum { GRAPH_STEPS = 64 };

static struct launch launch_on(const struct queue *queue)
{
    const cgsolve_device *device = queue->device;
    return (struct launch){device->cuda->properties,
                           queue->capture ? queue->capture : device->stream, queue->partials,
                           queue->partials_pitch};
}

static cudaError_t launch_rewritten(struct queue *queue, const struct rewritten *rewritten)
{
    const struct launch launch = launch_on(queue);
    if (rewritten->repeats > 0)
        device_count_use(queue->device, rewritten->variant);
    return rewritten->by->launch(&launch, rewritten);
}

int run_on_gpu(struct queue *queue, const struct step *steps, int count)
{
    const struct rewritten rewritten =
        steps->rewritten ? *steps->rewritten : find_rewrite(queue, steps, count, ANY_STEPS);
    if (rewritten.by) {
        succeeded(queue, launch_rewritten(queue, &rewritten));
        return rewritten.count;
    }
    struct launch launch = launch_on(queue);
    const bool fills_gpu = tiles_of(steps->shape.rows) * THREADS >= launch.gpu.threads;
    launch.tiled = may_be_tiled(steps->kernel->traits, steps->shape.form) &&
                   device_chooses(queue->device, USE_TILES, fills_gpu);
    succeeded(queue, steps->kernel->on_gpu(&launch, steps));
    return 1;
}

void finish_on_gpu(struct queue *queue, const struct tile_sums *sums)
{
    const struct launch launch = launch_on(queue);
    succeeded(queue, (sums->then.by ? sums->then.by->on_gpu : launch_fold)(&launch, sums));
}

/* The capture has a stream of its own, as the device's may be the default one, or in use. */
static void make_graph(const struct plan *plan, cudaGraphExec_t *executable)
{
    struct queue *queue = plan->memory->queue;
    cudaStream_t stream = NULL;
    cudaGraph_t graph = NULL;
    if (!succeeded(queue, cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)))
        return;
    if (succeeded(queue, cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed))) {
        queue->capture = stream;
        plan_run(plan);
        queue->capture = NULL;
        if (succeeded(queue, cudaStreamEndCapture(stream, &graph)) && queue_ok(queue))
            succeeded(queue, cudaGraphInstantiateWithFlags(executable, graph, 0));
    }
    if (graph)
        cudaGraphDestroy(graph);
    cudaStreamDestroy(stream);
}

static cudaError_t launch_whole(const struct plan *plan, int repeats)
{
    struct rewritten whole = *plan->steps->rewritten;
    whole.repeats = repeats;
    return launch_rewritten(plan->memory->queue, &whole);
}

/* A GPU that is shared may refuse to run all the blocks at once, and only a launch will tell. */
static bool runs_as_one_kernel(struct plan *plan)
{
    if (plan->meets_ranks)
        return false;
    rewrite_plan(plan, WHOLE_PLAN);
    if (!queue_ok(plan->memory->queue) || !plan->steps->rewritten->by)
        return false;
    if (launch_whole(plan, 0) == cudaSuccess)
        return true;
    cudaGetLastError();
    return false;
}

static void destroy_graph(void *handle)
{
    if (*(cudaGraphExec_t *)handle)
        cudaGraphExecDestroy(*(cudaGraphExec_t *)handle);
}

/* A prepared plan points to its graph, which is NULL if it runs as one kernel. Ranks must all
 * repeat it equally often, however many steps each has. */
void prepare_on_gpu(struct plan *plan)
{
    struct queue *queue = plan->memory->queue;
    cudaGraphExec_t *graph = arena_handle(plan->memory, sizeof(cudaGraphExec_t), destroy_graph);
    if (!runs_as_one_kernel(plan)) {
        rewrite_plan(plan, PREPARED_STEPS);
        while (!queue->ranks && plan->repeats > 1 && plan->repeats / 2 * plan->count >= GRAPH_STEPS)
            plan->repeats /= 2;
        if (!queue_ok(queue) || !device_chooses(queue->device, USE_GRAPHS, true))
            return;
        make_graph(plan, graph);
    }
    plan->prepared = graph;
}

void run_prepared_on_gpu(const struct plan *plan)
{
    struct queue *queue = plan->memory->queue;
    cudaGraphExec_t graph = *(cudaGraphExec_t *)plan->prepared;
    succeeded(queue, graph ? cudaGraphLaunch(graph, queue->device->stream)
                           : launch_whole(plan, plan->repeats));
}
