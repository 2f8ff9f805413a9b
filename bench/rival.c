#include "rival.h"

#include <math.h>
#include <stdlib.h>

#include "generate/matrices.h"
#include "report.h"
#include "verify/cg.h"
#include "verify/check.h"

static const char *const format_names[] = {
    [VENDOR_CSR] = "CSR", [VENDOR_SLICED_ELL] = "sliced ELL"};

struct vendor *rival_open(cgsolve_device *device)
{
    struct vendor *vendor = host_array(1, sizeof *vendor);
    *vendor = vendor_open(device);
    return vendor;
}

void rival_close(struct vendor *vendor)
{
    if (vendor)
        vendor_close(vendor);
    free(vendor);
}

/* The iterations in one launch of the graph: as many as leave at least two launches. */
static int64_t batch_of(const struct iteration *ours)
{
    return ours->count % 2 ? 1 : ours->count / 2;
}

/* Runs the graph, or the textbook form if there is none. */
static double time_batches(const struct bench *bench, const struct system *system,
                           struct vendor_cg *cg, cudaGraphExec_t graph, int64_t batch,
                           int64_t count)
{
    struct timer timer = timer_on(bench->stream, bench->repeats);
    while (timer_wants_more(&timer)) {
        vendor_cg_start(cg, system->b);
        timer_start(&timer);
        for (int64_t done = 0; done < count; done += batch)
            if (graph)
                CUDA(cudaGraphLaunch(graph, bench->stream));
            else
                vendor_cg_iterate(cg, 0, batch);
        timer_stop(&timer);
    }
    return timer_median(&timer);
}

/* One iteration. Like ours it is the difference between two runs, so starting costs nothing. */
static double time_cg(const struct bench *bench, const struct system *system, struct vendor_cg *cg,
                      cudaGraphExec_t graph, const struct iteration *ours)
{
    const int64_t batch = batch_of(ours);
    const double short_run = time_batches(bench, system, cg, graph, batch, batch);
    const double long_run = time_batches(bench, system, cg, graph, batch, ours->count);
    const double progress = system_progress(system, cg->x);
    return vouch(time_per_step(short_run, long_run, ours->count - batch),
                 close_to(progress, ours->progress, 1e-2),
                 "%s: b.x is %g after the vendor's %s CG, and %g after ours", system->problem->name,
                 progress, graph ? "fastest" : "textbook", ours->progress);
}

struct rival_iteration rival_iteration(const struct bench *bench, const struct system *system,
                                       const struct iteration *ours)
{
    struct rival_iteration result = {.best = NAN};
    cgsolve_matrix csr = problem_csr(system->problem);
    for (enum vendor_format format = 0; format < VENDOR_FORMATS; format++) {
        struct vendor_cg cg = vendor_cg_create(bench->vendor, &csr, format, CGSOLVE_DOUBLE);
        cudaGraphExec_t graph = vendor_cg_capture(&cg, system->b, batch_of(ours));
        const double time = time_cg(bench, system, &cg, graph, ours);
        if (isnan(result.best) || time < result.best) {
            result.best = time;
            result.format = format_names[format];
        }
        if (format == VENDOR_CSR)
            result.textbook = time_cg(bench, system, &cg, NULL, ours);
        CUDA(cudaGraphExecDestroy(graph));
        vendor_cg_destroy(&cg);
    }
    matrix_free(&csr);
    return result;
}

static void run_blas(const void *vendor, enum block block, const struct operands *in)
{
    if (block == AXPY)
        vendor_axpy(vendor, in->precision, (int)in->n, AXPY_ALPHA, in->x, in->y);
    else if (block == DOT)
        vendor_dot(vendor, in->precision, (int)in->n, in->x, in->y, in->result);
    else
        vendor_asum(vendor, in->precision, (int)in->n, in->x, in->result);
}

static void run_product(const void *product, enum block block, const struct operands *in)
{
    (void)block, (void)in;
    vendor_multiply(product);
}

double rival_block(const struct bench *bench, const cgsolve_matrix *csr, enum block block,
                   const struct operands *in)
{
    if (block != SPMV) {
        const struct contestant blas = {"cuBLAS", run_blas, bench->vendor, in->precision};
        return time_block(bench, &blas, block, in);
    }
    double best = NAN;
    for (enum vendor_format format = 0; format < VENDOR_FORMATS; format++) {
        struct vendor_product product =
            vendor_product_create(bench->vendor, csr, format, in->precision, in->x, in->y);
        const struct contestant sparse = {format_names[format], run_product, &product,
                                          in->precision};
        best = fmin(best, time_block(bench, &sparse, SPMV, in));
        vendor_product_destroy(&product);
    }
    return best;
}

double rival_tridiagonal(const struct bench *bench, const struct system *system)
{
    /* Ours are indexed by column and cuSPARSE's by row, so the outer diagonals change places. */
    const int n = (int)system->problem->n;
    const double *upper = system->matrix.values;
    const double *diagonal = upper + n;
    const double *lower = diagonal + n;
    cusparseHandle_t sparse = bench->vendor->sparse;
    double *x = system->x;

    size_t bytes = 0;
    void *buffer;
    CUSPARSE(
        cusparseDgtsv2_nopivot_bufferSizeExt(sparse, n, 1, lower, diagonal, upper, x, n, &bytes));
    CUDA(cudaMalloc(&buffer, bytes + 1));
    struct timer timer = timer_on(bench->stream, bench->repeats);
    while (timer_wants_more(&timer)) {
        REQUIRE(cgsolve_device_copy(bench->device, x, system->b, n * sizeof *x, &error));
        timer_start(&timer);
        CUSPARSE(cusparseDgtsv2_nopivot(sparse, n, 1, lower, diagonal, upper, x, n, buffer));
        timer_stop(&timer);
    }
    CUDA(cudaFree(buffer));
    const double residual = system_residual(system, x);
    return vouch(timer_median(&timer), residual <= 1e-8, "gtsv2_nopivot left a residual of %g",
                 residual);
}
