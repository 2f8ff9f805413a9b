/* One plain iteration, timed as the difference between a longer solve and a shorter one. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "bench.h"
#include "generate/require.h"
#include "report.h"
#include "rival.h"

enum { BATCH = 32 }; /* the solver launches up to this many iterations at once */

/* Watches for the residual to fall so far that the solver may soon restart. */
struct probe {
    double floor;
    int64_t usable; /* iterations */
};

static int watch(void *context, const cgsolve_progress *progress)
{
    struct probe *probe = context;
    for (int64_t k = 0; k < progress->count; k++)
        if (progress->residual_norms[k] <= probe->floor && progress->first + k < probe->usable)
            probe->usable = progress->first + k;
    return 0;
}

/* The length of the longer solve: enough work to time, in whole batches, and with no restart. */
static int64_t long_count(const struct bench *bench, const struct system *system,
                          cgsolve_solver *solver, cgsolve_precision precision)
{
    const int64_t n = system->problem->n;
    const double affordable =
        (bench->stream ? 0x1p32 : 0x1p28) / (double)(n * system->problem->terms);
    const double fewest = bench->stream ? 3 * BATCH : 12;
    const double fall = precision == CGSOLVE_SINGLE ? 0x1p-15 : 0x1p-46;
    struct probe probe = {.floor = fall * sqrt(host_dot(n, system->host_b, system->host_b)),
                          .usable = (int64_t)fmin(fmax(affordable, fewest), 32 * BATCH)};

    cgsolve_solve_options options;
    cgsolve_solve_options_init(&options, sizeof options);
    options.rtol = 0;
    options.max_iterations = probe.usable;
    options.monitor = watch;
    options.context = &probe;
    REQUIRE(cgsolve_solve(solver, system->b, system->x, &options, NULL, &error));
    return probe.usable < 2L * BATCH ? probe.usable : probe.usable / BATCH * BATCH;
}

static double time_iterations(const struct bench *bench, const struct system *system,
                              cgsolve_solver *solver, cgsolve_precision precision, int64_t count)
{
    cgsolve_result result;
    const double time = system_time_solve(bench, system, solver, 0, count, &result);
    const double residual = system_residual(system, system->x);
    const bool right = result.iterations == count && result.precision == (int32_t)precision &&
                       fabs(residual - result.relative_residual) <= 1e-6 * residual + 1e-14;
    return vouch(time, right,
                 "%s: asked for %" PRId64 " iterations in %s, and got %" PRId64
                 " in %s (%s), with a residual of %g that is really %g",
                 system->problem->name, count, cgsolve_precision_name(precision), result.iterations,
                 cgsolve_precision_name(result.precision), cgsolve_reason_name(result.reason),
                 result.relative_residual, residual);
}

struct iteration measure_iteration(const struct bench *bench, const struct system *system,
                                   cgsolve_precision precision)
{
    cgsolve_solver *solver = system_solver(system, CGSOLVE_NONE, precision);
    cgsolve_solver_info info = {.size = sizeof info};
    cgsolve_solver_describe(solver, &info);
    const int64_t longer = long_count(bench, system, solver, precision);
    struct iteration iteration = {.time = NAN,
                                  .bytes = (double)info.iteration_bytes,
                                  .held = (double)info.device_bytes,
                                  .count = longer < 2L * BATCH ? longer / 3 : BATCH};
    snprintf(iteration.storage, sizeof iteration.storage, "%s", info.storage);

    if (iteration.count > 0) { /* the smallest systems are solved at once */
        const double long_run = time_iterations(bench, system, solver, precision, longer);
        const double short_run = time_iterations(bench, system, solver, precision, iteration.count);
        iteration.progress = system_progress(system, system->x);
        iteration.time = time_per_step(short_run, long_run, longer - iteration.count);
    }
    cgsolve_solver_destroy(solver);
    return iteration;
}

/* Reports a double iteration beside the vendor's, and returns its time. */
static double race(const struct bench *bench, const struct system *system, double target)
{
    const struct iteration ours = measure_iteration(bench, system, CGSOLVE_DOUBLE);
    struct rival_iteration theirs = {.best = NAN, .textbook = NAN};
    if (bench->vendor && ours.count > 1)
        theirs = rival_iteration(bench, system, &ours);

    const double n = (double)system->problem->n;
    report_text("storage", "\n  iteration  %s", ours.storage);
    report_number("iteration_held_per_row", ", holds %.0f B a row", ours.held / n);
    report_number("iteration_bytes_per_row", ", moves %.0f", ours.bytes / n);
    report_number("iteration_us", ": %.2f us", ours.time);
    report_number("copy_percent", ", %.0f%% of the copy rate",
                  100 * ours.bytes / ours.time / bench->copy_rate);
    report_text("vendor_format", "\n  vendor     %s", theirs.format);
    report_number("vendor_iteration_us", ": %.2f us", theirs.best);
    report_number("textbook_iteration_us", ", textbook %.2f us", theirs.textbook);
    report_number("speedup", "; ours is %.2fx as fast", theirs.best / ours.time);
    report_number("target_speedup", " (target %.2fx)", theirs.format && target > 0 ? target : NAN);
    return ours.time;
}

void run_iteration(const struct bench *bench, const struct system *system,
                   const struct targets *targets)
{
    const double in_double = race(bench, system, targets->speedup);
    const double in_single = measure_iteration(bench, system, CGSOLVE_SINGLE).time;
    report_number("single_iteration_us", "\n  float32    %.2f us", in_single);
    report_number("single_speedup", ", %.2fx as fast as float64", in_double / in_single);
    report_number("target_single_speedup", " (target %.2fx)",
                  targets->single_speedup > 0 ? targets->single_speedup : NAN);
}

void run_size(const struct bench *bench, int power)
{
    const struct problem problem = problem_of_power(power);
    struct system system = system_create(bench->device, &problem);
    report_begin("size");
    report_number("rows", "varied3d on a box of %.0f rows", (double)problem.n);
    race(bench, &system, 1);
    report_end();
    system_destroy(&system);
}
