#include "solver/ranks/window.h"

#include <stdlib.h>

#include "kernels/runtime/share.h"
#include "solver/sorting/sorting.h"

void include_rows(struct row_set *set, int64_t first, int64_t end)
{
    if (set->count == set->capacity) {
        const int64_t capacity = 4 * set->capacity + 64;
        struct range *more = arena_host_room(set->memory, capacity, sizeof *more);
        if (!more)
            return;
        if (set->ranges)
            memcpy(more, set->ranges, set->count * sizeof *more);
        set->ranges = more;
        set->capacity = capacity;
    }
    if (first < end)
        set->ranges[set->count++] = (struct range){first, end};
}

void include_row(struct row_set *set, int64_t row)
{
    enum { REMEMBERED = 1 << 14 };
    if (!set->recent)
        set->recent = arena_host(set->memory, REMEMBERED, sizeof *set->recent);
    if (!set->recent || set->recent[row % REMEMBERED] == row + 1)
        return;
    set->recent[row % REMEMBERED] = row + 1;
    include_rows(set, row, row + 1);
}

static struct stretch run_of(const struct numbering *rows, int run)
{
    return (struct stretch){rows->run_starts[run],
                            rows->run_places[run + 1] - rows->run_places[run],
                            rows->run_places[run]};
}

void include_window(struct row_set *set, const struct window *window)
{
    for (int k = 0; k < window->on_host.runs; k++) {
        const struct stretch run = run_of(&window->on_host, k);
        include_rows(set, run.first, run.first + run.count);
    }
}

bool holds_all(const struct window *window, const struct row_set *set)
{
    for (const struct range *r = set->ranges; r < set->ranges + set->count; r++) {
        const int first = local_of(&window->on_host, r->first);
        if (first < 0 || local_of(&window->on_host, r->end - 1) - first != r->end - 1 - r->first)
            return false;
    }
    return true;
}

/* Sorts the ranges, and joins those that touch. */
static void tidy(struct row_set *set)
{
    struct range *all = set->ranges;
    int64_t kept = 0;
    qsort(all, set->count, sizeof *all, by_int64);
    for (int64_t k = 0; k < set->count; k++)
        if (kept == 0 || all[k].first > all[kept - 1].end)
            all[kept++] = all[k];
        else if (all[k].end > all[kept - 1].end)
            all[kept - 1].end = all[k].end;
    set->count = kept;
}

static struct range *run_with(const struct row_set *set, int64_t row)
{
    struct range *run = set->ranges;
    while (run->end <= row)
        run++;
    return run;
}

/* Takes in the gaps beside the own rows, for as far as at least one row in so many is wanted. A
 * grid with holes then keeps its diagonals, and its ghosts travel as they lie. */
enum { SPARSEST_FILLED = 2 };

static void fill_gaps(struct row_set *set, struct range own)
{
    struct range *middle = run_with(set, own.first), filled = *middle;
    int64_t wanted = own.first - middle->first;
    for (const struct range *r = middle; r-- > set->ranges;)
        if (SPARSEST_FILLED * (wanted += r->end - r->first) >= own.first - r->first)
            filled.first = r->first;
    wanted = middle->end - own.end;
    for (const struct range *r = middle + 1; r < set->ranges + set->count; r++)
        if (SPARSEST_FILLED * (wanted += r->end - r->first) >= r->end - own.end)
            filled.end = r->end;
    *middle = filled;
    tidy(set);
}

/* Takes in the nearest rows below the own ones, until those begin at a whole tile. */
static void pad_to_tile(struct row_set *set, struct range own)
{
    struct range *middle = run_with(set, own.first);
    int64_t below = own.first - middle->first;
    for (const struct range *r = set->ranges; r < middle; r++)
        below += r->end - r->first;
    int64_t lacking = (TILE - below % TILE) % TILE;
    for (struct range *r = middle; lacking > 0; r--) {
        const int64_t gap = r->first - (r > set->ranges ? r[-1].end : 0);
        r->first -= gap < lacking ? gap : lacking;
        lacking -= gap;
    }
    tidy(set);
}

static void number_rows(struct arena *memory, const struct row_set *set, struct range own,
                        struct window *window)
{
    int64_t *starts = arena_host(memory, set->count, sizeof *starts), rows = 0, first = 0;
    int *places = arena_host(memory, set->count + 1, sizeof *places);
    for (int64_t k = 0; places && k < set->count; k++) {
        const struct range run = set->ranges[k];
        if (own.first < own.end && run.first <= own.first)
            first = rows + own.first - run.first;
        starts[k] = run.first;
        rows += run.end - run.first;
        places[k + 1] = (int)rows;
    }
    if (rows > CGSOLVE_MAX_ROWS)
        queue_fail(
            memory->queue, CGSOLVE_INVALID_MATRIX,
            "rank %d would hold %lld rows with those that its own touch, and the limit is %d",
            own_rank(memory->queue), (long long)rows, CGSOLVE_MAX_ROWS);
    window->rows = (int)rows;
    window->on_device = window->on_host = (struct numbering){
        (int)first, (int)(first + own.end - own.first), own.first, (int)set->count, starts, places};
    window->on_device.run_starts = arena_to_device(memory, starts, set->count, sizeof *starts);
    window->on_device.run_places = arena_to_device(memory, places, set->count + 1, sizeof *places);
}

const struct route *route_into(struct arena *memory, const struct window *window,
                               const int64_t *cuts)
{
    struct arena scratch = {memory->queue};
    const int runs = window->on_host.runs;
    struct stretch *wanted = arena_host_room(&scratch, runs, sizeof *wanted);
    for (int k = 0; wanted && window->on_host.run_places && k < runs; k++)
        wanted[k] = run_of(&window->on_host, k);
    const struct route *route = make_route(memory, cuts, wanted, runs);
    arena_free(&scratch);
    return route;
}

static const struct window *window_on(struct arena *memory, const int64_t *cuts,
                                      struct row_set *set, bool tiled)
{
    struct queue *queue = memory->queue;
    struct window *window = arena_host(memory, 1, sizeof *window);
    if (!window)
        return NULL;
    const int ranks = count_ranks(queue);
    const struct range own = {cuts[own_rank(queue)], cuts[own_rank(queue) + 1]};
    include_rows(set, own.first, own.end);
    include_rows(set, 0, set->count == 0);
    window->whole = cuts[ranks];
    window->cuts = arena_host_copy(memory, cuts, (ranks + 1) * sizeof *cuts);
    if (!queue_ok(queue))
        return NULL;
    tidy(set);
    if (own.first < own.end)
        fill_gaps(set, own);
    if (own.first < own.end && tiled)
        pad_to_tile(set, own);
    number_rows(memory, set, own, window);
    window->route = route_into(memory, window, cuts);
    window->share = tiled ? make_share(memory, cuts, window->on_host.first / TILE) : NULL;
    return queue_ok(queue) ? window : NULL;
}

const struct window *make_window(struct arena *memory, const int64_t *cuts, struct row_set *ghosts)
{
    return window_on(memory, cuts, ghosts, false);
}

const struct window *make_tiled_window(struct arena *memory, const int64_t *cuts,
                                       struct row_set *ghosts)
{
    return window_on(memory, cuts, ghosts, true);
}

void add_halo(struct plan *plan, const struct window *window, void *array, size_t size)
{
    if (window)
        add_move(plan, window->route, own_part(window, array, size), array, size);
}

void fill_halo(struct queue *queue, const struct window *window, void *array, size_t size)
{
    if (window)
        queue_move(queue, window->route, own_part(window, array, size), array, size);
}

void *spread(struct arena *memory, const struct window *window, const void *own, size_t size)
{
    void *copy = window ? arena_alloc(memory, window->rows, size) : NULL;
    if (copy)
        queue_move(memory->queue, window->route, own, copy, size);
    return copy;
}
