/* Aggregation on several ranks. Aggregates grow across the cuts just as in one process. Each
 * belongs to the rank that owns its root. */
#include "solver/preconditioners/amg/amg.h"
#include "solver/sorting/sorting.h"

/* Rounds between two looks at whether any row is still undecided. */
enum { ROUNDS = 2 };

void choose_roots_across_ranks(struct queue *queue, const struct window *window,
                               const struct aggregation *of)
{
    struct arena scratch = {queue};
    struct plan rounds = {&scratch, .repeats = ROUNDS};
    const struct shape own = {window->on_host.end, F32, .first = first_own(window)};
    const struct claiming in = {*of, arena_alloc(&scratch, window->rows, sizeof *in.claims),
                                arena_alloc(&scratch, window->rows, sizeof *in.nearby)};
    queue_run(queue, STEP(STAKE_CLAIMS, own, in));
    add_halo(&rounds, window, in.claims, sizeof *in.claims);
    plan_add(&rounds, STEP(HEAR_CLAIMS, own, in));
    add_halo(&rounds, window, in.nearby, sizeof *in.nearby);
    plan_add(&rounds, STEP(SETTLE_CLAIMS, own, in));

    /* The last roots' neighbours hear of them in a round that finds no row undecided. */
    for (int unfinished = 1; ranks_maximum(queue, unfinished) && queue_ok(queue);) {
        queue_zero(queue, of->unfinished, sizeof unfinished);
        plan_run(&rounds);
        queue_copy(queue, &unfinished, of->unfinished, sizeof unfinished);
    }
    arena_free(&scratch);
}

int64_t *number_across_ranks(struct arena *memory, const struct window *window,
                             const struct aggregation *in)
{
    struct queue *queue = memory->queue;
    struct arena scratch = {queue};
    const int own = count_own(window);
    int64_t *numbers = own_part(window, in->numbers, sizeof *numbers);
    int64_t *cuts = ranks_cuts(
        memory,
        counts_to_starts(queue, arena_copy(&scratch, numbers, own + 1, sizeof *numbers), own, 0));
    counts_to_starts(queue, numbers, own, cuts ? cuts[own_rank(queue)] : 0);

    struct aggregation by_roots = {.aggregate = own_part(window, in->aggregate, sizeof(int))};
    struct row_set far = {&scratch};
    include_numbers(&far, window->cuts, plain_numbers(by_roots.aggregate, own));
    const struct window *roots = make_window(&scratch, window->cuts, &far);
    to_window(queue, roots, plain_numbers(by_roots.aggregate, own));
    by_roots.numbers = spread(&scratch, roots, numbers, sizeof *numbers);
    queue_run(queue, STEP(NUMBER_AGGREGATES, vector_shape(own, F32), by_roots));
    fill_halo(queue, window, in->aggregate, sizeof *in->aggregate);
    arena_free(&scratch);
    return cuts;
}

/* Tells each rank which of the own rows have a weight on its aggregates. Without a list to fill,
 * this counts them. */
static void list_contributions(const struct queue *queue, const struct window *window,
                               const struct cut_transfer *cut, const struct interpolation *rows,
                               struct parcels list)
{
    const int64_t first = cut->cuts[own_rank(queue)], end = cut->cuts[own_rank(queue) + 1];
    for (int i = 0; i < count_own(window); i++)
        for (int s = 0; s < WEIGHTS; s++) {
            const int column = rows[i].column[s];
            if (rows[i].weight[s] <= 0 || (first <= column && column < end))
                continue;
            int64_t *next = &list.cuts[owner_of(cut->cuts, count_ranks(queue), column) + 1];
            if (list.items)
                ((int64_t *)list.items)[*next] = window->on_host.start + i;
            ++*next;
        }
}

static const struct window *find_contributors(struct arena *memory, const struct window *window,
                                              const struct cut_transfer *cut)
{
    struct queue *queue = memory->queue;
    struct arena scratch = {queue};
    const struct interpolation *rows =
        arena_to_host(&scratch, cut->rows, count_own(window), sizeof *rows);
    struct parcels list = {.cuts = arena_host(&scratch, count_ranks(queue) + 1, sizeof(int64_t))};
    if (list.cuts) {
        list_contributions(queue, window, cut, rows, list);
        list.items =
            arena_host_room(&scratch, to_cursors(list.cuts, count_ranks(queue)), sizeof(int64_t));
    }
    if (list.items)
        list_contributions(queue, window, cut, rows, list);
    const struct parcels told = ranks_deliver(&scratch, list, sizeof(int64_t));
    struct row_set ghosts = {&scratch};
    for (int64_t k = 0; told.cuts && k < told.cuts[count_ranks(queue)]; k++)
        include_row(&ghosts, ((const int64_t *)told.items)[k]);
    const struct window *contributors = make_window(memory, window->cuts, &ghosts);
    arena_free(&scratch);
    return contributors;
}

void weigh_across_ranks(struct arena *memory, struct sparse_level *level, struct weighing in,
                        const int64_t *cuts)
{
    struct queue *queue = memory->queue;
    struct arena scratch = {queue};
    const struct window *window = level->window;
    const int ranks = count_ranks(queue), rank = own_rank(queue);
    struct cut_transfer *cut = &level->cut;
    in.first_aggregate = (int)smaller((double)cuts[rank], (double)cuts[ranks] - 1);
    queue_run(queue, STEP(WEIGH, rows_on(&in.of.of.m.a), in));
    *cut = (struct cut_transfer){arena_host_copy(memory, cuts, (ranks + 1) * sizeof *cuts),
                                 own_part(window, in.p.rows, sizeof *in.p.rows),
                                 own_part(window, in.p.deficit, sizeof *in.p.deficit)};
    cut->contributors = find_contributors(memory, window, cut);
    if (!cut->contributors)
        return;

    const int rows = cut->contributors->rows;
    in.p.rows = spread(&scratch, cut->contributors, cut->rows, sizeof *cut->rows);
    take_transpose(memory, &in, (int)(cuts[rank + 1] - cuts[rank]));
    queue_run(queue, STEP(COUNT_WEIGHTS, vector_shape(rows, F32), in));
    transpose_weights(memory, &in, rows);
    level->p = (struct prolongation){.transpose = in.p.transpose};
    cut->transpose = in.p.transpose;
    cut->transpose.whole_rows = cuts[ranks];
    cut->transpose.whole_count = ranks_sum(queue, cut->transpose.count);
    arena_free(&scratch);
}
