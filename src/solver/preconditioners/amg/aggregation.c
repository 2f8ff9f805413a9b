/* The aggregates of one level, and the prolongation from them. */
#include "solver/preconditioners/amg/amg.h"
#include "solver/sorting/sorting.h"

/* A hub is longer than both of these: some entries, and some times the mean. */
enum { SHORTEST_HUB = 64, HUB_FACTOR = 8 };

/* Rounds between two looks at whether any row is still undecided. */
enum { ROUNDS = 4 };

/* Most rows have little to do here, so teams pay only where strong neighbours are many. */
static struct shape root_shape(const struct sparse *a)
{
    enum { MANY_NEIGHBOURS = 24 };
    struct shape shape = teams_on(a);
    shape.form = shape.row_cost < MANY_NEIGHBOURS && shape.form & UNROLLED_BITS ? 1 : ANY;
    shape.extents.starts = NULL;
    return shape;
}

static void choose_roots(struct queue *queue, struct aggregation in)
{
    const struct sparse *a = &in.of.m.a;
    struct arena scratch = {queue};
    in.strong = arena_alloc(&scratch, a->count, sizeof *in.strong);
    in.degree = arena_alloc(&scratch, a->rows, sizeof *in.degree);
    in.state = arena_alloc(&scratch, a->rows, sizeof *in.state);
    in.unfinished = arena_alloc(&scratch, 1, sizeof *in.unfinished);
    queue_run(queue, STEP(LIST_STRONG, for_storing(teams_on(a)), in));
    for (int unfinished = 1; unfinished && queue_ok(queue);) {
        for (int round = 1; round <= ROUNDS; round++) {
            if (round == 1 || round == ROUNDS)
                queue_zero(queue, in.unfinished, sizeof unfinished);
            struct step step = STEP(CHOOSE_ROOTS, root_shape(a), in);
            step.backwards = round % 2;
            queue_run(queue, step);
        }
        queue_copy(queue, &unfinished, in.unfinished, sizeof unfinished);
    }
    arena_free(&scratch);
}

static struct shape rows_of(const struct sparse *a)
{
    return (struct shape){a->rows, F32, .row_cost = teams_on(a).row_cost};
}

int find_aggregates(struct arena *scratch, struct aggregation *in)
{
    struct queue *queue = scratch->queue;
    const struct sparse *a = &in->of.m.a;
    in->hub_length =
        (int)smaller(larger(SHORTEST_HUB, HUB_FACTOR * (double)a->count / a->rows), a->rows);
    in->strongest = arena_alloc(scratch, a->rows, sizeof *in->strongest);
    in->aggregate = arena_alloc(scratch, a->rows, sizeof *in->aggregate);
    queue_run(queue, STEP(ASSIGN_ROLES, teams_on(a), *in));
    choose_roots(queue, *in);

    in->next_aggregate = arena_alloc(scratch, a->rows, sizeof *in->next_aggregate);
    in->numbers = arena_alloc(scratch, a->rows + 1, sizeof *in->numbers);
    for (int pass = BY_STRONG; pass <= BY_LEANING_OR_ALONE; pass++) {
        in->joining = pass;
        queue_run(queue, STEP(JOIN, rows_of(a), *in));
        int *joined = in->next_aggregate;
        in->next_aggregate = in->aggregate;
        in->aggregate = joined;
    }
    const int aggregates = (int)counts_to_starts(queue, in->numbers, a->rows, 0);
    queue_run(queue, STEP(NUMBER_AGGREGATES, vector_shape(a->rows, F32), *in));
    return aggregates;
}

struct prolongation make_prolongation(struct arena *memory, const struct aggregation *of,
                                      int aggregates, bool smoothed)
{
    struct queue *queue = memory->queue;
    const struct sparse *a = &of->of.m.a;
    struct weighing in = {*of, smoothed};
    struct sparse *transpose = &in.p.transpose;
    in.p.rows = arena_alloc(memory, a->rows, sizeof *in.p.rows);
    in.p.deficit = arena_alloc(memory, a->rows, sizeof *in.p.deficit);
    transpose->rows = aggregates;
    transpose->starts = arena_zeros(memory, aggregates + 1, sizeof *transpose->starts);
    queue_run(queue, STEP(WEIGH, rows_of(a), in));
    transpose->count = counts_to_starts(queue, transpose->starts, aggregates, 0);
    take_entries(memory, transpose);

    struct arena scratch = {queue};
    in.cursors = arena_copy(&scratch, transpose->starts, aggregates, sizeof *in.cursors);
    in.keys = arena_alloc(&scratch, transpose->count, sizeof *in.keys);
    queue_run(queue, STEP(BIN_WEIGHTS, vector_shape(a->rows, F32), in));
    sort_rows(queue, transpose->starts, aggregates, in.keys, transpose->count);
    queue_run(queue, STEP(UNPACK_WEIGHTS, for_storing(teams_on(transpose)), in));
    arena_free(&scratch);
    return in.p;
}
