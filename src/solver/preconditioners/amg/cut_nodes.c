/* Nodes on several ranks. A node belongs to the rank that owns its first row, whose fringe has the
 * others. */
#include "solver/preconditioners/amg/amg.h"

struct nodes nodes_on_window(struct arena *memory, const struct window *rows, struct nodes whole,
                             const int *global_slots, const int64_t *cuts)
{
    struct queue *queue = memory->queue;
    struct arena scratch = {queue};
    const int size = whole.size,
              *given = arena_to_host(&scratch, global_slots, rows->rows, sizeof *given);
    struct row_set ghosts = {&scratch};
    for (int i = 0; i < rows->rows && queue_ok(queue); i++)
        if (given[i] / size < cuts[own_rank(queue)] || given[i] / size >= cuts[own_rank(queue) + 1])
            include_row(&ghosts, given[i] / size);
    struct nodes nodes = {size, 0, whole.whole, .window = make_window(memory, cuts, &ghosts),
                          whole.hidden};
    nodes.count = nodes.window ? nodes.window->rows : 0;

    const int64_t count = (int64_t)nodes.count * size;
    int *slots = arena_host_room(&scratch, rows->rows, sizeof *slots);
    int *unknowns = arena_host_room(&scratch, count, sizeof *unknowns);
    if (unknowns)
        memset(unknowns, -1, count * sizeof *unknowns);
    for (int i = 0; nodes.window && unknowns && i < rows->rows; i++) {
        slots[i] = local_of(&nodes.window->on_host, given[i] / size) * size + given[i] % size;
        unknowns[slots[i]] = i;
    }
    nodes.slots = arena_copy(memory, slots, rows->rows, sizeof *slots);
    nodes.unknowns = arena_copy(memory, unknowns, count, sizeof *unknowns);
    arena_free(&scratch);
    return nodes;
}

const int64_t *cuts_of_plain_nodes(struct arena *memory, const struct window *rows, int size)
{
    const int64_t start = rows->on_host.start, end = start + count_own(rows);
    return ranks_cuts(memory, (end + size - 1) / size - (start + size - 1) / size);
}

const double *coordinates_on(struct arena *scratch, const struct window *window,
                             const struct coordinates *given)
{
    const size_t size = given->dimensions * sizeof(double);
    double *points = arena_alloc(scratch, window->rows, size);
    queue_move(scratch->queue, route_into(scratch, window, given->cuts), given->values, points,
               size);
    return points;
}
