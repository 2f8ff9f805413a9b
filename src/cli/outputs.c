/* The result file, the export and the plot: whether they may be written, and writing them. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "messages.h"
#include "plot.h"
#include "ranks.h"
#include "run.h"

enum output { RESULT, EXPORT, PLOT };
enum { MOST_SPARED = 7 };

struct rules {
    cgsolve_output_rules rules;
    const char *spared[MOST_SPARED + 1];
};

/* x may replace the guess, to go on from it. */
static const cgsolve_output_rules *rules_for(const struct run *run, enum output output,
                                             struct rules *room)
{
    const struct options *options = &run->options;
    const char *named[MOST_SPARED] = {options->matrix,
                                      options->rhs,
                                      options->reference,
                                      options->coordinates,
                                      output == PLOT ? options->guess : NULL,
                                      output != RESULT ? options->output : NULL,
                                      output == PLOT ? options->export : NULL};
    *room = (struct rules){{.size = sizeof room->rules,
                            .inputs = room->spared,
                            .signature = output == PLOT ? PLOT_SIGNATURE : NULL,
                            .force = options->force},
                           {NULL}};
    for (int i = 0, count = 0; i < MOST_SPARED; i++)
        if (named[i])
            room->spared[count++] = named[i];
    return &room->rules;
}

static void check_paths(struct run *run)
{
    const struct options *options = &run->options;
    struct rules room;
    cgsolve_error error;
    require(run, cgsolve_check_output(options->output, rules_for(run, RESULT, &room), &error), NULL,
            &error);
    if (options->export)
        require(run, cgsolve_check_export(options->export, rules_for(run, EXPORT, &room), &error),
                NULL, &error);
    if (options->plot)
        require(run, cgsolve_check_output(options->plot, rules_for(run, PLOT, &room), &error), NULL,
                &error);
    if (cgsolve_is_export_name(options->output))
        warn_user(run, "%s will be HDF5, whatever its ending; --export writes that format",
                  options->output);
}

void check_outputs(struct run *run)
{
    if (is_leader())
        check_paths(run);
    agree(run);
}

static void locate_x(struct run *run)
{
    const size_t bytes = rank_count() * sizeof *run->x_of_rank;
    run->x_of_rank =
        (const double **)require_memory(run, malloc(bytes), bytes, "writing the result");
    run->x_of_rank[own_rank()] = run->x;
    agree(run);
    for (int rank = 0; rank < rank_count(); rank++)
        broadcast(rank, (void *)&run->x_of_rank[rank], sizeof *run->x_of_rank);
}

/* Gathers rows of one vector from the ranks that hold them. */
static int fetch_x(void *context, int64_t vector, int64_t first, int64_t rows, double *values)
{
    const struct run *run = context;
    for (int rank = 0; rank < rank_count(); rank++) {
        const int64_t start = cgsolve_slab_start(run->rhs->n, rank, rank_count());
        const int64_t end = cgsolve_slab_start(run->rhs->n, rank + 1, rank_count());
        const int64_t from = MAX(first, start), to = MIN(first + rows, end);
        if (from < to)
            fetch_from_rank(rank, run->x_of_rank[rank] + vector * (end - start) + (from - start),
                            values + (from - first), (to - from) * sizeof *values);
    }
    return 0;
}

static void describe_solution(struct run *run)
{
    cgsolve_solution *solution = &run->solution;
    solution->size = sizeof *solution;
    solution->n = run->rhs->n;
    solution->count = run->rhs->count;
    solution->x = run->rhs->rows == run->rhs->n ? run->x : NULL;
    solution->fetch = fetch_x;
    solution->context = run;
    solution->like = run->rhs->file;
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
    solution->matrix = run->matrix.name;
    solution->rhs = run->rhs->name;
    solution->reference_error = run->reference ? &run->reference_error : NULL;
}

/* The result is safe by now, so a plot that fails costs only a warning. */
static void write_plot(struct run *run)
{
    char *svg = NULL;
    size_t length = 0;
    cgsolve_error error = {"out of memory"};
    struct rules room;
    FILE *stream = open_memstream(&svg, &length);
    if (stream)
        draw_history(stream, &run->solution, run->each.tolerance);
    if (!stream || fclose(stream) != 0 ||
        cgsolve_check_output(run->options.plot, rules_for(run, PLOT, &room), &error) !=
            CGSOLVE_OK ||
        cgsolve_write_bytes(run->options.plot, svg, length, &error) != CGSOLVE_OK) {
        warn_user(run, "the plot was not written: %s", error.message);
        run->options.plot = NULL;
    }
    free(svg);
}

/* A file that has appeared during the run is spared, and so is the result. The exit code must still
 * say that it is not where a script will look. */
static void write_aside(const struct run *run, cgsolve_solution solution,
                        const cgsolve_error *cause)
{
    char path[PATH_MAX + 32], way_out[128];
    struct stat status;
    int number = 0;
    do
        snprintf(path, sizeof path, "%s.%d", run->options.output, ++number);
    while (lstat(path, &status) == 0);
    cgsolve_error error;
    require(run, cgsolve_write_solution(path, &solution, &error), NULL, &error);
    snprintf(way_out, sizeof way_out,
             "The result, %s, is in the same place with .%d added to the name. Nothing else was "
             "written.",
             solution.status, number);
    fail(run, EXIT_SYSTEM_FAILED, way_out, "%s", cause->message);
}

static void write_files(struct run *run)
{
    const struct options *options = &run->options;
    cgsolve_solution solution = run->solution;
    struct rules room;
    cgsolve_error error;
    solution.rules = rules_for(run, RESULT, &room);
    const cgsolve_status status = cgsolve_write_solution(options->output, &solution, &error);
    if (status == CGSOLVE_FOREIGN_FILE || status == CGSOLVE_INVALID_ARGUMENT)
        write_aside(run, solution, &error);
    require(run, status, NULL, &error);

    solution.rules = rules_for(run, EXPORT, &room);
    if (options->export &&
        cgsolve_export_solution(options->export, &solution, &error) != CGSOLVE_OK)
        fail(run, EXIT_SYSTEM_FAILED, "x is in the result file all the same.", "%s", error.message);
    if (options->plot)
        write_plot(run);
}

void write_outputs(struct run *run)
{
    locate_x(run);
    describe_solution(run);
    if (is_leader())
        write_files(run);
    agree(run);
}
