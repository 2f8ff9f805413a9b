/* The coarse matrix P'AP on several ranks. The owner of an aggregate fetches whole rows of AP,
 * never partial sums, so each entry is formed as in one process. Ghosts' rows are empty. */
#include "solver/preconditioners/amg/amg.h"

/* A level's row costs about as much as this many points of a grid. */
enum { POINTS_AN_UNKNOWN = 8 };

struct forming {
    struct arena *memory, *scratch;
    struct sparse_level *fine, coarse;
    struct sparse own_ap, ap; /* on the fine level's window, and on that of the contributors */
    struct row_fetch ap_fetch;
};

static struct row_numbers columns_of_p(const struct sparse_level *fine)
{
    return (struct row_numbers){(int *)fine->p.rows, fine->window->rows, WEIGHTS,
                                sizeof *fine->p.rows / sizeof(int)};
}

static struct row_numbers columns_of(const struct sparse *a)
{
    return plain_numbers(a->columns, a->count);
}

static struct sparse fetch_rows(struct arena *memory, const struct row_fetch *fetch, int rows,
                                const struct sparse *held)
{
    struct sparse a = {rows, fetch->count, fetch->starts};
    take_entries(memory, &a);
    fetch_entries(memory->queue, fetch, held->columns, a.columns, sizeof *a.columns);
    fetch_entries(memory->queue, fetch, held->values, a.values, sizeof *a.values);
    return a;
}

/* Leaves the whole system's columns in both P and AP. */
static void form_ap(struct forming *f, const struct graph_survey *survey)
{
    struct queue *queue = f->memory->queue;
    struct arena own = {queue};
    struct sparse_level *fine = f->fine;
    const struct cut_transfer *cut = &fine->cut;
    struct row_set columns = {&own};
    include_numbers(&columns, cut->cuts, columns_of_p(fine));
    const struct window *near = make_window(&own, cut->cuts, &columns);
    to_window(queue, near, columns_of_p(fine));

    struct sparse_product ap = {fine->graph.a,         .diagonal = survey->diagonal,
                                fine->p.rows,          survey->norms,
                                near ? near->rows : 0, .sorted = fine->size > 1};
    lay_out_product(&own, &ap, NULL);
    fill_product(&own, &ap);
    from_window(queue, near, columns_of_p(fine));
    from_window(queue, near, columns_of(&ap.out));
    f->own_ap = ap.out;
    f->ap_fetch = plan_fetch(f->scratch, cut->contributors,
                             own_part(fine->window, ap.out.starts, sizeof *ap.out.starts));
    f->ap = fetch_rows(f->scratch, &f->ap_fetch, cut->contributors->rows, &ap.out);
    if (fine->size > 1) /* its blocks are still to be made */
        arena_adopt(f->scratch, &own);
    arena_free(&own);
}

static void choose_coarse_window(struct forming *f)
{
    struct queue *queue = f->memory->queue;
    struct sparse_level *fine = f->fine, *coarse = &f->coarse;
    const int64_t *cuts = fine->cut.cuts, nodes = cuts[count_ranks(queue)];
    const int64_t points = POINTS_AN_UNKNOWN * nodes * coarse->size;
    coarse->gathered = nodes * coarse->size <= DENSE_UNKNOWNS ||
                       device_chooses(queue->device, USE_GATHERING,
                                      points <= queue->device->tuning.gathered_points);
    struct row_set ghosts = {f->scratch};
    include_rows(&ghosts, 0, coarse->gathered ? nodes : 0);
    include_numbers(&ghosts, cuts, columns_of_p(fine));
    include_numbers(&ghosts, cuts, columns_of(&f->ap));
    coarse->window = make_window(f->memory, cuts, &ghosts);
    to_window(queue, coarse->window, columns_of_p(fine));
    to_window(queue, coarse->window, columns_of(&f->ap));
    if (fine->size > 1)
        to_window(queue, coarse->window, columns_of(&f->own_ap));
}

/* Gives the fine level its two transfers, on the coarse window. */
static void lay_out_transfers(struct forming *f)
{
    struct sparse_level *fine = f->fine;
    const struct cut_transfer *cut = &fine->cut;
    const struct window *window = f->coarse.window;
    if (fine->positions)
        f->coarse.positions = spread(f->memory, window, cut->centroids, 3 * sizeof(double));
    fine->p.fine_positions = fine->positions;
    fine->p.coarse_positions = f->coarse.positions;

    fine->down = fine->p;
    fine->down.fine_positions = cut->positions;
    struct sparse *transpose = &fine->down.transpose;
    *transpose = cut->transpose;
    transpose->rows = window->rows;
    transpose->starts = arena_alloc(f->memory, window->rows + 1, sizeof *transpose->starts);
    queue_run(f->memory->queue, STEP(EMBED_ROWS, vector_shape(window->rows + 1, F32),
                                     {*transpose, cut->transpose, numbering_of(window)}));
    fine->contributions =
        arena_alloc(f->memory, (int64_t)cut->contributors->rows * fine->size, sizeof(float));
}

/* P'v on the coarse window, for a v on the fine one. */
static float *restrict_across(struct forming *f, struct arena *memory, const float *v)
{
    const struct sparse_level *fine = f->fine;
    const float *all =
        spread(f->scratch, fine->cut.contributors, own_part(fine->window, v, sizeof *v), sizeof *v);
    float *coarse = restricted(memory, fine->down, all);
    fill_halo(memory->queue, f->coarse.window, coarse, sizeof *coarse);
    return coarse;
}

static void form_blocks(struct forming *f)
{
    struct sparse_level *fine = f->fine;
    const int values = fine->size * f->coarse.size;
    const struct sparse own = blocks_by_p(f->scratch, fine, f->own_ap);
    f->ap.values = arena_alloc(f->scratch, f->ap.count * values, sizeof(float));
    fetch_entries(f->memory->queue, &f->ap_fetch, own.values, f->ap.values, values * sizeof(float));
    form_coarse_blocks(f->memory, fine->down, f->ap, &f->coarse);
}

static float *fetch_blocks(struct arena *memory, const struct row_fetch *fetch,
                           const struct sparse_level *level)
{
    const int values = level->size * level->size;
    float *blocks = take_values(memory, fetch->count * values);
    fetch_entries(memory->queue, fetch, level->m.a.values, blocks, values * sizeof *blocks);
    return blocks;
}

/* Of a pair that straddles a cut, only one entry stands. A gathered level then gets all its rows.
 */
static void settle_pairs(struct forming *f, const float *bounds)
{
    struct queue *queue = f->memory->queue;
    struct sparse_level *coarse = &f->coarse;
    const struct window *window = coarse->window;
    struct sparse *a = &coarse->graph.a, named = *a;
    const struct row_fetch fetch = plan_fetch(coarse->gathered ? f->memory : f->scratch, window,
                                              own_part(window, a->starts, sizeof *a->starts));
    named.columns = arena_copy(f->scratch, a->columns, a->count, sizeof *a->columns);
    from_window(queue, window, columns_of(&named));
    struct mirroring in = {*a, fetch_rows(f->scratch, &fetch, a->rows, &named),
                           numbering_of(window), bounds};
    queue_run(queue, STEP(TAKE_MIRRORS, rows_on(a), in));
    if (coarse->size > 1) {
        in.own = coarse->m.a;
        in.all.values = fetch_blocks(f->scratch, &fetch, coarse);
        in.size = coarse->size;
        queue_run(queue, STEP(TAKE_MIRROR_BLOCKS, rows_on(a), in));
    }
    if (!coarse->gathered)
        return;
    float *blocks = coarse->size > 1 ? fetch_blocks(f->memory, &fetch, coarse) : NULL;
    coarse->m.a = *a = fetch_rows(f->memory, &fetch, a->rows, a);
    coarse->m.a.values = blocks;
}

static bool form_level(struct forming *f, const struct graph_survey *survey, int64_t most)
{
    struct queue *queue = f->memory->queue;
    struct sparse_level *fine = f->fine;
    fine->p.rows = spread(f->memory, fine->window, fine->cut.rows, sizeof *fine->p.rows);
    fine->p.deficit = spread(f->scratch, fine->window, fine->cut.deficit, sizeof *fine->p.deficit);
    form_ap(f, survey);
    choose_coarse_window(f);
    if (!queue_ok(queue))
        return true;
    lay_out_transfers(f);

    struct sparse_product pap = {fine->down.transpose, f->ap,
                                 .bounds = restrict_across(f, f->scratch, survey->norms),
                                 f->coarse.window->rows, .sorted = true};
    lay_out_product(f->memory, &pap, NULL);
    count_whole(queue, f->coarse.window, &pap.out);
    if (pap.out.whole_count > most)
        return false;
    fill_product(f->memory, &pap);
    queue_run(queue, STEP(SYMMETRISE, for_storing(teams_on(&pap.out)), pap));
    f->coarse.graph = (struct level_matrix){
        pap.out, restrict_across(f, f->memory, row_sums_by_p(f->scratch, fine))};
    if (fine->size > 1)
        form_blocks(f);
    settle_pairs(f, pap.bounds);
    return true;
}

bool form_cut_level(struct arena *memory, struct sparse_level *fine,
                    const struct graph_survey *survey, int64_t most)
{
    struct arena trial = {memory->queue}, scratch = {memory->queue};
    struct forming f = {&trial, &scratch, fine, {.size = fine->p.coarse_size}};
    const bool sparse_enough = !queue_ok(memory->queue) || form_level(&f, survey, most);
    if (sparse_enough) {
        fine[1] = f.coarse;
        arena_adopt(memory, &trial);
    }
    arena_free(&trial);
    arena_free(&scratch);
    return sparse_enough;
}

void count_whole(struct queue *queue, const struct window *window, struct sparse *a)
{
    int64_t first = 0, end = 0;
    if (!window || !queue_ok(queue))
        return;
    queue_copy(queue, &first, a->starts + first_own(window), sizeof first);
    queue_copy(queue, &end, a->starts + window->on_host.end, sizeof end);
    a->whole_rows = window->whole;
    a->whole_count = ranks_sum(queue, end - first);
}
