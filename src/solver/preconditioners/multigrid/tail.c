/* The dense tail. The cycle of the smallest levels is run once on all unit vectors, which gives its
 * matrix. From then on it is one product, in place of dozens of steps that each wait for the last.
 */
#include "solver/preconditioners/multigrid/multigrid.h"

/* Making the matrix stays a small part of a CPU's set-up. */
enum { FINEST_POINTS_AN_ENTRY = 4 };

static void multiply(struct plan *plan, const void *own, struct level_vectors v,
                     UNUSED bool from_zero)
{
    struct dense in = *(const struct dense *)own;
    in.b = v.b;
    in.x = v.x;
    plan_add(plan,
             STEP(DENSE_PRODUCT, ((struct shape){in.n, F32, WHOLE_WARP, .row_cost = in.n}), in));
}

static const struct level_type dense_level = {multiply};

static void run_on_unit_vectors(struct queue *queue, const struct grid_hierarchy *h, int top)
{
    struct arena scratch = {queue};
    struct grid_hierarchy *tail = arena_host(&scratch, 1, sizeof *tail);
    const int columns = h->tail.columns, entries = h->tail.n * columns;
    for (int k = top; tail && k < h->depth; k++) {
        struct grid_level *level = &tail->levels[k - top];
        *level = h->levels[k];
        level->columns = columns;
        level->slab = NULL;
        tail->cycle.levels[tail->cycle.count++] =
            (struct level){&stencil_level, level, level->a.n * columns, .visits = 1};
    }
    struct level_vectors *v = tail ? take_level_vectors(&scratch, &tail->cycle, 0) : NULL;
    if (v && queue_ok(queue)) {
        struct plan plan = {&scratch, .repeats = 1};
        v->x = h->tail.matrix;
        plan_add(&plan,
                 STEP(IDENTITY_MATRIX, vector_shape(entries, F32), {h->tail.n, columns, v->b}));
        add_correction(&plan, &tail->cycle, v, 0);
        plan_run(&plan);
    }
    arena_free(&scratch);
}

void make_dense_tail(struct arena *memory, struct grid_hierarchy *h)
{
    for (int top = 1; top < h->depth - 1; top++) {
        const int n = h->levels[top].a.n, columns = (n + WARP - 1) / WARP * WARP;
        if (points_in_all(&h->levels[top]) > MOST_DENSE_POINTS ||
            (int64_t)n * n > points_in_all(h->levels) / FINEST_POINTS_AN_ENTRY)
            continue;
        h->tail = (struct dense){n, columns, arena_alloc(memory, n, columns * sizeof(float))};
        run_on_unit_vectors(memory->queue, h, top);
        h->cycle.levels[top] = (struct level){&dense_level, &h->tail, n, .visits = 1};
        h->cycle.count = top + 1;
        return;
    }
}
