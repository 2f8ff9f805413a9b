#include "verify/cg.h"

#include <math.h>

#include "verify/check.h"
#include "verify/scalars.h"

struct vendor_cg vendor_cg_create(const struct vendor *vendor, const cgsolve_matrix *csr,
                                  enum vendor_format format, cgsolve_precision precision)
{
    struct vendor_cg cg = {.n = (int)csr->n};
    cg.x = device_array(vendor->device, cg.n, real_size(precision));
    cg.r = device_array(vendor->device, cg.n, real_size(precision));
    cg.p = device_array(vendor->device, cg.n, real_size(precision));
    cg.q = device_array(vendor->device, cg.n, real_size(precision));
    cg.scalars = device_array(vendor->device, 1, sizeof *cg.scalars);
    cg.product = vendor_product_create(vendor, csr, format, precision, cg.p, cg.q);
    return cg;
}

void vendor_cg_destroy(struct vendor_cg *cg)
{
    vendor_product_destroy(&cg->product);
    void *arrays[] = {cg->x, cg->r, cg->p, cg->q, cg->scalars};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
        cgsolve_device_free(cg->product.vendor->device, arrays[k]);
}

void vendor_cg_start(struct vendor_cg *cg, const void *b)
{
    const struct vendor *vendor = cg->product.vendor;
    const size_t bytes = cg->n * real_size(cg->product.precision);
    CUDA(cudaMemsetAsync(cg->x, 0, bytes, vendor->stream));
    CUDA(cudaMemcpyAsync(cg->r, b, bytes, cudaMemcpyDeviceToDevice, vendor->stream));
    CUDA(cudaMemcpyAsync(cg->p, b, bytes, cudaMemcpyDeviceToDevice, vendor->stream));
    cg->rr = vendor_host_dot(vendor, cg->product.precision, cg->n, cg->r, cg->r);
    const struct cg_scalars scalars = {.one = 1, .rr = cg->rr};
    REQUIRE(cgsolve_device_copy(vendor->device, cg->scalars, &scalars, sizeof scalars, &error));
}

int64_t vendor_cg_iterate(struct vendor_cg *cg, double tolerance, int64_t limit)
{
    const struct vendor *vendor = cg->product.vendor;
    const cgsolve_precision precision = cg->product.precision;
    const int n = cg->n;
    int64_t count = 0;
    for (; count < limit && sqrt(cg->rr) > tolerance; count++) {
        vendor_multiply(&cg->product);
        const double alpha = cg->rr / vendor_host_dot(vendor, precision, n, cg->p, cg->q);
        vendor_axpy(vendor, precision, n, alpha, cg->p, cg->x);
        vendor_axpy(vendor, precision, n, -alpha, cg->q, cg->r);
        const double rr = vendor_host_dot(vendor, precision, n, cg->r, cg->r);
        vendor_scale(vendor, precision, n, rr / cg->rr, cg->p);
        vendor_axpy(vendor, precision, n, 1, cg->r, cg->p);
        cg->rr = rr;
    }
    return count;
}

/* geam works in square tiles, and is three times faster on a vector folded into a matrix. */
static int folded_rows(int n)
{
    for (int rows = 64; rows <= n / 32; rows++)
        if (n % rows == 0)
            return rows;
    return n;
}

static void queue_iteration(const struct vendor_cg *cg)
{
    const struct vendor *vendor = cg->product.vendor;
    cublasHandle_t blas = vendor->device_blas;
    struct cg_scalars *scalars = cg->scalars;
    const int n = cg->n;
    vendor_multiply(&cg->product);
    CUBLAS(cublasDdot(blas, n, cg->p, 1, cg->q, 1, &scalars->pq));
    CUDA(launch_alpha(scalars, vendor->stream));
    CUBLAS(cublasDaxpy(blas, n, &scalars->alpha, cg->p, 1, cg->x, 1));
    CUBLAS(cublasDaxpy(blas, n, &scalars->minus_alpha, cg->q, 1, cg->r, 1));
    CUBLAS(cublasDdot(blas, n, cg->r, 1, cg->r, 1, &scalars->next_rr));
    CUDA(launch_beta(scalars, vendor->stream));
    /* p = r + beta p in one pass, where scal and axpy take two. */
    const int rows = folded_rows(n);
    CUBLAS(cublasDgeam(blas, CUBLAS_OP_N, CUBLAS_OP_N, rows, n / rows, &scalars->one, cg->r, rows,
                       &scalars->beta, cg->p, rows, cg->p, rows));
}

cudaGraphExec_t vendor_cg_capture(struct vendor_cg *cg, const double *b, int64_t iterations)
{
    /* The libraries load their kernels at the first call, which is better not captured. */
    vendor_cg_start(cg, b);
    queue_iteration(cg);

    cudaStream_t stream = cg->product.vendor->stream;
    cudaGraph_t graph;
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    for (int64_t k = 0; k < iterations; k++)
        queue_iteration(cg);
    CUDA(cudaStreamEndCapture(stream, &graph));

    cudaGraphExec_t executable;
    CUDA(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    CUDA(cudaGraphDestroy(graph));
    return executable;
}
