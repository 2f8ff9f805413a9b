/* Checking and keeping the caller's coordinates. */
#include "solver/preconditioners/amg/amg.h"

static void check_counts(struct queue *queue, const cgsolve_setup_options *options, int64_t count,
                         int64_t dimensions, int64_t n)
{
    const bool has_some = options->coordinates || options->points != 0;
    if (has_some && !options->coordinates)
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT, "the options' coordinates is NULL");
    else if (has_some && options->dimensions != 2 && options->dimensions != 3)
        queue_fail(queue, CGSOLVE_INVALID_COORDINATES,
                   "the coordinates have %lld dimensions, and must have 2 or 3",
                   (long long)options->dimensions);
    else if (has_some && options->dimensions != dimensions)
        queue_fail(queue, CGSOLVE_INVALID_COORDINATES,
                   "the coordinates do not have the same dimensions on all ranks");
    else if (options->points < 0 || options->points > CGSOLVE_MAX_ROWS || count > n ||
             count < (n + LARGEST_BLOCK - 1) / LARGEST_BLOCK)
        queue_fail(queue, CGSOLVE_INVALID_COORDINATES,
                   "there are coordinates for %lld points, and the matrix has %lld rows; give one "
                   "point for each node that has unknowns, or for each row",
                   (long long)count, (long long)n);
}

/* A power of two that brings the greatest distance from the first point near 1. */
static double scale_of(struct queue *queue, const struct coordinates *given, int points)
{
    struct placing in = {given->values, given->dimensions};
    const int first_rank = owner_of(given->cuts, count_ranks(queue), 0);
    queue_copy(queue, in.origin, in.coordinates, points > 0 ? in.dimensions * sizeof(double) : 0);
    ranks_broadcast(queue, first_rank, in.origin, sizeof in.origin);
    const struct totals found =
        queue_measure(queue, STEP(MEASURE_EXTENT, vector_shape(points, F64), in));
    if (found.of[FIRST_BAD_POSITION] > 0)
        queue_fail(queue, CGSOLVE_INVALID_COORDINATES,
                   "the coordinates hold NaN or Inf at point %lld, and must be finite",
                   (long long)given->cuts[own_rank(queue)] +
                       flagged_row(found.of[FIRST_BAD_POSITION]));
    const double extent = from_bits(ranks_maximum(queue, bits_of(found.of[EXTENT])));
    return extent > 0 ? ldexp(1.0, -exponent_of(larger(extent, DBL_MIN))) : 1;
}

struct coordinates take_coordinates(struct arena *memory, const cgsolve_setup_options *options,
                                    int64_t n)
{
    struct queue *queue = memory->queue;
    const bool has_some = options->coordinates || options->points != 0;
    if (!ranks_maximum(queue, has_some))
        return (struct coordinates){0};
    const int64_t dimensions = ranks_maximum(queue, has_some ? options->dimensions : 0);
    const int64_t *cuts = ranks_cuts(memory, options->points);
    check_counts(queue, options, cuts ? cuts[count_ranks(queue)] : 0, dimensions, n);
    if (!ranks_agree(queue) || !cuts)
        return (struct coordinates){0};

    struct coordinates given = {
        arena_copy(memory, options->coordinates, options->points * dimensions, sizeof(double)),
        cuts[count_ranks(queue)], cuts, (int)dimensions};
    given.scale = scale_of(queue, &given, (int)options->points);
    return given;
}
