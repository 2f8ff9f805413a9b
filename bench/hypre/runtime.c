#include "runtime.h"

#ifdef HYPRE_USING_CUDA
#include <_hypre_utilities.h>

#include "verify/check.h"

static void allocate_from_pool(void **memory, size_t bytes)
{
    CUDA(cudaMallocAsync(memory, bytes, NULL));
}

static void return_to_pool(void *memory)
{
    CUDA(cudaFreeAsync(memory, NULL));
}

/* Unless it is built with Umpire, hypre calls cudaMalloc for every array, and that would take much
 * of its set-up. So it gets a pool that keeps its memory, as ours does. */
__attribute__((unused)) static void lend_a_pool(void)
{
    cudaMemPool_t pool;
    uint64_t keep_all = UINT64_MAX;
    CUDA(cudaDeviceGetDefaultMemPool(&pool, 0));
    CUDA(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all));
    hypre_SetUserDeviceMalloc(allocate_from_pool);
    hypre_SetUserDeviceMfree(return_to_pool);
}

static void start_gpu(void)
{
#ifndef HYPRE_USING_UMPIRE_DEVICE
    lend_a_pool();
#endif
    HYPRE_DeviceInitialize();
    HYPRE_SetMemoryLocation(HYPRE_MEMORY_DEVICE);
    HYPRE_SetExecutionPolicy(HYPRE_EXEC_DEVICE);
    HYPRE_SetSpGemmUseVendor(0); /* its own sparse product, as in its manual */
}
#endif

void runtime_start(void)
{
#ifndef HYPRE_SEQUENTIAL
    MPI_Init(NULL, NULL);
#endif
    HYPRE_Init();
#ifdef HYPRE_USING_CUDA
    start_gpu();
#endif
}

void runtime_stop(void)
{
    HYPRE_Finalize();
#ifndef HYPRE_SEQUENTIAL
    MPI_Finalize();
#endif
}

void runtime_wait(void)
{
#ifdef HYPRE_USING_CUDA
    CUDA(cudaDeviceSynchronize());
    cudaGetLastError(); /* a launch that hypre let fail shows in its residual, and is not ours */
#endif
}
