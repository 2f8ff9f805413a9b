/* Reads the system, the guess, the reference and the coordinates, and lays out x. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "messages.h"
#include "run.h"

enum { HUGE_PAGE = 2 << 20 };

static void require_finite(const struct run *run, const cgsolve_file_vectors *vectors)
{
    for (int64_t i = 0; i < vectors->count * vectors->n; i++)
        if (!isfinite(vectors->values[i]))
            fail(run, EXIT_BAD_INPUT, "", "%s: vector %" PRId64 " holds %s in row %" PRId64,
                 vectors->name, i / vectors->n, isnan(vectors->values[i]) ? "NaN" : "Inf",
                 i % vectors->n);
}

/* The solver checks each vector in its turn, but a bad one must not wait for others' solves. */
static void check_ahead(const struct run *run, const cgsolve_file_vectors *vectors)
{
    if (vectors->count > 1)
        require_finite(run, vectors);
}

static void pass_on_warning(struct run *run, const char *name, const char *warning)
{
    if (*warning)
        warn_user(run, "%s: %s", name, warning);
}

/* Reads one vector for each right-hand side. A guess may also be one vector for them all. */
static cgsolve_file_vectors *read_companion(struct run *run, const char *source, cgsolve_role role)
{
    cgsolve_file_vectors *vectors;
    cgsolve_error error;
    require(run, cgsolve_read_vectors(source, run->rhs->n, role, &vectors, &error), NULL, &error);
    pass_on_warning(run, vectors->name, vectors->warning);
    if (vectors->count != run->rhs->count && !(role == CGSOLVE_GUESS && vectors->count == 1))
        fail(run, EXIT_BAD_INPUT, "Give one vector for each right-hand side.",
             "%s: the number of vectors is %" PRId64 ", but %" PRId64 " in %s", vectors->name,
             vectors->count, run->rhs->count, run->rhs->name);
    return vectors;
}

/* Page faults on x can cost more than the solve. So x asks for huge pages, and is written now,
 * while the device is still starting. */
static void lay_out_x(struct run *run)
{
    const int64_t n = run->rhs->n;
    const size_t vector_bytes = n * sizeof(double);
    const size_t bytes = (run->rhs->count * vector_bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    run->x = require_memory(run, aligned_alloc(HUGE_PAGE, bytes), bytes, "the solution");
    madvise(run->x, bytes, MADV_HUGEPAGE);
    for (int64_t v = 0; v < run->rhs->count; v++)
        if (run->guess)
            memcpy(run->x + v * n, run->guess->values + v % run->guess->count * n, vector_bytes);
        else
            memset(run->x + v * n, 0, vector_bytes);
}

/* They are read axis by axis, and the solver takes them point by point. */
static void read_coordinates(struct run *run)
{
    cgsolve_error error;
    require(run,
            cgsolve_read_vectors(run->options.coordinates, run->rhs->n, CGSOLVE_COORDINATES,
                                 &run->coordinates, &error),
            NULL, &error);
    const cgsolve_file_vectors *axes = run->coordinates;
    pass_on_warning(run, axes->name, axes->warning);
    const size_t bytes = axes->n * axes->count * sizeof(double);
    double *points = require_memory(run, malloc(bytes), bytes, "the coordinates");
    for (int64_t k = 0; k < axes->n * axes->count; k++)
        points[k] = axes->values[k % axes->count * axes->n + k / axes->count];
    run->options.setup.coordinates = points;
    run->options.setup.points = axes->n;
    run->options.setup.dimensions = axes->count;
}

void read_inputs(struct run *run)
{
    const struct options *options = &run->options;
    cgsolve_error error;
    require(run,
            cgsolve_read_system(options->matrix, options->rhs, &run->matrix, &run->rhs, &error),
            NULL, &error);
    pass_on_warning(run, run->matrix->name, run->matrix->warning);
    pass_on_warning(run, run->rhs->name, run->rhs->warning);
    check_ahead(run, run->rhs);
    if (options->guess) {
        run->guess = read_companion(run, options->guess, CGSOLVE_GUESS);
        check_ahead(run, run->guess);
    }
    if (options->reference) {
        run->reference = read_companion(run, options->reference, CGSOLVE_REFERENCE);
        require_finite(run, run->reference);
    }
    if (options->coordinates)
        read_coordinates(run);
    lay_out_x(run);
}
