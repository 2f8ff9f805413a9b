/* The finest level on several ranks. Its cuts lie between planes, where CG's lie between tiles, so
 * the matrix and the vectors cross from the one to the other. */
#include "kernels/ranks/kernels.h"
#include "kernels/runtime/share.h"
#include "solver/preconditioners/multigrid/multigrid.h"

static int rows_in_plane(const struct grid *grid)
{
    return grid->side[X_AXIS] * grid->side[Y_AXIS];
}

static const int64_t *cut_planes(struct arena *memory, const struct window *window,
                                 const struct grid *whole, int step)
{
    const int64_t rows = (int64_t)rows_in_plane(whole) * step, side = whole->side[Z_AXIS];
    int64_t *cuts = arena_host(memory, count_ranks(memory->queue) + 1, sizeof *cuts);
    for (int rank = 0; cuts && rank <= count_ranks(memory->queue); rank++) {
        const int64_t nearest = (window->cuts[rank] + rows / 2) / rows * step;
        cuts[rank] = window->cuts[rank] < window->whole && nearest < side ? nearest : side;
    }
    return cuts;
}

static void plan_leaves(struct arena *memory, const struct grid *whole, struct finest_slab *own)
{
    const int ranks = count_ranks(memory->queue), rank = own_rank(memory->queue);
    const int area = area_of_plane(whole) / QUAD;
    int64_t *layers = arena_host(memory, ranks + 1, sizeof *layers);
    for (int k = 0; layers && k <= ranks; k++)
        layers[k] = (own->slab->cuts[k] + LEAF_PLANES - 1) / LEAF_PLANES;
    const int64_t *cuts = scaled_cuts(memory, layers, area, true);
    if (!layers || !cuts)
        return;
    const int64_t count = cuts[rank + 1] - cuts[rank];
    const int64_t place =
        own->slab->first / LEAF_PLANES * (int64_t)area + cuts[rank] - layers[rank] * area;
    const struct stretch tiles = {cuts[rank], count, count > 0 ? place : 0};
    own->leaves = (struct shape){(int)(tiles.place + count), F32, .first = (int)tiles.place,
                                 make_share(memory, cuts, 0)};
    own->to_leaves = make_route(memory, scaled_cuts(memory, layers, area, false), &tiles, 1);
}

static void plan_mixed_precision(struct arena *memory, const struct grid *whole,
                                 struct finest_slab *own)
{
    const struct slab *slab = own->slab;
    const struct queue *queue = memory->queue;
    /* r builds on itself, so q must be right wherever r is worked out. */
    const struct planes for_q =
        slab->wraps ? slab->live : planes_around(queue, slab->cuts, whole, B_DEPTH, B_DEPTH);
    const struct planes for_p = planes_around(queue, slab->cuts, whole, 1, overhang_of(whole) + 1);
    own->for_q = route_to_planes(memory, slab->tiles.cuts, area_of_plane(whole), for_q, slab->held);
    own->for_p = route_to_planes(memory, slab->cuts, 1, for_p, slab->held);
    plan_leaves(memory, whole, own);
}

struct finest_slab cut_finest(struct arena *memory, const struct window *window,
                              const struct grid *whole, int width)
{
    const int step = width ? LEAF_PLANES : 2, area = rows_in_plane(whole);
    const int64_t *cuts = cut_planes(memory, window, whole, step);
    struct finest_slab own = {make_slab(memory, cuts, whole, NULL, step, false)};
    if (!own.slab)
        return own;
    const struct stretch own_rows = {window->on_host.start, count_own(window)};
    own.to_grid = route_to_planes(memory, window->cuts, area, own.slab->live, own.slab->held);
    own.to_rows = make_route(memory, scaled_cuts(memory, cuts, area, false), &own_rows, 1);
    if (width)
        plan_mixed_precision(memory, whole, &own);
    return own;
}

static bool has_whole_offsets(const struct stored_matrix *matrix)
{
    bool same = !matrix->reference.slices && matrix->uppers == matrix->whole.uppers &&
                matrix->window->on_host.runs == 1;
    for (int d = 1; same && d <= matrix->uppers; d++)
        same = matrix->offsets[d] == matrix->whole.offsets[d];
    return same;
}

/* The own rows' diagonals at the whole matrix's offsets. Mostly they are stored just so. */
static struct matrix own_diagonals(struct arena *scratch, const struct stored_matrix *matrix)
{
    const struct outline *whole = &matrix->whole;
    const struct matrix a = matrix->reference;
    if (has_whole_offsets(matrix))
        return (struct matrix){.values = own_part(matrix->window, a.values, sizeof(double)),
                               .pitch = a.pitch};

    const int rows = count_own(matrix->window), uppers = (int)whole->uppers;
    const struct exporting in = {
        a,
        numbering_of(matrix->window),
        .values = arena_zeros(scratch, (uppers + 1) * pitch_for(rows), sizeof(double)),
        arena_to_device(scratch, whole->offsets, uppers + 1, sizeof *whole->offsets),
        uppers,
        pitch_for(rows)};
    queue_run(scratch->queue,
              STEP(EXPORT_DIAGONALS, ((struct shape){rows, F64, a.shape.form & SLICED}), in));
    return (struct matrix){.values = in.values, .pitch = in.pitch};
}

/* Where the two cuts agree, the rows to load are the rank's own, and are read where they lie. */
struct matrix diagonals_on_slab(struct arena *scratch, const struct stored_matrix *matrix,
                                const struct grid *grid, const struct slab *slab)
{
    struct queue *queue = scratch->queue;
    const struct window *window = matrix->window;
    const int area = rows_in_plane(grid), n = area * grid->side[Z_AXIS];
    const int64_t first = slab->cuts[own_rank(queue)] * area,
                  count = (int64_t)(slab->end - slab->first) * area;
    const bool is_at_hand = has_whole_offsets(matrix) && !slab->wraps && overhang_of(grid) == 0 &&
                            first == window->on_host.start && count == count_own(window);
    const struct planes wanted = is_at_hand ? (struct planes){0} : slab->live;

    struct arena own_memory = {queue};
    const struct matrix own = own_diagonals(&own_memory, matrix);
    const struct route *route =
        route_to_planes(&own_memory, window->cuts, area, wanted, slab->held);
    const int64_t pitch = is_at_hand ? own.pitch : pitch_for(n);
    double *values = is_at_hand
                         ? (double *)own.values - (ptrdiff_t)slab->first * area
                         : arena_alloc(scratch, (matrix->whole.uppers + 1) * pitch, sizeof *values);
    for (int d = 0; d <= matrix->whole.uppers && queue_ok(queue); d++)
        queue_move(queue, route, (const double *)own.values + d * own.pitch, values + d * pitch,
                   sizeof *values);
    arena_free(&own_memory);
    return (struct matrix){.n = n, values, values, .pitch = pitch};
}

void share_loaded(struct queue *queue, const struct slab *slab, const struct stencil *a,
                  const struct stencil *in_float)
{
    struct arena scratch = {queue};
    const struct route *route = route_to_planes(&scratch, slab->tiles.cuts, area_of_plane(&a->grid),
                                                slab->held, slab->held);
    const size_t size = entry_size(width_of(a));
    fill_stencil(queue, route, 1, a, slab->tiles.first, a, slab->held);
    if (queue_ok(queue))
        queue_move(queue, route, (char *)a->scale + slab->tiles.first * size, a->scale, size);
    if (in_float)
        fill_stencil(queue, route, 1, in_float, slab->tiles.first, in_float, slab->held);
    arena_free(&scratch);
}

/* Where the two overlap, a row has the same address in both, and need not be copied. */
struct crossing take_crossing(struct arena *arena, const struct grid_hierarchy *h,
                              const struct window *window)
{
    const struct grid *grid = &h->levels->a.grid;
    const struct slab *slab = h->finest.slab;
    const int area = rows_in_plane(grid), points = area * grid->side[Z_AXIS];
    int64_t shift = window->on_host.start - first_own(window) - (int64_t)slab->held.first * area;
    if (has_gap(slab->held) || shift > points || shift < -window->rows)
        shift = points;
    const int64_t before = shift < 0 ? -shift : 0, after = shift + window->rows - points;
    double *all = arena_zeros(arena, before + points + (after > 0 ? after : 0), sizeof *all);
    if (!all)
        return (struct crossing){0};
    const struct shape own_rows = {slab->end * area, F64, .first = slab->first * area};
    return (struct crossing){
        all + before, all + before + shift, (float *)all + before, (float *)all + before + shift,
        own_rows,     h->finest.to_rows};
}
