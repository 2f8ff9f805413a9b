#include "verify/vendor.h"

#include "verify/check.h"

/* Without a workspace of its own, cuBLAS would put allocations into a captured graph. */
enum { WORKSPACE_BYTES = 32 << 20 };

static cublasHandle_t open_blas(const struct vendor *vendor, cublasPointerMode_t mode)
{
    cublasHandle_t blas;
    CUBLAS(cublasCreate(&blas));
    CUBLAS(cublasSetStream(blas, vendor->stream));
    CUBLAS(cublasSetWorkspace(blas, vendor->workspace, WORKSPACE_BYTES));
    CUBLAS(cublasSetPointerMode(blas, mode));
    return blas;
}

struct vendor vendor_open(cgsolve_device *device)
{
    cgsolve_device_info info = {.size = sizeof info};
    cgsolve_device_describe(device, &info);
    CUDA(cudaSetDevice((int)info.gpu));

    struct vendor vendor = {.device = device, .stream = info.stream};
    CUDA(cudaMalloc(&vendor.workspace, WORKSPACE_BYTES));
    vendor.host_blas = open_blas(&vendor, CUBLAS_POINTER_MODE_HOST);
    vendor.device_blas = open_blas(&vendor, CUBLAS_POINTER_MODE_DEVICE);
    CUSPARSE(cusparseCreate(&vendor.sparse));
    CUSPARSE(cusparseSetStream(vendor.sparse, vendor.stream));
    return vendor;
}

void vendor_close(struct vendor *vendor)
{
    CUDA(cudaStreamSynchronize(vendor->stream));
    CUSPARSE(cusparseDestroy(vendor->sparse));
    CUBLAS(cublasDestroy(vendor->device_blas));
    CUBLAS(cublasDestroy(vendor->host_blas));
    CUDA(cudaFree(vendor->workspace));
}

void vendor_axpy(const struct vendor *vendor, cgsolve_precision precision, int n, double alpha,
                 const void *x, void *y)
{
    if (precision == CGSOLVE_SINGLE)
        CUBLAS(cublasSaxpy(vendor->host_blas, n, &(float){(float)alpha}, x, 1, y, 1));
    else
        CUBLAS(cublasDaxpy(vendor->host_blas, n, &alpha, x, 1, y, 1));
}

void vendor_scale(const struct vendor *vendor, cgsolve_precision precision, int n, double alpha,
                  void *x)
{
    if (precision == CGSOLVE_SINGLE)
        CUBLAS(cublasSscal(vendor->host_blas, n, &(float){(float)alpha}, x, 1));
    else
        CUBLAS(cublasDscal(vendor->host_blas, n, &alpha, x, 1));
}

void vendor_dot(const struct vendor *vendor, cgsolve_precision precision, int n, const void *x,
                const void *y, void *result)
{
    if (precision == CGSOLVE_SINGLE)
        CUBLAS(cublasSdot(vendor->device_blas, n, x, 1, y, 1, result));
    else
        CUBLAS(cublasDdot(vendor->device_blas, n, x, 1, y, 1, result));
}

void vendor_asum(const struct vendor *vendor, cgsolve_precision precision, int n, const void *x,
                 void *result)
{
    if (precision == CGSOLVE_SINGLE)
        CUBLAS(cublasSasum(vendor->device_blas, n, x, 1, result));
    else
        CUBLAS(cublasDasum(vendor->device_blas, n, x, 1, result));
}

double vendor_host_dot(const struct vendor *vendor, cgsolve_precision precision, int n,
                       const void *x, const void *y)
{
    if (precision == CGSOLVE_SINGLE) {
        float result;
        CUBLAS(cublasSdot(vendor->host_blas, n, x, 1, y, 1, &result));
        return result;
    }
    double result;
    CUBLAS(cublasDdot(vendor->host_blas, n, x, 1, y, 1, &result));
    return result;
}
