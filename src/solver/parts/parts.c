/* Finding the parts, and taking means over them. */
#include "solver/parts/parts.h"

#include <limits.h>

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

struct parts find_parts(struct arena *memory, struct labelling how, struct found_parts *found)
{
    struct queue *queue = memory->queue;
    struct arena scratch = {queue};
    const int n = how.a.n;
    struct totals weights = {{0}};
    if (!how.parents) {
        how.parents = arena_alloc(&scratch, n, sizeof *how.parents);
        weights = queue_measure(queue, STEP(PLANT_TREES, how.a.shape, how));
        how.grounds = weights.of[SOME_GROUNDED] > 0;
        how.one_tree = !how.grounds && weights.of[PLANTED_ROOTS] <= 1;
    }
    how.labels = arena_alloc(memory, n, sizeof *how.labels);
    join_trees(queue, how);
    const struct totals roots = queue_measure(queue, STEP(FIND_ROOTS, vector_shape(n, F64), how));
    const int count = (int)roots.of[ROOTS];

    if (count > 0 && !how.one_tree)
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

struct summing prepare_means(struct arena *memory, int n, struct parts parts)
{
    const int row_bits = 64 - __builtin_clzll((uint64_t)n);
    return (struct summing){
        n,
        (n / CHUNKS / WARP + 2) * WARP,
        63 - row_bits,
        parts,
        arena_zeros(memory, parts.count, sizeof(struct tally)),
        .means = arena_alloc(memory, parts.count, sizeof(double)),
        .offsets = parts.literal ? arena_zeros(memory, parts.count, sizeof(double)) : NULL};
}

void add_means(struct plan *plan, struct summing in, double *values, enum on_literal on_literal)
{
    in.on_literal = on_literal;
    const struct shape chunks = {(in.n - 1) / in.chunk + 1, F64, WHOLE_WARP, .row_cost = in.chunk};
    in.values = values;
    plan_add(plan, STEP(TALLY_LARGEST, chunks, in));
    plan_add(plan, STEP(TALLY_SUMS, chunks, in));
    plan_add(plan, STEP(FINISH_MEANS, vector_shape(in.parts.count, F64), in));
}

void add_subtraction(struct plan *plan, struct summing in, double *values)
{
    in.values = values;
    plan_add(plan, STEP(SUBTRACT_MEANS, vector_shape(in.n, F64), in));
}

struct summing means_of(struct arena *memory, int n, struct parts parts, double *values)
{
    struct summing in = prepare_means(memory, n, parts);
    struct plan plan = {memory, .repeats = 1};
    in.largest = arena_alloc(memory, parts.count, sizeof *in.largest);
    add_means(&plan, in, values, ZERO);
    plan_run(&plan);
    return in;
}

struct summing measure_parts(struct arena *memory, struct measuring in)
{
    struct arena scratch = {memory->queue};
    in.values = arena_alloc(&scratch, in.a.n, sizeof *in.values);
    queue_run(memory->queue, STEP(MEASURE_ROWS, in.a.shape, in));
    const struct summing results = means_of(memory, in.a.n, in.parts, in.values);
    arena_free(&scratch);
    return results;
}

void count_rows(struct arena *memory, const struct matrix *a, double in_all, struct parts *parts)
{
    struct arena scratch = {memory->queue};
    const double *sums = parts->count == 1
                             ? &in_all
                             : measure_parts(&scratch, (struct measuring){*a, *parts, ONE}).means;
    parts->sizes = arena_copy(memory, sums, parts->count, sizeof *sums);
    arena_free(&scratch);
}
