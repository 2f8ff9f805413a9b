/* Building the levels: each halves the axes that couple strongly, one axis at a time. */
#include <stdio.h>
#include <stdlib.h>

#include "solver/multigrid/multigrid.h"

/* On a smaller level, a second visit costs launches and gains nothing. */
enum { FEWEST_FOR_SECOND_VISIT = 500 };

/* Coefficients are rough if diagonal entries differ by more than about this factor. */
enum { ROUGH = 16 };

static float *take_floats(struct arena *arena, int64_t count)
{
    return take(arena, count, sizeof(float));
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
    a.shape.form = grid.periodic[0] || grid.periodic[1] || grid.periodic[2] ? WRAPPED : a.count;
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

static void add_halving(struct transfer *transfer, const struct halving *halving)
{
    for (int axis = 0; axis < AXES; axis++) {
        if (transfer->axes == 0)
            transfer->fine[axis] = halving->fine.grid.side[axis];
        transfer->coarse[axis] = halving->coarse.grid.side[axis];
    }
    transfer->shape.form = transfer->axes |= 1 << halving->axis;
    transfer->weights[halving->axis] = halving->weights;
}

/* The couplings are those of P'AP. The row sums are P'A(P1), and P1 is 1 less the deficit. */
static void halve(struct queue *queue, struct halving in)
{
    const int n = in.fine.n, coarse = in.coarse.n;
    run_step(queue, (struct step){WEIGH, n, .single = true, .in.halving = in});
    struct step product = {GALERKIN, coarse, .single = true, .in.halving = in};
    product.in.shape = (struct shape){1 << in.axis};
    run_step(queue, product);

    float *leaks = in.diagonal; /* which has served */
    run_step(queue, (struct step){DEFECT, n, .single = true, .out = {leaks},
                                  .in.smoothing = {in.fine, in.fine.row_sums, in.deficit}});
    struct transfer transfer = {.from = leaks, .to = in.coarse.row_sums};
    add_halving(&transfer, &in);
    run_step(queue, (struct step){RESTRICT, coarse, .single = true, .in.transfer = transfer});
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

static struct stencil coarsen(struct arena *memory, struct level *level, int axes)
{
    struct arena between = {memory->queue};
    struct stencil a = level->a;
    for (int axis = 0; axis < AXES; axis++) {
        if (!(axes >> axis & 1))
            continue;
        const bool last = axes >> axis == 1;
        struct halving in = {a, make_halved(last ? memory : &between, &a, axis), axis,
                             .diagonal = level->x, .deficit = level->spare};
        in.weights.below = take_floats(memory, in.coarse.n);
        in.weights.above = take_floats(memory, in.coarse.n);
        halve(memory->queue, in);
        add_halving(&level->transfer, &in);
        a = in.coarse;
    }
    give_back(&between);
    return a;
}

/* Second visits mend rough coefficients. They go to the first three levels where they are cheap. */
static void choose_second_visits(struct hierarchy *h)
{
    for (int k = 1, left = 3; k < h->count - 1 && left > 0; k++) {
        const int n = h->levels[k].a.n;
        h->levels[k].twice = n >= FEWEST_FOR_SECOND_VISIT && n <= h->levels[0].a.n / 12 &&
                             n <= h->levels[k - 1].a.n / 3;
        left -= h->levels[k].twice;
    }
}

static void build(struct preconditioner *m, struct stencil a, struct hierarchy *h, bool rough)
{
    struct arena *memory = &m->memory;
    for (int axes = 1; axes != 0 && ok(memory->queue); h->count++) {
        struct level *level = &h->levels[h->count];
        const bool finest = h->count == 0;
        *level =
            (struct level){a, .scale = take_floats(memory, a.n), .spare = take_floats(memory, a.n),
                           .b = finest ? m->narrow_r : take_floats(memory, a.n),
                           .x = finest ? m->narrow_r + a.pitch : take_floats(memory, a.n)};
        const struct totals survey =
            measure(memory->queue, (struct step){SURVEY_LEVEL, a.n, .single = true,
                                                 .out = {level->scale}, .in.smoothing.a = a});

        const bool coupled = survey.of[LEVEL_COUPLED] > 0;
        if (finest && coupled && survey.of[LEVEL_LEAKS] == 0)
            h->sums = take(memory, 2, sizeof *h->sums);
        rough |= finest && survey.of[LEVEL_COUPLED] < a.n;
        axes = coupled ? strong_axes(&a.grid, survey.of) : 0;
        a = coarsen(memory, level, axes);
    }
    if (rough)
        choose_second_visits(h);
}

static void describe(const struct hierarchy *h, char *text, size_t size)
{
    const struct grid *grid = &h->levels[0].a.grid;
    char depth[16] = "";
    if (grid->side[2] > 1)
        snprintf(depth, sizeof depth, " x %d", grid->side[2]);
    snprintf(text, size, "%d x %d%s %sgrid, %d levels", grid->side[0], grid->side[1], depth,
             h->levels[0].a.shape.form == WRAPPED ? "periodic " : "", h->count);
}

bool set_up_multigrid(const struct stored *a, struct preconditioner *m)
{
    struct finest in = {a->exact, .scale = power_of_two(1, -a->coupling_exponent)};
    struct grid grid = {0};
    direction_set directions = 0;
    if (!find_grid(a, &grid, &directions)) {
        snprintf(m->detail, sizeof m->detail, "no grid was found");
        return false;
    }
    in.stencil = make_stencil(&m->memory, grid, directions);
    run_step(m->memory.queue, (struct step){LOAD_FINEST, a->n, .in.finest = in});

    m->narrow_r = (float *)m->workspace;
    m->append = append_cycle;
    m->own = take_host(&m->memory, 1, sizeof(struct hierarchy));
    if (m->own) {
        build(m, in.stencil, m->own, a->largest > ROUGH * a->least_diagonal);
        describe(m->own, m->detail, sizeof m->detail);
    }
    return true;
}
