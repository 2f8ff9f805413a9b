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

static void choose_roots_alone(struct queue *queue, struct aggregation in)
{
    const struct sparse *a = &in.of.m.a;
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
}

static void choose_roots(struct queue *queue, const struct window *window, struct aggregation in)
{
    const struct sparse *a = &in.of.m.a;
    struct arena scratch = {queue};
    in.strong = arena_alloc(&scratch, a->count, sizeof *in.strong);
    in.degree = arena_alloc(&scratch, a->rows, sizeof *in.degree);
    in.state = arena_alloc(&scratch, a->rows, sizeof *in.state);
    in.unfinished = arena_alloc(&scratch, 1, sizeof *in.unfinished);
    queue_run(queue, STEP(LIST_STRONG, for_storing(teams_on(a)), in));
    if (window)
        choose_roots_across_ranks(queue, window, &in);
    else
        choose_roots_alone(queue, in);
    arena_free(&scratch);
}

/* Leaves each row with the name of its aggregate's root, and a 1 in the numbers of those. */
static void find_aggregates(struct arena *scratch, const struct window *window,
                            struct aggregation *in)
{
    struct queue *queue = scratch->queue;
    const struct sparse *a = &in->of.m.a;
    const double rows = (double)rows_in_all(a);
    in->hub_length =
        (int)smaller(larger(SHORTEST_HUB, HUB_FACTOR * (double)count_in_all(a) / rows), rows);
    in->strongest = arena_alloc(scratch, a->rows, sizeof *in->strongest);
    in->aggregate = arena_alloc(scratch, a->rows, sizeof *in->aggregate);
    in->renaming = window ? (int)window->on_host.start - first_own(window) : 0;
    queue_run(queue, STEP(ASSIGN_ROLES, teams_on(a), *in));
    fill_halo(queue, window, in->strongest, sizeof *in->strongest);
    choose_roots(queue, window, *in);

    in->next_aggregate = arena_alloc(scratch, a->rows, sizeof *in->next_aggregate);
    in->numbers = arena_alloc(scratch, a->rows + 1, sizeof *in->numbers);
    for (int pass = BY_STRONG; pass <= BY_LEANING_OR_ALONE; pass++) {
        in->joining = pass;
        fill_halo(queue, window, in->aggregate, sizeof *in->aggregate);
        queue_run(queue, STEP(JOIN, rows_on(a), *in));
        int *joined = in->next_aggregate;
        in->next_aggregate = in->aggregate;
        in->aggregate = joined;
    }
}

static int number_aggregates(struct queue *queue, const struct aggregation *in)
{
    const int rows = in->of.m.a.rows, count = (int)counts_to_starts(queue, in->numbers, rows, 0);
    queue_run(queue, STEP(NUMBER_AGGREGATES, vector_shape(rows, F32), *in));
    return count;
}

void take_transpose(struct arena *memory, struct weighing *in, int aggregates)
{
    in->p.transpose.rows = aggregates;
    in->p.transpose.starts = arena_zeros(memory, aggregates + 1, sizeof(int64_t));
}

void transpose_weights(struct arena *memory, struct weighing *in, int rows)
{
    struct queue *queue = memory->queue;
    struct sparse *transpose = &in->p.transpose;
    transpose->count = counts_to_starts(queue, transpose->starts, transpose->rows, 0);
    take_entries(memory, transpose);

    struct arena scratch = {queue};
    in->cursors = arena_copy(&scratch, transpose->starts, transpose->rows, sizeof *in->cursors);
    in->keys = arena_alloc(&scratch, transpose->count, sizeof *in->keys);
    queue_run(queue, STEP(BIN_WEIGHTS, vector_shape(rows, F32), *in));
    sort_rows(queue, transpose->starts, transpose->rows, in->keys, transpose->count);
    queue_run(queue, STEP(UNPACK_WEIGHTS, for_storing(teams_on(transpose)), *in));
    arena_free(&scratch);
}

static struct prolongation weigh(struct arena *memory, struct weighing in, int aggregates)
{
    const struct sparse *a = &in.of.of.m.a;
    take_transpose(memory, &in, aggregates);
    queue_run(memory->queue, STEP(WEIGH, rows_on(a), in));
    transpose_weights(memory, &in, a->rows);
    return in.p;
}

bool prolong_from_aggregates(struct arena *memory, struct sparse_level *level,
                             const struct graph_survey *survey, double most, bool smoothed)
{
    struct queue *queue = memory->queue;
    struct arena scratch = {queue};
    const struct window *window = cut_window(level);
    struct weighing in = {{*survey}, smoothed};
    find_aggregates(&scratch, window, &in.of);
    const int64_t *cuts = window ? number_across_ranks(&scratch, window, &in.of) : NULL;
    const int aggregates = cuts ? (int)cuts[count_ranks(queue)] : number_aggregates(queue, &in.of);
    const bool worthwhile = aggregates > 0 && aggregates < most;
    if (worthwhile) {
        in.p.rows = arena_alloc(memory, survey->m.a.rows, sizeof *in.p.rows);
        in.p.deficit = arena_alloc(memory, survey->m.a.rows, sizeof *in.p.deficit);
        if (cuts)
            weigh_across_ranks(memory, level, in, cuts);
        else
            level->p = weigh(memory, in, aggregates);
    }
    arena_free(&scratch);
    return worthwhile && queue_ok(queue);
}
