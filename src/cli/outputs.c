/* The result file and the plot: whether they may be written, and writing them. */
#include <stdio.h>
#include <stdlib.h>

#include "messages.h"
#include "plot.h"
#include "run.h"

/* `also` is one more input to spare, or NULL. */
static void check_output(const struct run *run, const char *path, const char *signature,
                         const char *also)
{
    const struct options *options = &run->options;
    const char *named[] = {options->matrix, options->rhs, options->reference, options->coordinates,
                           also};
    const char *inputs[sizeof named / sizeof *named + 1] = {NULL};
    for (size_t i = 0, count = 0; i < sizeof named / sizeof *named; i++)
        if (named[i])
            inputs[count++] = named[i];

    const cgsolve_output_rules rules = {
        .size = sizeof rules, .inputs = inputs, .signature = signature, .force = options->force};
    cgsolve_error error;
    require(run, cgsolve_check_output(path, &rules, &error), NULL, &error);
}

void check_outputs(const struct run *run)
{
    const struct options *options = &run->options;
    check_output(run, options->output, NULL, NULL); /* it may replace the guess, to go on from it */
    if (options->plot)
        check_output(run, options->plot, PLOT_SIGNATURE, options->guess);
}

static void describe_solution(struct run *run)
{
    cgsolve_solution *solution = &run->solution;
    solution->size = sizeof *solution;
    solution->n = run->rhs->n;
    solution->count = run->rhs->count;
    solution->x = run->x;
    solution->like = run->rhs;
    solution->each_history = (const double *const *)run->each.history;
    solution->each_status = run->each.status;
    solution->each_iterations = run->each.iterations;
    solution->each_relative_residual = run->each.relative_residual;
    solution->each_imbalance = run->each.imbalance;
    solution->status = cgsolve_reason_name(run->worst.reason);
    solution->iterations = run->worst.iterations;
    solution->relative_residual = run->worst.relative_residual;
    solution->rtol = run->options.solve.rtol;
    solution->atol = run->options.solve.atol;
    solution->project_rhs = run->options.solve.project_rhs;
    solution->imbalance = run->worst.imbalance;
    solution->device = run->device_info.name;
    solution->precision = cgsolve_precision_name(run->options.setup.precision);
    solution->preconditioner = cgsolve_preconditioner_name(run->worst.preconditioner);
    solution->matrix = run->matrix->name;
    solution->rhs = run->rhs->name;
    solution->reference_error = run->reference ? &run->reference_error : NULL;
}

/* The result is safe by now, so a plot that fails costs only a warning. */
static void write_plot(struct run *run)
{
    char *svg = NULL;
    size_t length = 0;
    cgsolve_error error = {"out of memory"};
    FILE *stream = open_memstream(&svg, &length);
    if (stream)
        draw_history(stream, &run->solution, run->each.tolerance);
    if (!stream || fclose(stream) != 0 ||
        cgsolve_write_bytes(run->options.plot, svg, length, &error) != CGSOLVE_OK) {
        warn_user(run, "the plot was not written: %s", error.message);
        run->options.plot = NULL;
    }
    free(svg);
}

void write_outputs(struct run *run)
{
    describe_solution(run);
    cgsolve_error error;
    require(run, cgsolve_write_solution(run->options.output, &run->solution, &error), NULL, &error);
    if (run->options.plot)
        write_plot(run);
}
