/* The CUDA back end: opening a GPU, and its memory. */
#include <stdio.h>
#include <stdlib.h>

#include "kernels/cuda/gpu.h"

static void free_resources(cgsolve_device *device)
{
    struct gpu *gpu = device->cuda;
    if (device->stream)
        cudaStreamSynchronize(device->stream);
    if (gpu->owns_stream)
        cudaStreamDestroy(device->stream);
    if (gpu->pool)
        cudaMemPoolDestroy(gpu->pool);
    for (int k = 0; k < 2; k++)
        if (gpu->staged[k])
            cudaEventDestroy(gpu->staged[k]);
    if (gpu->staging)
        cudaFreeHost(gpu->staging);
    if (device->sums)
        cudaFree(device->sums);
}

static void close_gpu(cgsolve_device *device)
{
    struct gpu *gpu = device->cuda;
    void *ours = NULL;
    if (gpu->context.handle && gpu->context.push(gpu->context.handle) == cudaSuccess) {
        free_resources(device);
        gpu->context.pop(&ours);
    }
    pthread_mutex_destroy(&gpu->staging_lock);
    free(gpu);
    device->cuda = NULL;
}

static void wait(struct queue *queue)
{
    succeeded(queue, cudaStreamSynchronize(queue->device->stream));
}

static bool is_idle(struct queue *queue)
{
    const cudaError_t status = cudaStreamQuery(queue->device->stream);
    if (status != cudaErrorNotReady)
        succeeded(queue, status);
    return status != cudaErrorNotReady;
}

static void *allocate(struct queue *queue, size_t bytes)
{
    cudaMemPool_t pool = queue->device->cuda->pool;
    void *memory = NULL;
    const cudaError_t status =
        pool ? cudaMallocFromPoolAsync(&memory, bytes, pool, queue->device->stream)
             : cudaMalloc(&memory, bytes);
    if (status == cudaErrorMemoryAllocation) {
        cudaGetLastError();
        return NULL;
    }
    return succeeded(queue, status) ? memory : NULL;
}

/* A capture forbids cudaMalloc only because the graph will not repeat it, which is what we want. */
static void *allocate_for_good(UNUSED struct queue *queue, size_t bytes)
{
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    void *memory = NULL;
    cudaThreadExchangeStreamCaptureMode(&mode);
    if (cudaMalloc(&memory, bytes) != cudaSuccess)
        cudaGetLastError();
    cudaThreadExchangeStreamCaptureMode(&mode);
    return memory;
}

static void release(struct queue *queue, void *memory)
{
    const bool pooled = queue->device->cuda->pool;
    if (!pooled)
        wait(queue); /* cudaFree need not wait for the work that uses the memory */
    succeeded(queue, pooled ? cudaFreeAsync(memory, queue->device->stream) : cudaFree(memory));
}

static void trim(struct queue *queue)
{
    wait(queue);
    if (queue->device->cuda->pool)
        succeeded(queue, cudaMemPoolTrimTo(queue->device->cuda->pool, 0));
}

static void zero(struct queue *queue, void *memory, size_t bytes)
{
    succeeded(queue, cudaMemsetAsync(memory, 0, bytes, queue->device->stream));
}

static bool on_gpu(struct queue *queue, const void *memory)
{
    const struct cudaPointerAttributes is = attributes_of(memory);
    return is.type == cudaMemoryTypeManaged ||
           (is.type == cudaMemoryTypeDevice && is.device == queue->device->gpu);
}

static bool on_cpu(UNUSED struct queue *queue, const void *memory)
{
    return attributes_of(memory).type == cudaMemoryTypeUnregistered;
}

static const struct backend cuda = {
    .enter = enter_gpu,
    .leave = leave_gpu,
    .hand_on = hand_on_to_default_stream,
    .close = close_gpu,
    .allocate = allocate,
    .allocate_for_good = allocate_for_good,
    .release = release,
    .trim = trim,
    .zero = zero,
    .copy = copy_with_gpu,
    .on_device = on_gpu,
    .on_host = on_cpu,
    .wait = wait,
    .is_idle = is_idle,
    .run = run_on_gpu,
    .finish = finish_on_gpu,
    .prepare = prepare_on_gpu,
    .run_prepared = run_prepared_on_gpu,
};

static bool usable(cgsolve_device *device, cudaError_t status)
{
    if (status == cudaSuccess)
        return true;
    cudaGetLastError();
    int driver = 0;
    cudaDriverGetVersion(&driver);
    return queue_fail(&device->queue, CGSOLVE_NO_DEVICE, "no usable GPU: %s",
                      driver == 0 ? "no NVIDIA driver is installed" : cudaGetErrorString(status));
}

static bool describe(cgsolve_device *device)
{
    struct cudaDeviceProp properties;
    if (!usable(device, cudaGetDeviceProperties(&properties, device->gpu)))
        return false;
    device->cuda->properties = (struct gpu_properties){
        .multiprocessors = properties.multiProcessorCount,
        .threads = properties.multiProcessorCount * properties.maxThreadsPerMultiProcessor,
        .shared_bytes = (int)properties.sharedMemPerBlockOptin,
        .cooperative = properties.cooperativeLaunch,
    };
    device->memory_bytes = (int64_t)properties.totalGlobalMem;
    device->tuning = (struct tuning){
        .table_bytes = properties.l2CacheSize,
        .pairs_bytes = properties.l2CacheSize,
        .few_nonzeros = properties.l2CacheSize / 32, /* which leaves the cache room for all */
        /* Bandwidth goes roughly with the multiprocessors: this is some 40 ms of it. */
        .batch_bytes = (int64_t)properties.multiProcessorCount << 30,
        .arrays_at_once = INT32_MAX,
        .workers = 8,
        /* Shared steps are launched one by one, which a smaller matrix would not hide. */
        .sharing_nonzeros = properties.l2CacheSize / 4,
        .gathered_points = 1 << 18};
    for (size_t k = 0; k < sizeof properties.uuid.bytes; k++)
        snprintf(device->uuid + 2 * k, 3, "%02x", (unsigned char)properties.uuid.bytes[k]);
    snprintf(device->hardware, sizeof device->hardware, "%s", properties.name);
    return usable(device, probe_kernels(&device->cuda->properties));
}

/* Some GPUs have no memory pools, as the fractions of a virtual one. */
static bool make_pool(cgsolve_device *device)
{
    int supported = 0;
    if (!usable(device,
                cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, device->gpu)))
        return false;
    const struct cudaMemPoolProps properties = {
        .allocType = cudaMemAllocationTypePinned,
        .location = {cudaMemLocationTypeDevice, device->gpu}};
    cudaMemPool_t *pool = &device->cuda->pool;
    uint64_t keep_all = UINT64_MAX;
    return !supported || (usable(device, cudaMemPoolCreate(pool, &properties)) &&
                          usable(device, cudaMemPoolSetAttribute(
                                             *pool, cudaMemPoolAttrReleaseThreshold, &keep_all)));
}

static bool make_resources(cgsolve_device *device)
{
    struct gpu *gpu = device->cuda;
    if (!device->stream) {
        cudaStream_t stream = NULL;
        gpu->owns_stream = usable(device, cudaStreamCreate(&stream));
        device->stream = stream;
    }
    return device->stream && make_pool(device) &&
           usable(device, cudaEventCreateWithFlags(&gpu->staged[0], cudaEventDisableTiming)) &&
           usable(device, cudaEventCreateWithFlags(&gpu->staged[1], cudaEventDisableTiming));
}

void open_cuda(cgsolve_device *device, int gpu)
{
    int count = 0, callers = 0;
    if (!usable(device, cudaGetDeviceCount(&count)) || !usable(device, cudaGetDevice(&callers)))
        return;
    if (gpu >= count) {
        queue_fail(&device->queue, CGSOLVE_NO_DEVICE,
                   "there is no cuda:%d; the last GPU is cuda:%d", gpu, count - 1);
        return;
    }
    device->cuda = calloc(1, sizeof *device->cuda);
    if (!device->cuda) {
        queue_fail(&device->queue, CGSOLVE_NO_MEMORY, "out of host memory");
        return;
    }
    pthread_mutex_init(&device->cuda->staging_lock, NULL);
    device->backend = &cuda;
    device->gpu = gpu >= 0        ? gpu
                  : device->ranks ? (int)(device->ranks->transport.rank_on_host % count)
                                  : callers;
    snprintf(device->name, sizeof device->name, "cuda:%d", device->gpu);

    struct context *context = &device->cuda->context;
    void *ours = NULL;
    if (usable(device, find_context(context, device->gpu)) &&
        usable(device, context->push(context->handle))) {
        if (describe(device))
            make_resources(device);
        context->pop(&ours);
    }
    if (!queue_ok(&device->queue))
        close_gpu(device);
}
