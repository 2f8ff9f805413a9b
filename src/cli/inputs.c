/* Reads the system, the guess, the reference and the coordinates, and lays out x. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "messages.h"
#include "slabs.h"

enum { HUGE_PAGE = 2 << 20 };

static void require_finite(const struct run *run, const struct vectors *vectors)
{
    for (int64_t i = 0; i < vectors->count * vectors->rows; i++)
        if (!isfinite(vectors->values[i]))
            fail(run, EXIT_BAD_INPUT, "", "%s: vector %" PRId64 " holds %s in row %" PRId64,
                 vectors->name, i / vectors->rows, isnan(vectors->values[i]) ? "NaN" : "Inf",
                 vectors->first + i % vectors->rows);
}

/* The solver checks each vector in its turn, but a bad one must not wait for others' solves. */
static void check_ahead(const struct run *run, const struct vectors *vectors)
{
    if (vectors->count > 1)
        require_finite(run, vectors);
}

/* Reads one vector for each right-hand side. A guess may also be one vector for them all. */
static const struct vectors *read_companion(struct run *run, const char *source, cgsolve_role role)
{
    const struct vectors *vectors = read_own_vectors(run, source, role);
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
    const int64_t rows = run->rhs->rows;
    const size_t vector_bytes = rows * sizeof(double);
    const size_t bytes = roundup(MAX(run->rhs->count * vector_bytes, 1), HUGE_PAGE);
    run->x = require_memory(run, aligned_alloc(HUGE_PAGE, bytes), bytes, "the solution");
    madvise(run->x, bytes, MADV_HUGEPAGE);
    for (int64_t v = 0; v < run->rhs->count; v++)
        if (run->guess)
            memcpy(run->x + v * rows, run->guess->values + v % run->guess->count * rows,
                   vector_bytes);
        else
            memset(run->x + v * rows, 0, vector_bytes);
}

/* They are read axis by axis, and the solver takes them point by point. */
static void read_coordinates(struct run *run)
{
    run->coordinates = read_own_vectors(run, run->options.coordinates, CGSOLVE_COORDINATES);
    const struct vectors *axes = run->coordinates;
    const size_t bytes = MAX(axes->rows, 1) * axes->count * sizeof(double);
    double *points = require_memory(run, malloc(bytes), bytes, "the coordinates");
    for (int64_t k = 0; k < axes->rows * axes->count; k++)
        points[k] = axes->values[k % axes->count * axes->rows + k / axes->count];
    run->options.setup.coordinates = points;
    run->options.setup.points = axes->rows;
    run->options.setup.dimensions = axes->count;
}

void read_inputs(struct run *run)
{
    const struct options *options = &run->options;
    read_own_system(run);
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
