/* The null space: a constant on each connected part whose rows sum to zero. */
#include "solver/parts/parts.h"

/* Keeps the parts whose sums are zero or rounding. Returns false if there are none. */
static bool judge(struct arena *memory, struct stored_matrix *stored)
{
    const struct matrix *a = &stored->reference;
    struct properties *known = &stored->known;
    struct queue *queue = memory->queue;
    struct arena scratch = {queue};
    struct null_space *null = &known->null_space;
    null->parts.literal = arena_zeros(memory, null->parts.count, sizeof *null->parts.literal);
    struct judging in = {null->parts,
                         .excess_sums = arena_alloc(memory, null->parts.count, sizeof(double)),
                         stored->whole.n, known->some_deficit};
    for (enum measure measure = ROW_SUM; measure <= COUPLING_FINENESS; measure++) {
        const struct summing results = measure_parts(
            &scratch, stored,
            (struct measuring){.parts = in.parts, measure, power_of_two(1, known->exponent)});
        in.means[measure] = results.means;
        in.largest[measure] = results.largest;
    }
    const struct totals all =
        queue_measure(queue, STEP(JUDGE_PARTS, vector_shape(in.parts.count, F64), in));
    arena_free(&scratch);
    if (all.of[GREATEST_SLACK] > 0)
        known->bottleneck = smaller(known->bottleneck, 1 / all.of[GREATEST_SLACK]);
    if (all.of[NULL_PARTS] == 0)
        return false;

    null->literal_parts = (int)all.of[LITERAL_PARTS];
    null->leak = sqrt(all.of[LEAK_SQUARES]);
    null->excess_sums = in.excess_sums;
    struct arena excess = {queue};
    double *taken = arena_alloc(&excess, a->n, sizeof *taken);
    queue_run(queue, STEP(ABSORB_SUMS, a->shape, {*a, in.parts, taken}));
    if (all.of[NULL_PARTS] > null->literal_parts) {
        null->excess = taken;
        arena_adopt(memory, &excess);
    }
    arena_free(&excess);
    if (null->literal_parts > 0) {
        null->mended_diagonal = arena_alloc(memory, a->n, sizeof *null->mended_diagonal);
        queue_run(queue, STEP(MEND_DIAGONAL, a->shape, {*a, in.parts, null->mended_diagonal}));
    }
    return true;
}

void swap_diagonals(struct queue *queue, const struct linear_operator *a)
{
    double *other = a->known.null_space.mended_diagonal;
    if (other)
        queue_run(queue, STEP(SWAP_DIAGONAL, a->entries->reference.shape,
                              {a->entries->reference, .diagonal = other}));
}

void find_null_space(struct stored_matrix *a, int *planted, double least_share)
{
    struct properties *known = &a->known;
    if (least_share >= SLIGHT_SUM)
        return;
    if (least_share > ASSEMBLY_SHARE && !known->some_deficit) { /* as in a long time step */
        known->bottleneck = smaller(known->bottleneck, least_share * known->least_diagonal);
        return;
    }

    struct arena own = {a->memory.queue};
    struct parts *parts = &known->null_space.parts;
    struct found_parts found;
    *parts = find_parts(
        &own, a, (struct labelling){.firm = known->bottleneck, .grounds = true, .parents = planted},
        &found);
    if (found.greatest_weak > 0) { /* some of those may hang on by weak couplings */
        const int firm_count = parts->count;
        arena_free(&own);
        *parts = find_parts(&own, a, (struct labelling){.firm = 0, .grounds = true}, &found);
        known->bottleneck = parts->count < firm_count ? 0 : known->bottleneck;
    }
    if (parts->count > 0)
        count_rows(&own, a, found.rows, parts);
    if (parts->count > 0 && (found.greatest_share <= VANISHING_SUM || judge(&own, a)))
        arena_adopt(&a->memory, &own);
    else
        *parts = (struct parts){0};
    arena_free(&own);
}

static double removed_norm(struct queue *queue, struct projecting in, struct shape rows)
{
    in.scale = power_of_two(1, 0);
    const double largest =
        queue_measure(queue, STEP(MEASURE_REMOVED, rows, in)).of[LARGEST_REMOVED];
    if (largest == 0)
        return 0;
    in.scale = power_of_two(1, -exponent_of(largest));
    const double squares =
        queue_measure(queue, STEP(MEASURE_REMOVED, rows, in)).of[REMOVED_SQUARES];
    return ldexp(sqrt(squares), exponent_of(largest));
}

double project(struct queue *queue, const struct linear_operator *a, const double *b,
               double *projected)
{
    const struct parts parts = a->known.null_space.parts;
    const struct shape rows = all_rows(a, F64);
    const struct projecting in = {a->known.diagonal, a->known.values.pivots, b, projected};
    queue_run(queue, STEP(CLEAR_EMPTY, rows, in));
    if (parts.count > 0) {
        struct arena scratch = {queue};
        struct plan plan = {&scratch, .repeats = 2}; /* a large mean leaves its rounding behind */
        const struct summing means = prepare_means(&scratch, a->entries, parts);
        add_means(&plan, means, projected, ITS_MEAN);
        add_subtraction(&plan, means, projected);
        plan_run(&plan);
        arena_free(&scratch);
    }
    return removed_norm(queue, in, rows);
}
