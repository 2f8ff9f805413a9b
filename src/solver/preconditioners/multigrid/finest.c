/* Loading the finest level from the matrix, and choosing how narrowly to store the hierarchy. */
#include <stdlib.h>

#include "solver/preconditioners/multigrid/multigrid.h"

/* Coefficients are rough if diagonal entries differ by more than about this factor. */
enum { ROUGH = 16 };

/* Beyond this factor, narrow storage costs iterations, and then stalls. */
#define NARROW_CONTRAST 0x1p20

/* A smaller system is bound by launches, not by bytes. A larger one would be too large padded,
 * for one process. */
enum { FEWEST_NARROW = 1 << 13, MOST_NARROW = INT32_MAX / 5 * 4 };

/* As far as is known before loading, which also shows the signs of the entries. In a literal part
 * of the null space, the diagonal at hand is not A's own. */
static bool may_be_narrow(const struct stored_matrix *matrix)
{
    const struct properties *a = &matrix->known;
    const int64_t n = matrix->whole.n;
    return n >= FEWEST_NARROW && (n <= MOST_NARROW || n > CGSOLVE_MAX_ROWS) &&
           matrix->whole.uppers > 0 && (a->m_matrix || a->some_deficit) &&
           a->null_space.literal_parts == 0 &&
           a->largest_entry <= NARROW_CONTRAST * a->least_diagonal;
}

/* How far a step leads that crosses the ends of these axes, or 0 if there is no such step. */
static int64_t offset_of(const struct grid *grid, const int8_t *step, int sign, int crossed)
{
    int64_t offset = 0, stride = sign;
    for (int axis = 0; axis < AXES; stride *= grid->side[axis++]) {
        const bool crosses = crossed >> axis & 1;
        if (crosses && !grid->periodic[axis])
            return 0;
        offset += stride * step[axis] * (crosses ? 1 - grid->side[axis] : 1);
    }
    return offset;
}

/* Where that step's entry lies, as in struct finest. The whole grid tells on which diagonal. */
static int64_t entry_for(const struct outline *whole, const struct finest *in, const int8_t *step,
                         int sign, int crossed)
{
    const struct grid *grid = &in->stencil.grid;
    const int area = grid->side[X_AXIS] * grid->side[Y_AXIS];
    struct grid all = *grid;
    all.side[Z_AXIS] = (int)(whole->n / area);
    const int64_t offset = offset_of(grid, step, sign, crossed);
    for (int d = 1; d <= whole->uppers; d++)
        if (whole->offsets[d] == llabs(offset_of(&all, step, sign, crossed)))
            return d * in->a.pitch + (offset < 0 ? offset : 0);
    return 0;
}

static void locate_link(const struct stored_matrix *matrix, struct finest *in, int slot, int sign)
{
    const int8_t *step = in->stencil.step[slot];
    for (int axis = 0; axis < AXES; axis++) {
        in->up[sign > 0][slot] |= (sign * step[axis] > 0) << axis;
        in->down[sign > 0][slot] |= (sign * step[axis] < 0) << axis;
    }
    for (int crossed = 0; crossed < 1 << AXES; crossed++)
        in->entry[sign > 0][slot][crossed] = entry_for(&matrix->whole, in, step, sign, crossed);
}

/* `in` brings the level's stencil and the scale. */
static struct totals load(const struct stored_matrix *matrix, struct finest in,
                          const struct stencil *in_float, const struct slab *slab)
{
    struct queue *queue = matrix->memory.queue;
    struct arena scratch = {queue};
    const struct stencil *a = &in.stencil;
    if (!queue_ok(queue))
        return (struct totals){{0}};
    in.a = slab ? diagonals_on_slab(&scratch, matrix, &a->grid, slab) : matrix->reference;
    in.a.pitch = in.a.slices ? pitch_for(in.a.n) : in.a.pitch; /* an entry is then only a mark */
    in.couplings = in_float ? in_float->couplings : NULL;
    in.row_sums = in_float ? in_float->row_sums : NULL;
    for (int slot = 0; slot < a->count; slot++)
        for (int sign = -1; sign <= 1; sign += 2)
            locate_link(matrix, &in, slot, sign);
    const struct shape rows = {a->n, F64, width_of(a) | (in.a.slices ? SLICED : a->count),
                               .row_cost = 2 * a->shape.row_cost};
    const struct totals found = queue_measure(
        queue, STEP(LOAD_FINEST, on_own_tiles(&(struct grid_level){.slab = slab}, rows), in));
    arena_free(&scratch);
    if (slab)
        share_loaded(queue, slab, a, in_float);
    return found;
}

static void make_finest(struct arena *arena, const struct window *window, struct grid grid,
                        direction_set directions, int width, struct finest_level *finest)
{
    if (window) {
        finest->cut = cut_finest(arena, window, &grid, width);
        grid =
            grid_of_slab(grid, finest->cut.slab ? finest->cut.slab->held : (struct planes){0, 1});
    }
    finest->a = make_stencil(arena, grid, directions, width);
    take_scale(arena, &finest->a);
}

/* A wide hierarchy has units of its own, as A's may be set by a few rows far from the others. */
static struct totals load_wide(struct preconditioner *m, const struct stored_matrix *matrix,
                               struct grid grid, direction_set directions,
                               struct finest_level *finest)
{
    make_finest(&m->lasting, matrix->window, grid, directions, 0, finest);
    const struct power scale = power_of_two(1, -matrix->known.coupling_exponent);
    return load(matrix, (struct finest){.stencil = finest->a, .scale = scale}, NULL,
                finest->cut.slab);
}

/* The points in a first look, which is all that planes that differ cost. */
enum { FIRST_COMPARED = 4 * TILE };

/* As for constant coefficients. The same few planes can then be read from the cache throughout. */
static bool planes_repeat(struct queue *queue, const struct stencil *in_float)
{
    const int planes = in_float->grid.side[Z_AXIS], inner = in_float->n / planes * (planes - 2);
    const int64_t bytes = (in_float->count + 1) * in_float->pitch * (int64_t)sizeof(float);
    if (planes <= 2 * MODEL_PLANE + 1 ||
        !device_allows(queue->device, USE_REPEATS, bytes > queue->device->tuning.table_bytes))
        return false;
    struct shape rows = in_float->shape;
    for (rows.rows = inner < FIRST_COMPARED ? inner : FIRST_COMPARED;; rows.rows = inner) {
        const struct step compare = STEP(COMPARE_PLANES, rows, {*in_float, rows.rows});
        if (queue_measure(queue, compare).of[SOME_DIFFERENCE] > 0)
            return false;
        if (rows.rows == inner)
            return device_chooses(queue->device, USE_REPEATS, true);
    }
}

static struct totals load_narrow(struct preconditioner *m, const struct stored_matrix *matrix,
                                 struct grid grid, direction_set directions,
                                 struct finest_level *finest, struct stencil *in_float)
{
    struct stencil *a = &finest->a;
    make_finest(&m->lasting, matrix->window, padded(grid), directions, NARROW, finest);
    *in_float = make_stencil(&m->memory, a->grid, directions, 0);
    const struct totals found =
        load(matrix, (struct finest){.stencil = *a}, in_float, finest->cut.slab);
    a->sums_at_walls = in_float->sums_at_walls = found.of[SOME_INNER_SUM] == 0;
    a->repeats = in_float->repeats = planes_repeat(m->memory.queue, in_float);
    return found;
}

static bool is_whole(const struct stored_matrix *matrix, const struct totals *found)
{
    return (int64_t)found->of[LOADED_NONZEROS] == matrix->whole.nonzeros;
}

/* A sample mostly shows the grid, and loading then proves it. */
static bool load_on_grid(struct preconditioner *m, const struct stored_matrix *matrix,
                         bool by_sample, struct finest_level *finest, struct stencil *in_float)
{
    struct grid grid = {0};
    direction_set directions = 0;
    if (!find_grid(matrix, by_sample, &grid, &directions))
        return false;
    bool narrow = !m->stays_wide && may_be_narrow(matrix) && may_be_padded(&grid);
    struct totals found = {{0}};
    if (narrow) {
        found = load_narrow(m, matrix, grid, directions, finest, in_float);
        narrow = found.of[SOME_SIGN_WRONG] == 0;
    }
    if (!narrow) {
        free_preconditioner(m);
        *in_float = (struct stencil){0};
        found = load_wide(m, matrix, grid, directions, finest);
    }
    if (by_sample && !is_whole(matrix, &found)) {
        free_preconditioner(m);
        return load_on_grid(m, matrix, false, finest, in_float);
    }
    finest->rough = found.of[SOME_UNCOUPLED] > 0 ||
                    matrix->known.largest_entry > ROUGH * matrix->known.least_diagonal;
    finest->even = !finest->rough && found.of[SOME_UNEVEN] == 0;
    return true;
}

bool load_finest_level(struct preconditioner *m, const struct stored_matrix *matrix,
                       struct finest_level *finest, struct stencil *in_float)
{
    return load_on_grid(m, matrix, true, finest, in_float);
}

struct stencil reload_in_float(struct arena *memory, const struct stored_matrix *matrix,
                               const struct grid_level *old)
{
    if (!may_be_narrow(matrix) || !matrix->whole.offsets)
        return (struct stencil){0};
    struct arena own = {memory->queue}, scratch = {memory->queue};
    struct stencil a = make_stencil(&own, old->a.grid, old->a.directions, 0), with_scale = a;
    take_scale(&scratch, &with_scale);
    const struct totals found =
        load(matrix, (struct finest){.stencil = with_scale, .scale = power_of_two(1, 0)}, NULL,
             old->slab);
    a.sums_at_walls = found.of[SOME_INNER_SUM] == 0;
    const bool serves = is_whole(matrix, &found) && found.of[SOME_SIGN_WRONG] == 0;
    if (serves)
        arena_adopt(memory, &own);
    arena_free(&own);
    arena_free(&scratch);
    return serves ? a : (struct stencil){0};
}
