/* Joining the parts that each rank has found in its window. A part is named by its first row in the
 * whole system. Where a ghost's owner knows it by another name, the two are one part, and every
 * rank hears of all such pairs. */
#include <stdlib.h>

#include "kernels/matrix/planting.h"
#include "solver/parts/parts.h"
#include "solver/sorting/sorting.h"

struct alias {
    int64_t name, earlier; /* the second may be GROUND */
};

struct aliases {
    struct alias *of;
    int64_t count;
};

static int by_both(const void *a, const void *b)
{
    const struct alias *left = a, *right = b;
    const int first = by_int64(&left->name, &right->name);
    return first ? first : by_int64(&left->earlier, &right->earlier);
}

static int64_t name_of(const struct window *window, int label)
{
    return label == NO_PART ? GROUND : global_of(&window->on_host, label);
}

static struct aliases own_aliases(struct arena *scratch, const struct window *window,
                                  const int *labels)
{
    int64_t *names = arena_host_room(scratch, window->rows, sizeof *names);
    for (int i = 0; names && i < window->rows; i++)
        names[i] = name_of(window, labels[i]);
    int64_t *shared = (int64_t *)arena_to_device(scratch, names, window->rows, sizeof *names);
    fill_halo(scratch->queue, window, shared, sizeof *shared);
    const int64_t *owners = arena_to_host(scratch, shared, window->rows, sizeof *owners);
    struct aliases own = {
        arena_host_room(scratch, window->rows - count_own(window), sizeof *own.of)};
    if (!own.of)
        return own;
    for (int i = 0; i < window->rows; i++) {
        const int64_t here = name_of(window, labels[i]), there = owners[i];
        if (here != there)
            own.of[own.count++] =
                here > there ? (struct alias){here, there} : (struct alias){there, here};
    }
    own.count = sort_distinct(own.of, own.count, sizeof *own.of, by_both);
    return own;
}

/* The forest has a node for each name that is an alias of an earlier one. Halves the path. */
static int64_t first_name(struct aliases forest, int64_t name)
{
    for (struct alias *below = NULL;;) {
        struct alias *node = bsearch(&name, forest.of, forest.count, sizeof *node, by_int64);
        if (!node || node->earlier == name)
            return name;
        if (below)
            below->earlier = node->earlier;
        below = node;
        name = node->earlier;
    }
}

static struct aliases grow_forest(struct arena *scratch, struct aliases own)
{
    const struct parcels all = ranks_gather(scratch, own.of, own.count, sizeof *own.of);
    const struct alias *pairs = all.items;
    const int64_t count = all.cuts ? all.cuts[count_ranks(scratch->queue)] : 0;
    struct aliases forest = {arena_host_room(scratch, 2 * count, sizeof *forest.of), 2 * count};
    if (!forest.of)
        return (struct aliases){0};
    for (int64_t k = 0; k < count; k++) {
        forest.of[2 * k] = (struct alias){pairs[k].name, pairs[k].name};
        forest.of[2 * k + 1] = (struct alias){pairs[k].earlier, pairs[k].earlier};
    }
    forest.count = sort_distinct(forest.of, forest.count, sizeof *forest.of, by_int64);
    for (int64_t k = 0; k < count; k++) {
        const int64_t a = first_name(forest, pairs[k].name),
                      b = first_name(forest, pairs[k].earlier);
        struct alias *later =
            bsearch(a > b ? &a : &b, forest.of, forest.count, sizeof *later, by_int64);
        later->earlier = a > b ? b : a;
    }
    return forest;
}

/* The first rows of all parts, in order. */
static struct parcels list_parts(struct arena *scratch, const struct window *window,
                                 const int *labels, struct aliases forest)
{
    int64_t *firsts = arena_host_room(scratch, count_own(window), sizeof *firsts), count = 0;
    for (int i = first_own(window); forest.of && firsts && i < window->on_host.end; i++)
        if (labels[i] == i && first_name(forest, name_of(window, i)) == name_of(window, i))
            firsts[count++] = name_of(window, i);
    return ranks_gather(scratch, firsts, count, sizeof *firsts);
}

/* A row's label is an earlier row, whose own label is a number by then. */
static int64_t number_labels(const struct window *window, int *labels, struct aliases forest,
                             const int64_t *firsts, int64_t count)
{
    int64_t rows = 0;
    for (int i = 0; i < window->rows; i++) {
        if (labels[i] == i) {
            const int64_t name = first_name(forest, name_of(window, i));
            const int64_t *first = bsearch(&name, firsts, count, sizeof name, by_int64);
            labels[i] = first ? (int)(first - firsts) : NO_PART;
        } else if (labels[i] != NO_PART) {
            labels[i] = labels[labels[i]];
        }
        rows += is_own(&window->on_host, i) && labels[i] != NO_PART;
    }
    return rows;
}

struct totals join_across_ranks(struct queue *queue, const struct window *window, int *labels)
{
    struct arena scratch = {queue};
    int *own = (int *)arena_to_host(&scratch, labels, window->rows, sizeof *labels);
    const struct aliases forest = grow_forest(&scratch, own_aliases(&scratch, window, own));
    const struct parcels parts = list_parts(&scratch, window, own, forest);
    const int64_t count = parts.cuts ? parts.cuts[count_ranks(queue)] : 0;
    if (count > CGSOLVE_MAX_ROWS)
        queue_fail(queue, CGSOLVE_NO_MEMORY, "no rank has room for %lld parts", (long long)count);
    const int64_t rows =
        queue_ok(queue) ? number_labels(window, own, forest, parts.items, count) : 0;
    queue_copy(queue, labels, own, own != labels ? window->rows * sizeof *labels : 0);
    arena_free(&scratch);
    const int64_t in_parts = ranks_sum(queue, rows);
    return queue_ok(queue)
               ? (struct totals){{[ROOTS] = (double)count, [ROWS_IN_PARTS] = (double)in_parts}}
               : (struct totals){{0}};
}
