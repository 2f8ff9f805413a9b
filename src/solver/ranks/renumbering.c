#include "solver/ranks/renumbering.h"

#include "kernels/ranks/kernels.h"

static void run_on_numbers(struct queue *queue, const struct kernel *const *kernel,
                           struct renumbering in, struct row_numbers numbers)
{
    enum { MOST_AT_ONCE = 1 << 28 };
    in.together = numbers.together;
    in.apart = numbers.apart;
    for (int64_t done = 0; done < numbers.count && queue_ok(queue); done += MOST_AT_ONCE) {
        const int groups = (int)smaller((double)(numbers.count - done), MOST_AT_ONCE);
        in.numbers = numbers.of + done * numbers.apart;
        queue_run(queue, make_step(kernel, vector_shape(groups, F64), &in));
    }
}

void include_numbers(struct row_set *set, const int64_t *cuts, struct row_numbers numbers)
{
    struct queue *queue = set->memory->queue;
    struct arena scratch = {queue};
    if (!queue_ok(queue))
        return;
    const int64_t start = cuts[own_rank(queue)], own = cuts[own_rank(queue) + 1] - start;
    struct renumbering in = {{0, (int)own, start, .runs = 1}};
    int64_t count = numbers.count * numbers.together / 8;
    do {
        in.room = count;
        in.strangers = arena_alloc(&scratch, in.room + 1, sizeof *in.strangers);
        queue_zero(queue, in.strangers, sizeof *in.strangers);
        run_on_numbers(queue, LIST_STRANGERS, in, numbers);
        queue_copy(queue, &count, in.strangers, sizeof count);
    } while (count > in.room);
    const int64_t *strangers = arena_to_host(&scratch, in.strangers, count + 1, sizeof *strangers);
    for (int64_t k = 1; k <= count && queue_ok(queue); k++)
        include_row(set, strangers[k]);
    arena_free(&scratch);
}

void to_window(struct queue *queue, const struct window *window, struct row_numbers numbers)
{
    run_on_numbers(queue, TO_WINDOW, (struct renumbering){numbering_of(window)}, numbers);
}

void from_window(struct queue *queue, const struct window *window, struct row_numbers numbers)
{
    run_on_numbers(queue, FROM_WINDOW, (struct renumbering){numbering_of(window)}, numbers);
}

/* Where a row's entries lie among those of all ranks. */
struct extent {
    int64_t first, count;
};

static const struct extent *extents_on(struct arena *scratch, const struct window *window,
                                       const int64_t *own_starts, int64_t before)
{
    struct extent *own = arena_host_room(scratch, count_own(window), sizeof *own);
    for (int i = 0; own && i < count_own(window); i++)
        own[i] = (struct extent){before + own_starts[i] - own_starts[0],
                                 own_starts[i + 1] - own_starts[i]};
    const void *held = arena_to_device(scratch, own, count_own(window), sizeof *own);
    return arena_to_host(scratch, spread(scratch, window, held, sizeof *own), window->rows,
                         sizeof *own);
}

struct row_fetch plan_fetch(struct arena *memory, const struct window *window,
                            const int64_t *starts)
{
    struct queue *queue = memory->queue;
    struct arena scratch = {queue};
    struct row_fetch fetch = {0};
    if (!queue_ok(queue))
        return fetch;
    const int64_t *own = arena_to_host(&scratch, starts, count_own(window) + 1, sizeof *own);
    const int64_t *cuts =
        ranks_cuts(&scratch, queue_ok(queue) ? own[count_own(window)] - own[0] : 0);
    const struct extent *rows =
        cuts ? extents_on(&scratch, window, own, cuts[own_rank(queue)]) : NULL;
    int64_t *places = arena_host_room(&scratch, window->rows + 1, sizeof *places), count = 0;
    struct stretch *wanted = arena_host_room(&scratch, window->on_host.runs, sizeof *wanted);
    for (int i = 0; rows && wanted && i < window->rows; i++) {
        if (count == 0 || rows[i].first != wanted[count - 1].first + wanted[count - 1].count)
            wanted[count++] = (struct stretch){rows[i].first, 0, fetch.count};
        wanted[count - 1].count += rows[i].count;
        places[i] = fetch.count;
        places[i + 1] = fetch.count += rows[i].count;
    }
    fetch.first_held = wanted ? own[0] : 0;
    fetch.starts = arena_copy(memory, places, window->rows + 1, sizeof *places);
    fetch.route = make_route(memory, cuts, wanted, count);
    arena_free(&scratch);
    return fetch;
}

void fetch_entries(struct queue *queue, const struct row_fetch *fetch, const void *held, void *to,
                   size_t size)
{
    if (queue_ok(queue))
        queue_move(queue, fetch->route, (const char *)held + fetch->first_held * size, to, size);
}
