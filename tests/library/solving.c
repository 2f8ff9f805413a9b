#include "solving.h"

#include "kernels/runtime/backend.h"

#include <stdio.h>

enum { LONGEST_HISTORY = 20000 };

static int record(void *context, const cgsolve_progress *progress)
{
    double *history = context;
    for (int64_t k = 0; k < progress->count && progress->first + k < LONGEST_HISTORY; k++)
        history[progress->first + k] = progress->residual_norms[k];
    return 0;
}

cgsolve_solver *solver_for(const struct model *model, struct request request)
{
    const cgsolve_matrix matrix = request.matrix ? *request.matrix : as_csr(model);
    const cgsolve_setup_options setup = {
        sizeof setup,  request.preconditioner, request.precision, model->coordinates,
        model->points, model->dimensions,      request.inverse};
    cgsolve_solver *solver = NULL;
    MUST(cgsolve_solver_create(request.device ? request.device : test_device, &matrix, &setup,
                               &solver, &error));
    return solver;
}

static void assert_honest(const struct model *model, const struct outcome *outcome, double rtol)
{
    const cgsolve_result *result = &outcome->result;
    double noise = 0;
    const double residual = true_residual(model, outcome->x, &noise);
    if (strcmp(outcome->storage, "matrix-free") == 0) /* whose product is rounded to double */
        noise *= 0x1p10;
    ck_assert_msg(fabs(result->relative_residual - residual) <= 1e-9 * residual + noise,
                  "reported %g, but it is %g", result->relative_residual, residual);
    ck_assert_int_eq(result->reason == CGSOLVE_CONVERGED, result->relative_residual <= rtol);
    ck_assert_int_eq(result->reason == CGSOLVE_CONVERGED, result->explanation[0] == '\0');
    if (result->iterations < LONGEST_HISTORY)
        ck_assert_double_eq(outcome->history[result->iterations], result->residual_norm);
}

struct outcome solve_with(cgsolve_solver *solver, const struct model *model, struct request request)
{
    struct outcome outcome = {.result.size = sizeof outcome.result,
                              .estimates.size = sizeof outcome.estimates,
                              .x = scratch(model->n, sizeof(double)),
                              .history = scratch(LONGEST_HISTORY, sizeof(double))};
    cgsolve_solve_options options;
    cgsolve_solve_options_init(&options, sizeof options);
    options.rtol = request.rtol > 0 ? request.rtol : options.rtol;
    options.max_iterations = request.max_iterations > 0 ? request.max_iterations : -1;
    options.use_guess = request.guess != NULL;
    options.monitor = record;
    options.context = outcome.history;
    for (int i = 0; i < model->n; i++)
        outcome.x[i] = request.guess ? request.guess[i] : NAN;
    MUST(cgsolve_solve(solver, model->b, outcome.x, &options, &outcome.result, &error));

    cgsolve_solver_info info = {.size = sizeof info};
    cgsolve_solver_describe(solver, &info);
    cgsolve_solver_estimate(solver, &outcome.estimates);
    snprintf(outcome.storage, sizeof outcome.storage, "%s", info.storage);
    snprintf(outcome.detail, sizeof outcome.detail, "%s", info.preconditioner_detail);
    assert_honest(model, &outcome, options.rtol);
    return outcome;
}

struct outcome solve(const struct model *model, struct request request)
{
    cgsolve_solver *solver = solver_for(model, request);
    const struct outcome outcome = solve_with(solver, model, request);
    cgsolve_solver_destroy(solver);
    return outcome;
}

void assert_converges(const struct outcome *outcome, int64_t most_iterations)
{
    ck_assert_msg(outcome->result.reason == CGSOLVE_CONVERGED, "at %g: %s",
                  outcome->result.relative_residual, outcome->result.explanation);
    ck_assert_int_le(outcome->result.iterations, most_iterations);
}

void assert_same_values(const double *a, const double *b, int count)
{
    int i = 0;
    while (i < count && memcmp((const char *)&a[i], (const char *)&b[i], sizeof *a) == 0)
        i++;
    ck_assert_msg(i == count, "value %d of %d is %a, and not %a", i, count, a[i], b[i]);
}

void assert_same_bits(const struct model *model, const struct outcome *a, const struct outcome *b)
{
    ck_assert_int_eq(a->result.reason, b->result.reason);
    ck_assert_int_eq(a->result.iterations, b->result.iterations);
    assert_same_values(a->history, b->history, LONGEST_HISTORY);
    assert_same_values(a->x, b->x, model->n);
}

struct outcome solve_using(unsigned forced, const struct model *model, struct request request,
                           unsigned *used)
{
    cgsolve_device *device = request.device ? request.device : test_device;
    device->forced = forced;
    device->forbidden = ~0U;
    for (int v = 0; v < VARIANTS; v++)
        device->uses[v] = 0;
    const struct outcome outcome = solve(model, request);
    device->forced = device->forbidden = 0;
    *used = 0;
    for (int v = 0; v < VARIANTS; v++)
        *used |= (unsigned)(device->uses[v] > 0) << v;
    return outcome;
}

struct outcome solve_plainly(const struct model *model, struct request request)
{
    const cgsolve_device_options one_thread = {sizeof one_thread, .threads = 1};
    MUST(cgsolve_device_open("cpu", &one_thread, &request.device, &error));
    unsigned used = 0;
    const struct outcome plain = solve_using(0, model, request, &used);
    ck_assert_uint_eq(used, 0);
    cgsolve_device_close(request.device);
    return plain;
}

void *run_thread_job(void *context)
{
    struct thread_job *job = context;
    for (int made = 0; made < job->solvers && job->status == CGSOLVE_OK; made++) {
        cgsolve_solver *solver = NULL;
        job->status =
            cgsolve_solver_create(test_device, &job->matrix, &job->options, &solver, NULL);
        for (int k = 0; k < job->solves && job->status == CGSOLVE_OK; k++)
            job->status = cgsolve_solve(solver, job->b, job->x, NULL, NULL, NULL);
        cgsolve_solver_destroy(solver);
    }
    return NULL;
}
