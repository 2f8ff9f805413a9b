/* Finding the parts, and taking means over them. */
#include "solver/parts/parts.h"

#include <limits.h>

#include "kernels/runtime/share.h"
#include "solver/sorting/sorting.h"

/* So few links from each row bring most rows to the ground, which spares them their others. */
enum { FIRST_LINKS = 2 };

static void join_trees(struct queue *queue, struct labelling how)
{
    if (how.grounds) {
        how.most_links = FIRST_LINKS;
        queue_run(queue, STEP(JOIN_TO_GROUND, how.a.shape, how));
        how.most_links = INT_MAX;
        queue_run(queue, STEP(JOIN_TO_GROUND, how.a.shape, how));
    } else if (!how.one_tree) {
        queue_run(queue, STEP(FLATTEN_TREES, vector_shape(how.a.n, F64), how));
        queue_run(queue, STEP(JOIN_TREES, how.a.shape, how));
    }
}

/* The labels are the parts' first rows, and become their numbers. */
static void number_parts(struct arena *scratch, struct labelling how, int count)
{
    const struct shape rows = vector_shape(how.a.n, F64);
    if (count > 1) {
        how.numbers = arena_alloc(scratch, how.a.n + 1, sizeof *how.numbers);
        queue_run(scratch->queue, STEP(COUNT_ROOTS, rows, how));
        counts_to_starts(scratch->queue, how.numbers, how.a.n, 0);
    }
    queue_run(scratch->queue, STEP(NUMBER_PARTS, rows, how));
}

struct parts find_parts(struct arena *memory, const struct stored_matrix *a, struct labelling how,
                        struct found_parts *found)
{
    struct queue *queue = memory->queue;
    struct arena scratch = {queue};
    const int n = a->n;
    struct totals weights = {{0}};
    how.a = a->reference;
    how.rows = numbering_of(a->window);
    if (!how.parents) {
        how.parents = arena_alloc(&scratch, n, sizeof *how.parents);
        weights = queue_measure(queue, STEP(PLANT_TREES, how.a.shape, how));
        how.grounds = weights.of[SOME_GROUNDED] > 0;
        how.one_tree = !how.grounds && !a->window && weights.of[PLANTED_ROOTS] <= 1;
    }
    how.labels = arena_alloc(memory, n, sizeof *how.labels);
    if (a->window)
        queue_run(queue, STEP(UPROOT_GHOSTS, vector_shape(n, F64), how));
    join_trees(queue, how);
    struct totals roots = queue_measure(queue, STEP(FIND_ROOTS, vector_shape(n, F64), how));
    if (a->window)
        roots = join_across_ranks(queue, a->window, how.labels);
    const int count = (int)roots.of[ROOTS];

    if (count > 0 && !how.one_tree && !a->window)
        number_parts(&scratch, how, count);
    if (how.grounds) /* which leaves some rows out of the parts */
        weights = count > 0 ? queue_measure(queue, STEP(WEIGH_PARTS, how.a.shape, how))
                            : (struct totals){{0}};
    *found = (struct found_parts){roots.of[ROWS_IN_PARTS], weights.of[GREATEST_WEAK],
                                  weights.of[GREATEST_SHARE]};
    arena_free(&scratch);
    return (struct parts){count, how.labels};
}

/* Enough chunks to fill a device, and few enough that they seldom meet at a tally. */
enum { CHUNKS = 1 << 14 };

struct summing prepare_means(struct arena *memory, const struct stored_matrix *a,
                             struct parts parts)
{
    const int row_bits = 64 - __builtin_clzll((uint64_t)a->whole.n);
    return (struct summing){
        on_window(a->window, vector_shape(a->n, F64)),
        first_own(a->window),
        a->window ? a->window->on_host.end : a->n,
        (a->n / CHUNKS / WARP + 2) * WARP,
        63 - row_bits,
        parts,
        arena_zeros(memory, parts.count, sizeof(struct tally)),
        arena_zeros(memory, parts.count, sizeof(int64_t)),
        .means = arena_alloc(memory, parts.count, sizeof(double)),
        .offsets = parts.literal ? arena_zeros(memory, parts.count, sizeof(double)) : NULL};
}

void add_means(struct plan *plan, struct summing in, double *values, enum on_literal on_literal)
{
    in.on_literal = on_literal;
    const struct shape chunks = {(in.end - in.first - 1) / in.chunk + 1, F64, WHOLE_WARP,
                                 .row_cost = in.chunk};
    in.values = values;
    plan_add(plan, STEP(TALLY_LARGEST, chunks, in));
    add_reduction_across_ranks(plan, in.largest_bits, in.parts.count, CGSOLVE_MAXIMUM);
    plan_add(plan, STEP(TALLY_SUMS, chunks, in));
    add_reduction_across_ranks(plan, (int64_t *)in.tallies, (int64_t)2 * in.parts.count,
                               CGSOLVE_SUM);
    plan_add(plan, STEP(FINISH_MEANS, vector_shape(in.parts.count, F64), in));
}

void add_subtraction(struct plan *plan, struct summing in, double *values)
{
    in.values = values;
    plan_add(plan, STEP(SUBTRACT_MEANS, in.rows, in));
}

struct summing means_of(struct arena *memory, const struct stored_matrix *a, struct parts parts,
                        double *values)
{
    struct summing in = prepare_means(memory, a, parts);
    struct plan plan = {memory, .repeats = 1};
    in.largest = arena_alloc(memory, parts.count, sizeof *in.largest);
    add_means(&plan, in, values, ZERO);
    plan_run(&plan);
    return in;
}

struct summing measure_parts(struct arena *memory, const struct stored_matrix *a,
                             struct measuring in)
{
    struct arena scratch = {memory->queue};
    in.a = a->reference;
    in.values = arena_alloc(&scratch, in.a.n, sizeof *in.values);
    queue_run(memory->queue, STEP(MEASURE_ROWS, in.a.shape, in));
    const struct summing results = means_of(memory, a, in.parts, in.values);
    arena_free(&scratch);
    return results;
}

void count_rows(struct arena *memory, const struct stored_matrix *a, double in_all,
                struct parts *parts)
{
    struct arena scratch = {memory->queue};
    const double *sums =
        parts->count == 1
            ? &in_all
            : measure_parts(&scratch, a, (struct measuring){.parts = *parts, ONE}).means;
    parts->sizes = arena_copy(memory, sums, parts->count, sizeof *sums);
    arena_free(&scratch);
}
