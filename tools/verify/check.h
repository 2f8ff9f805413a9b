/* Calls to NVIDIA's libraries, which quit with the call and its place if they fail. */
#pragma once

#include <cuda_runtime_api.h>

#include "generate/require.h"

#define CUDA(call) CHECK_STATUS(cudaError_t, cudaGetErrorString, call)
#define CUBLAS(call) CHECK_STATUS(cublasStatus_t, cublasGetStatusString, call)
#define CUSPARSE(call) CHECK_STATUS(cusparseStatus_t, cusparseGetErrorString, call)

/* Success is 0 in all three. */
#define CHECK_STATUS(type, explain, call)                                                    \
    do {                                                                                     \
        const type failure = (call);                                                         \
        if (failure)                                                                         \
            quit(EXIT_SYSTEM, "%s:%d: %s: %s", __FILE__, __LINE__, #call, explain(failure)); \
    } while (0)
