/* Each building block alone, in both precisions. */
#include "blocks.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

#include "generate/matrices.h"
#include "generate/require.h"
#include "report.h"
#include "rival.h"

enum { FIRST_TARGET_POWER = 22 };

static const struct {
    const char *name;
    double target; /* times as fast as the vendor's */
} blocks[BLOCKS] = {{"spmv", 2}, {"axpy", 0.97}, {"dot", 0.97}, {"sum", 0.97}};

/* One number that shows what a block did: its result, or x.y. */
static double outcome(const struct bench *bench, const struct contestant *contestant,
                      enum block block, const struct operands *in)
{
    double value;
    if (block == SPMV || block == AXPY) {
        REQUIRE(cgsolve_dot(bench->device, in->precision, in->n, in->x, in->y, &value, &error));
        return value;
    }
    double *result = download_reals(bench->device, in->result, 1, contestant->result_type);
    value = *result;
    free(result);
    return value;
}

double time_block(const struct bench *bench, const struct contestant *contestant, enum block block,
                  const struct operands *in)
{
    const double rows = bench->stream ? 0x1p27 : 0x1p22; /* enough work for one run */
    const int calls = (int)fmin(ceil(rows / (double)in->n), 100);
    struct timer timer = timer_on(bench->stream, bench->repeats);
    while (timer_wants_more(&timer)) {
        REQUIRE(cgsolve_device_copy(bench->device, in->y, in->x, in->n * real_size(in->precision),
                                    &error));
        REQUIRE(
            cgsolve_device_copy(bench->device, in->result, &(double){0}, sizeof(double), &error));
        timer_start(&timer);
        for (int call = 0; call < calls; call++)
            contestant->run(contestant->context, block, in);
        timer_stop(&timer);
    }

    const double expected[BLOCKS] = {in->xax, (1 + calls * AXPY_ALPHA) * in->xx, in->xx, in->x_sum};
    const double got = outcome(bench, contestant, block, in);
    return vouch(timer_median(&timer) / calls,
                 close_to(got, expected[block], in->precision == CGSOLVE_SINGLE ? 1e-4 : 1e-9),
                 "%s by %s gave %.12g for %.12g", blocks[block].name, contestant->name, got,
                 expected[block]);
}

struct ours {
    cgsolve_device *device;
    cgsolve_operator *a;
};

static void run_ours(const void *context, enum block block, const struct operands *in)
{
    const struct ours *ours = context;
    if (block == SPMV)
        REQUIRE(cgsolve_spmv(ours->a, in->x, in->y, &error));
    else if (block == AXPY)
        REQUIRE(cgsolve_axpy(ours->device, in->precision, in->n, AXPY_ALPHA, in->x, in->y, &error));
    else if (block == DOT)
        REQUIRE(cgsolve_dot(ours->device, in->precision, in->n, in->x, in->y, in->result, &error));
    else
        REQUIRE(cgsolve_sum(ours->device, in->precision, in->n, in->x, in->result, &error));
}

static void race(const struct bench *bench, const struct system *system, const cgsolve_matrix *csr,
                 const struct operands *in)
{
    /* Like the vendor's, our calls are given the stream. */
    const cgsolve_device_options on_stream = {
        .size = sizeof on_stream, .threads = omp_get_max_threads(), .stream = bench->stream};
    cgsolve_device_info info = {.size = sizeof info};
    cgsolve_device_describe(bench->device, &info);
    struct ours ours = {0};
    REQUIRE(cgsolve_device_open(info.name, &on_stream, &ours.device, &error));
    REQUIRE(cgsolve_operator_create(ours.device, &system->matrix, in->precision, &ours.a, &error));
    const struct contestant contestant = {"cgsolve", run_ours, &ours, CGSOLVE_DOUBLE};
    const bool has_target = bench->vendor && in->n >= 1 << FIRST_TARGET_POWER;

    for (enum block block = 0; block < BLOCKS; block++) {
        const double time = time_block(bench, &contestant, block, in);
        const double theirs = bench->vendor ? rival_block(bench, csr, block, in) : NAN;
        report_begin("block");
        report_text("block", "%-5s", blocks[block].name);
        report_text("precision", "%s", cgsolve_precision_name(in->precision));
        report_number("rows", "%10.0f rows", (double)in->n);
        report_number("block_us", "%10.2f us", time);
        report_number("vendor_block_us", ", vendor%9.2f us", theirs);
        report_number("speedup", ": %.2fx", theirs / time);
        report_number("target_speedup", " (target %.2fx)", has_target ? blocks[block].target : NAN);
        report_end();
    }
    cgsolve_operator_destroy(ours.a);
    cgsolve_device_close(ours.device);
}

void run_blocks(const struct bench *bench, int power)
{
    const struct problem problem = problem_of_power(power);
    struct system system = system_create(bench->device, &problem);
    cgsolve_matrix csr = bench->vendor ? problem_csr(&problem) : (cgsolve_matrix){0};

    const double *x = system.host_b;
    double *ax = problem_times(&problem, x);
    struct operands in = {.n = problem.n,
                          .y = system.x,
                          .result = device_array(bench->device, 1, sizeof(double)),
                          .xx = host_dot(problem.n, x, x),
                          .xax = host_dot(problem.n, x, ax)};
    for (int64_t i = 0; i < problem.n; i++)
        in.x_sum += x[i];
    free(ax);

    for (in.precision = CGSOLVE_DOUBLE; in.precision <= CGSOLVE_SINGLE; in.precision++) {
        in.x = upload_reals(bench->device, x, in.n, in.precision);
        race(bench, &system, &csr, &in);
        cgsolve_device_free(bench->device, in.x);
    }
    cgsolve_device_free(bench->device, in.result);
    matrix_free(&csr);
    system_destroy(&system);
}
