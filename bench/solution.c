/* Whole solves: with their set-up, and repeated without it. */
#include <math.h>
#include <string.h>

#include "bench.h"
#include "generate/require.h"
#include "report.h"
#include "rival.h"

#define OVERHEAD_TARGET_US 40

enum { SHORT_RUN = 32 }; /* iterations */

/* The time, if x really meets the tolerance. */
static double if_solved(double time, const struct system *system, const cgsolve_result *result,
                        double rtol)
{
    const double residual = system_residual(system, system->x);
    return vouch(time, result->reason == CGSOLVE_CONVERGED && meets_tolerance(residual, rtol),
                 "%s: %s, with a residual of %g for a tolerance of %g", system->name,
                 cgsolve_reason_name(result->reason), residual, rtol);
}

double run_solution(const struct bench *bench, const struct system *system,
                    const struct targets *targets)
{
    const double rtol = targets->rtol > 0 ? targets->rtol : DEFAULT_RTOL;
    struct timer setup = timer_on(bench->stream, bench->repeats);
    struct timer solve = setup;
    cgsolve_solver *solver = NULL;
    cgsolve_result result;
    do {
        cgsolve_solver_destroy(solver);
        system_spoil(system);
        timer_start(&setup);
        solver = system_solver(system, CGSOLVE_AUTO, CGSOLVE_DOUBLE);
        timer_stop(&setup);
        timer_start(&solve);
        result = system_solve(system, solver, rtol, -1);
        timer_stop(&solve);
    } while (timer_wants_more(&solve));

    const double setup_ms = timer_median(&setup) / 1e3;
    const double solve_ms = if_solved(timer_median(&solve) / 1e3, system, &result, rtol);
    cgsolve_solver_info info = {.size = sizeof info};
    cgsolve_solver_describe(solver, &info);
    report_text("preconditioner", "\n  solution   %s",
                cgsolve_preconditioner_name(result.preconditioner));
    report_text("preconditioner_detail", " (%s)", info.preconditioner_detail);
    report_text("solution_storage", ", %s", info.storage);
    report_number("solution_held_per_row", ", holds %.0f B a row",
                  (double)info.device_bytes / (double)info.n);
    report_number("iterations", ", %.0f iterations", (double)result.iterations);
    report_number("rtol", " to %g", rtol);
    report_number("setup_ms", "\n             set-up %.2f", setup_ms);
    report_number("solve_ms", " + solve %.2f", solve_ms);
    report_number("solution_ms", " = %.2f ms", setup_ms + solve_ms);
    report_number("target_solution_ms", " (target %g ms)",
                  targets->solution_ms > 0 ? targets->solution_ms : NAN);
    cgsolve_solver_destroy(solver);

    if (bench->vendor && strcmp(system->name, "band1") == 0 && system->matrix.n >= 3)
        report_number("gtsv2_nopivot_ms", "\n  vendor     gtsv2_nopivot: %.2f ms",
                      rival_tridiagonal(bench, system) / 1e3);
    return setup_ms + solve_ms;
}

void run_update(const struct bench *bench, const struct system *system)
{
    cgsolve_solver *solver = system_solver(system, CGSOLVE_AUTO, CGSOLVE_DOUBLE);
    struct timer timer = timer_on(bench->stream, bench->repeats);
    do {
        timer_start(&timer);
        REQUIRE(cgsolve_solver_update(solver, &system->matrix, 1, &error));
        timer_stop(&timer);
    } while (timer_wants_more(&timer));
    system_spoil(system);
    const cgsolve_result result = system_solve(system, solver, DEFAULT_RTOL, -1);
    cgsolve_solver_destroy(solver);
    report_number("update_ms", "\n             new values, keeping the preconditioner: %.2f ms",
                  if_solved(timer_median(&timer) / 1e3, system, &result, DEFAULT_RTOL));
}

/* One solver serves both runs, as its place in memory changes an iteration by a percent or two. */
void run_overhead(const struct bench *bench)
{
    struct bench patient = *bench; /* the figure is a small difference of larger times */
    if (bench->stream)
        patient.repeats = MAX_REPEATS;
    const struct problem problem = problem_named("varied2d", "128");
    struct system system = system_create(bench->device, &problem);
    cgsolve_solver *solver = system_solver(&system, CGSOLVE_NONE, CGSOLVE_DOUBLE);
    cgsolve_result part, whole;
    const double short_run =
        system_time_solve(&patient, &system, solver, DEFAULT_RTOL, SHORT_RUN, &part);
    double time = system_time_solve(&patient, &system, solver, DEFAULT_RTOL, -1, &whole);
    time = if_solved(time, &system, &whole, DEFAULT_RTOL);
    cgsolve_solver_destroy(solver);
    const double iteration = time_per_step(short_run, time, whole.iterations - part.iterations);

    report_begin("overhead");
    report_number("solve_us", "a repeated solve of varied2d 128: %.1f us", time);
    report_number("iterations", " = %.0f iterations", (double)whole.iterations);
    report_number("iteration_us", " of %.3f us", iteration);
    report_number("overhead_us", " + %.1f us", time - (double)whole.iterations * iteration);
    report_number("target_overhead_us", " (target %.0f us)",
                  bench->stream ? OVERHEAD_TARGET_US : NAN);
    report_end();
    system_destroy(&system);
}
