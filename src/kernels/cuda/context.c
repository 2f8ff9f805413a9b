/* Entering and leaving a GPU from any thread of the caller's.
 *
 * Going back with cudaSetDevice would make a context on a GPU that the caller may never have used.
 * So ours is pushed on the thread's stack of contexts and popped again, by the driver's own calls.
 */
#include <dlfcn.h>

#include "kernels/cuda/gpu.h"

/* The runtime has loaded the driver. Its errors have the runtime's numbers. */
cudaError_t find_context(struct context *context, int gpu)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    if (!driver)
        return cudaErrorInsufficientDriver;
    cudaError_t (*find)(int *device, int ordinal) = NULL;
    cudaError_t (*retain)(void **handle, int device) = NULL;
    *(void **)&find = dlsym(driver, "cuDeviceGet");
    *(void **)&retain = dlsym(driver, "cuDevicePrimaryCtxRetain");
    *(void **)&context->push = dlsym(driver, "cuCtxPushCurrent_v2");
    *(void **)&context->pop = dlsym(driver, "cuCtxPopCurrent_v2");
    dlclose(driver);

    /* It is the one that the runtime uses, and like the runtime we never release it. */
    int device = 0;
    const cudaError_t status = find(&device, gpu);
    return status == cudaSuccess ? retain(&context->handle, device) : status;
}

static bool is_capturing(struct queue *queue, cudaStream_t stream)
{
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    succeeded(queue, cudaStreamIsCapturing(stream, &status));
    return status != cudaStreamCaptureStatusNone;
}

/* `second` waits for what `first` has so far. If they are the same, that only leaves a mark. */
static void order(struct queue *queue, cudaStream_t first, cudaStream_t second)
{
    cudaEvent_t event = NULL;
    if (!succeeded(queue, cudaEventCreateWithFlags(&event, cudaEventDisableTiming)))
        return;
    if (succeeded(queue, cudaEventRecord(event, first)) && second != first)
        succeeded(queue, cudaStreamWaitEvent(second, event, 0));
    cudaEventDestroy(event);
}

/* CUDA orders a stream of ours with the legacy default stream, and we with the per-thread one. If
 * that is being captured, ours joins the capture. If ours alone is, it may wait for no other. */
static bool follows_default_stream(struct queue *queue)
{
    return queue->device->cuda->owns_stream && (!is_capturing(queue, queue->device->stream) ||
                                                is_capturing(queue, cudaStreamPerThread));
}

void enter_gpu(struct queue *queue)
{
    const struct context *context = &queue->device->cuda->context;
    if (succeeded(queue, context->push(context->handle)) && follows_default_stream(queue))
        order(queue, cudaStreamPerThread, queue->device->stream);
}

/* Not while any stream that it is ordered with is being captured. */
static bool may_use_legacy_stream(void)
{
    enum cudaStreamCaptureStatus status;
    if (cudaStreamIsCapturing(cudaStreamLegacy, &status) == cudaSuccess)
        return true;
    cudaGetLastError();
    return false;
}

/* Driver 580 can deadlock when a thread ends while its default stream waits for ours. A mark in the
 * legacy stream, which lies between the two, orders them without that. */
void hand_on_to_default_stream(struct queue *queue)
{
    if (!follows_default_stream(queue))
        return;
    if (may_use_legacy_stream())
        order(queue, cudaStreamLegacy, cudaStreamLegacy);
    else
        order(queue, queue->device->stream, cudaStreamPerThread);
}

void leave_gpu(struct queue *queue)
{
    void *ours = NULL;
    queue->device->cuda->context.pop(&ours);
}
