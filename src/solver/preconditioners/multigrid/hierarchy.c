/* Building the levels: each semicoarsens the axes that couple strongly, one axis at a time. */
#include <stdlib.h>

#include "solver/preconditioners/multigrid/multigrid.h"

/* On a smaller level, a second visit costs launches and gains nothing. */
enum { FEWEST_FOR_SECOND_VISIT = 500 };

/* These keep the work of all second visits well below that of the finest level. */
enum { MOST_SECOND_VISITS = 3, SMALLER_THAN_FINEST = 12, SMALLER_THAN_PARENT = 3 };

/* Coefficients are rough if diagonal entries differ by more than about this factor. */
enum { ROUGH = 16 };

/* From this share of such points, algebraic multigrid is the faster. */
#define STRETCHED_SHARE (1 / 32.0)

static float *take_floats(struct arena *arena, int64_t count)
{
    return arena_alloc(arena, count, sizeof(float));
}

static struct stencil make_stencil(struct arena *arena, struct grid grid, direction_set directions)
{
    const int *side = grid.side;
    struct stencil a = {.grid = grid, .n = side[0] * side[1] * side[2]};
    for (int k = 0; k <= MOST_UNROLLED; k++) {
        a.slot[k] = (int8_t)(directions >> k & 1 ? a.count : -1);
        if (a.slot[k] < 0)
            continue;
        int8_t *step = a.step[a.count];
        for (int axis = 0; axis < AXES; axis++)
            step[axis] = (int8_t)direction_step(CENTRE + k, axis);
        a.offset[a.count] = step[0] + side[0] * (step[1] + side[1] * step[2]);
        a.shape.reach = a.offset[a.count] > a.shape.reach ? a.offset[a.count] : a.shape.reach;
        a.count++;
    }
    const int form = grid.periodic[0] || grid.periodic[1] || grid.periodic[2] ? WRAPPED : a.count;
    a.shape = (struct shape){a.n, F32, form, a.shape.reach, .row_cost = 2 * a.count + 1};
    a.pitch = pitch_for(a.n);
    a.couplings = take_floats(arena, a.count * a.pitch);
    a.row_sums = take_floats(arena, a.n);
    return a;
}

/* After halving, a point couples to all three points along the axis wherever it coupled to one. */
static struct stencil make_halved(struct arena *arena, const struct stencil *fine, int axis)
{
    struct grid grid = fine->grid;
    grid.side[axis] = (grid.side[axis] + 1) / 2;
    grid.periodic[axis] &= grid.side[axis] > 1;

    direction_set directions = 0;
    const int unit = direction_unit(axis), furthest = grid.side[axis] > 1;
    for (int k = 0; k <= MOST_UNROLLED; k++) {
        if (k > 0 && fine->slot[k] < 0)
            continue;
        const int across = k - direction_step(CENTRE + k, axis) * unit;
        for (int step = -furthest; step <= furthest; step++)
            directions |= 1U << abs(across + step * unit);
    }
    return make_stencil(arena, grid, directions & ~1U);
}

static void add_axis(struct transfer *transfer, const struct semicoarsening *in)
{
    for (int axis = 0; axis < AXES; axis++) {
        if (transfer->axes == 0)
            transfer->fine[axis] = in->fine.grid.side[axis];
        transfer->coarse[axis] = in->coarse.grid.side[axis];
    }
    transfer->axes |= 1 << in->axis;
    transfer->weights[in->axis] = in->weights;
}

/* The couplings are those of P'AP. The row sums are P'A(P1). */
static void semicoarsen(struct queue *queue, struct semicoarsening in)
{
    struct transfer transfer = {.from = in.diagonal, .to = in.coarse.row_sums};
    add_axis(&transfer, &in);
    const struct shape fine = in.fine.shape, coarse = transfer_shape(&transfer);
    queue_run(queue, STEP(INTERPOLATION_WEIGHTS, fine, in));
    queue_run(queue, STEP(GALERKIN_PRODUCT, coarse, in));
    queue_run(queue, STEP(PROLONGED_ROW_SUMS, fine, in));
    queue_run(queue, STEP(RESTRICT, coarse, transfer));
}

/* The axes, as bits, that are at least a third as strong as the strongest that can be halved. */
static int strong_axes(const struct grid *grid, const double *strength)
{
    double strongest = 0;
    for (int axis = 0; axis < AXES; axis++)
        if (grid->side[axis] > 1)
            strongest = larger(strength[axis], strongest);
    int axes = 0;
    for (int axis = 0; axis < AXES; axis++)
        if (grid->side[axis] > 1 && !(larger(strength[axis], 0) < strongest / 3))
            axes |= 1 << axis;
    return axes;
}

/* Returns the next level's stencil. `in` brings the scratch arrays. */
static struct stencil coarsen(struct arena *memory, struct grid_level *level, int axes,
                              struct semicoarsening in)
{
    struct arena between = {memory->queue};
    in.coarse = level->a;
    for (in.axis = 0; in.axis < AXES; in.axis++) {
        if (!(axes >> in.axis & 1))
            continue;
        const bool last = axes >> in.axis == 1;
        in.fine = in.coarse;
        in.coarse = make_halved(last ? memory : &between, &in.fine, in.axis);
        in.weights.below = take_floats(memory, in.coarse.n);
        in.weights.above = take_floats(memory, in.coarse.n);
        semicoarsen(memory->queue, in);
        add_axis(&level->transfer, &in);
        in.keeps_lone = true;
    }
    arena_free(&between);
    return in.coarse;
}

/* A W-cycle mends rough coefficients. It goes to the first levels where it is cheap. */
static void choose_second_visits(struct hierarchy *h)
{
    for (int k = 1, left = MOST_SECOND_VISITS; k < h->count - 1 && left > 0; k++) {
        const int n = h->levels[k].n;
        if (n >= FEWEST_FOR_SECOND_VISIT && n <= h->levels[0].n / SMALLER_THAN_FINEST &&
            n <= h->levels[k - 1].n / SMALLER_THAN_PARENT) {
            h->levels[k].visits = 2;
            left--;
        }
    }
}

/* Halving an axis where it is faint leaves errors that no sweep can smooth. */
static bool is_stretched(const double *faint, int axes, int n)
{
    double points = 0;
    for (int axis = 0; axis < AXES; axis++)
        points += axes >> axis & 1 ? faint[axis] : 0;
    return points >= STRETCHED_SHARE * n;
}

bool build_hierarchy(struct preconditioner *m, const struct stored_matrix *matrix, struct grid grid,
                     direction_set directions, const struct level_type *type)
{
    struct arena *memory = &m->memory;
    struct queue *queue = memory->queue;
    struct multigrid *mg = m->own;
    struct hierarchy *h = &mg->hierarchy;
    struct stencil a = make_stencil(memory, grid, directions);
    const struct finest finest = {matrix->reference, a,
                                  .scale = power_of_two(1, -matrix->known.coupling_exponent)};
    queue_run(queue, STEP(LOAD_FINEST, matrix->reference.shape, finest));

    struct arena scratch = {queue};
    const struct semicoarsening room = {.diagonal = take_floats(&scratch, a.n),
                                        .deficit = take_floats(&scratch, a.n)};
    bool rough = matrix->known.largest_entry > ROUGH * matrix->known.least_diagonal;
    for (int axes = 1; axes != 0 && queue_ok(queue); h->count++) {
        struct grid_level *level = &mg->levels[h->count];
        *level = (struct grid_level){a, take_floats(memory, a.n)};
        h->levels[h->count] = (struct level){type, level, a.n, .visits = 1};
        const struct totals survey =
            queue_measure(queue, STEP(SURVEY_LEVEL, a.shape, {a, .to = level->scale}));

        const bool coupled = survey.of[LEVEL_COUPLED] > 0;
        rough |= h->count == 0 && survey.of[LEVEL_COUPLED] < a.n;
        axes = coupled ? strong_axes(&a.grid, &survey.of[X_STRENGTH]) : 0;
        if (h->count == 0 && m->may_decline && is_stretched(&survey.of[X_FAINT], axes, a.n))
            break;
        a = coarsen(memory, level, axes, room);
    }
    arena_free(&scratch);
    if (rough)
        choose_second_visits(h);
    return h->count > 0 || !queue_ok(queue);
}
