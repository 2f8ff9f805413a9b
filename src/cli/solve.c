/* Solves for all the right-hand sides, and sums the outcomes up. */
#include <math.h>
#include <stdlib.h>

#include "messages.h"
#include "monitor.h"
#include "progress.h"
#include "ranks.h"
#include "run.h"

static void *one_for_each(const struct run *run, size_t size)
{
    return require_memory(run, calloc(run->rhs->count, size), run->rhs->count * size,
                          "the results");
}

static void allocate_outcomes(struct run *run)
{
    struct outcomes *each = &run->each;
    each->history = one_for_each(run, sizeof *each->history);
    each->status = one_for_each(run, sizeof *each->status);
    each->iterations = one_for_each(run, sizeof *each->iterations);
    each->relative_residual = one_for_each(run, sizeof *each->relative_residual);
    each->imbalance = one_for_each(run, sizeof *each->imbalance);
    each->relative_imbalance = one_for_each(run, sizeof *each->relative_imbalance);
    each->tolerance = one_for_each(run, sizeof *each->tolerance);
}

/* |a - b| over all ranks, or |a| if b is NULL. They add in turn, as one process would. A long
 * double holds the square of any double. */
static long double distance(const double *a, const double *b, int64_t rows)
{
    long double sum = 0;
    for (int rank = 0; rank < rank_count(); rank++) {
        for (int64_t i = 0; rank == own_rank() && i < rows; i++) {
            const long double gap = (long double)a[i] - (b ? b[i] : 0);
            sum += gap * gap;
        }
        broadcast(rank, &sum, sizeof sum);
    }
    return sqrtl(sum);
}

static long double norm(const double *values, int64_t rows)
{
    return distance(values, NULL, rows);
}

static cgsolve_result *solve_each(struct run *run, struct monitor *monitors)
{
    for (int64_t v = 0; v < run->rhs->count; v++)
        monitors[v] = (struct monitor){.run = run, .vector = v};
    cgsolve_solve_options options = run->options.solve;
    options.use_guess = run->guess != NULL;
    options.monitor = watch_solves;
    options.context = monitors;

    cgsolve_result *results = one_for_each(run, sizeof *results);
    results->size = sizeof *results;
    agree(run);
    cgsolve_error error;
    const cgsolve_status status = cgsolve_solve_many(run->solver, run->rhs->count, run->rhs->values,
                                                     run->x, &options, results, &error);
    require(run, status,
            (run->guess && status == CGSOLVE_INVALID_GUESS ? run->guess : run->rhs)->name, &error);
    for (int64_t v = 0; v < run->rhs->count; v++)
        if (monitors[v].bytes_refused)
            require_memory(run, NULL, monitors[v].bytes_refused, "the history");
    agree(run);
    return results;
}

static void keep_outcome(struct run *run, const struct monitor *monitor,
                         const cgsolve_result *result)
{
    const int64_t v = monitor->vector, rows = run->rhs->rows;
    run->each.history[v] = monitor->history;
    run->each.tolerance[v] = monitor->tolerance;
    run->each.status[v] = cgsolve_reason_name(result->reason);
    run->each.iterations[v] = result->iterations;
    run->each.relative_residual[v] = result->relative_residual;
    run->each.imbalance[v] = result->imbalance;
    if (result->imbalance > 0)
        run->each.relative_imbalance[v] =
            (double)(result->imbalance / norm(run->rhs->values + v * rows, rows));
}

static void keep_worst(struct run *run, int64_t v, const cgsolve_result *result)
{
    cgsolve_result *worst = &run->worst;
    if (result->reason > worst->reason) {
        worst->reason = result->reason;
        worst->explanation = result->explanation;
        run->worst_vector = v;
    }
    if (result->iterations > worst->iterations)
        worst->iterations = result->iterations;
    if (worst->preconditioner != CGSOLVE_JACOBI) /* the last resort */
        worst->preconditioner = result->preconditioner;
    worst->relative_residual = fmax(worst->relative_residual, result->relative_residual);
    worst->residual_norm = fmax(worst->residual_norm, result->residual_norm);
    worst->imbalance = fmax(worst->imbalance, result->imbalance);
    run->worst_relative_imbalance =
        fmax(run->worst_relative_imbalance, run->each.relative_imbalance[v]);
    worst->warnings |= result->warnings;

    cgsolve_solution *solution = &run->solution;
    solution->condition_estimate = fmax(solution->condition_estimate, result->condition_estimate);
    solution->energy_error_estimate =
        fmax(solution->energy_error_estimate, result->energy_error_estimate);
    solution->solve_seconds += result->solve_seconds;
}

/* |x - reference| / |reference| */
static double relative_distance(const double *x, const double *reference, int64_t rows)
{
    const long double gap = distance(x, reference, rows);
    return gap == 0 ? 0 : (double)(gap / norm(reference, rows));
}

static void compare_with_reference(struct run *run)
{
    const int64_t rows = run->rhs->rows;
    for (int64_t v = 0; v < run->rhs->count; v++) {
        const double error =
            relative_distance(run->x + v * rows, run->reference->values + v * rows, rows);
        run->reference_error = fmax(run->reference_error, error);
    }
}

void solve_all(struct run *run)
{
    allocate_outcomes(run);
    run->worst = (cgsolve_result){.explanation = "",
                                  .preconditioner = run->solver_info.preconditioner,
                                  .warnings = run->solver_info.warnings};
    run->solution.condition_estimate = run->solution.energy_error_estimate = NAN;

    catch_interrupts();
    struct monitor *monitors = one_for_each(run, sizeof *monitors);
    cgsolve_result *results = solve_each(run, monitors);
    bool left_untried = false;
    for (int64_t v = 0; v < run->rhs->count; v++) {
        left_untried |= results[v].iterations == 0 && results[v].reason != CGSOLVE_CONVERGED;
        keep_outcome(run, &monitors[v], &results[v]);
        keep_worst(run, v, &results[v]);
    }
    free(results);
    free(monitors);
    clear_progress();
    cgsolve_solver_describe(run->solver, &run->solver_info);
    if (left_untried) /* the others' estimates say nothing of its error */
        run->solution.energy_error_estimate = NAN;

    for (uint32_t bit = 1; bit; bit <<= 1)
        if (run->worst.warnings & bit)
            warn_user(run, "%s", cgsolve_warning_text(bit));
    if (run->reference)
        compare_with_reference(run);
}
