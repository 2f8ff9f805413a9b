/* The report on standard output. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "clock.h"
#include "common/text.h"
#include "json.h"
#include "run.h"

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

static void print_detail(const char *detail)
{
    if (detail[0])
        printf(" (%s)", detail);
}

static void print_system(const struct run *run)
{
    const cgsolve_solver_info *info = &run->solver_info;
    printf("matrix          %s (%s), n = %" PRId64 ", %" PRId64 " nonzero%s on %" PRId64
           " diagonal%s\n",
           as_one_line(run->matrix.name).chars, run->matrix.layout, info->n, info->nonzeros,
           plural(info->nonzeros), info->diagonals, plural(info->diagonals));
    printf("rhs             %s", as_one_line(run->rhs->name).chars);
    if (run->rhs->count > 1)
        printf(", %" PRId64 " vectors", run->rhs->count);
    putchar('\n');
    if (run->guess)
        printf("guess           %s\n", as_one_line(run->guess->name).chars);
}

static void print_device(const struct run *run)
{
    printf("device          %s, %s, %s precision", run->device_info.name, run->device_info.hardware,
           run->solution.precision);
    if (run->worst.warnings & CGSOLVE_FINISHED_IN_DOUBLE)
        printf(", then double");
    print_detail(run->device_info.why);
    putchar('\n');
    if (run->device_info.ranks > 1)
        printf("ranks           %" PRId64 ", joined by %s\n", run->device_info.ranks,
               transport_of(run));
}

/* The detail is of the one that the solver holds now, so it follows that name. */
static void print_preconditioners(const struct run *run)
{
    const int first = run->first_preconditioner, held = run->solver_info.preconditioner;
    printf("preconditioner  %s", cgsolve_preconditioner_name(first));
    if (held != first)
        printf(", then %s", cgsolve_preconditioner_name(held));
    print_detail(run->solver_info.preconditioner_detail);
    if (run->worst.preconditioner != held)
        printf(", then %s", run->solution.preconditioner);
    putchar('\n');
}

static void print_outcome(const struct run *run)
{
    const cgsolve_solution *solution = &run->solution;
    printf("status          %s after %" PRId64 " iteration%s", solution->status,
           solution->iterations, plural(solution->iterations));
    if (solution->count > 1) {
        int64_t converged = 0;
        for (int64_t v = 0; v < solution->count; v++)
            converged += !strcmp(solution->each_status[v], cgsolve_reason_name(CGSOLVE_CONVERGED));
        printf(" at worst; %" PRId64 " of %" PRId64 " met the tolerance", converged,
               solution->count);
    }
    printf("\ntrue residual   %.2e of |b|, or %.2e\n", solution->relative_residual,
           run->worst.residual_norm);
    if (solution->project_rhs || solution->imbalance > 0)
        printf("imbalance       %.2e of |b|, or %.2e, %s\n", run->worst_relative_imbalance,
               solution->imbalance,
               solution->project_rhs ? "removed from b" : "left in the residual");
    if (isfinite(solution->condition_estimate) && isfinite(solution->energy_error_estimate))
        printf("estimates       condition %.3g, relative error %.1e in the energy norm\n",
               solution->condition_estimate, solution->energy_error_estimate);
    if (run->reference)
        printf("reference       %s, relative error %.2e\n", as_one_line(run->reference->name).chars,
               run->reference_error);
}

void print_report(const struct run *run)
{
    if (run->options.json) {
        print_json_report(run);
    } else if (!run->options.quiet) {
        print_system(run);
        print_device(run);
        print_preconditioners(run);
        print_outcome(run);
        printf("seconds         read %.3g, set-up %.3g, solve %.3g, in all %.3g\n",
               run->solution.read_seconds, run->solution.setup_seconds, run->solution.solve_seconds,
               seconds_now() - run->started);
        printf("output          %s\n", as_one_line(run->options.output).chars);
        if (run->options.export)
            printf("export          %s\n", as_one_line(run->options.export).chars);
        if (run->options.plot)
            printf("plot            %s\n", as_one_line(run->options.plot).chars);
    }
}
