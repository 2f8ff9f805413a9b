/* Building the levels: each semicoarsens the axes that couple strongly, one axis at a time. */
#include "solver/preconditioners/multigrid/multigrid.h"

/* On a smaller level, a second visit costs launches and gains nothing. */
enum { FEWEST_FOR_SECOND_VISIT = 500 };

/* These keep the work of all second visits well below that of the finest level. */
enum { MOST_SECOND_VISITS = 3, SMALLER_THAN_FINEST = 12, SMALLER_THAN_PARENT = 3 };

/* The points of a level that its survey looks at, and those of the smallest level to need one. */
enum { SURVEYED = 1 << 13, FEWEST_SURVEYED = 500 };

/* From this share of such points, algebraic multigrid is the faster. */
#define STRETCHED_SHARE (1 / 32.0)

/* In three dimensions, lumping a level that is this many times smaller than the finest costs more
 * iterations than it saves time. */
enum { TOO_SMALL_TO_LUMP = 10 };

/* Rounding to bfloat16 moves an entry by at most 2^-8 of itself. With negative entries shrunk by
 * twice that, none ends below 1 - 2^-8 times what it was, and so neither does the matrix. */
#define STIFFENING_SHARE (1 - 0x1p-7F)

/* A star is stiffer than P'AP for all but the smoothest errors, which this share makes up for. It
 * is taken once, lest it grow from level to level. */
#define SOFTENING_SHARE (1 - 0x1p-5F)

/* How the next level's matrix is made. */
struct recipe {
    bool lumped, softened, stiffened;
};

static struct stencil make_halved(struct arena *arena, const struct stencil *fine, int axis,
                                  bool lumped)
{
    struct grid grid = fine->grid;
    grid.side[axis] = (grid.side[axis] + 1) / 2;
    grid.periodic[axis] &= grid.side[axis] > 1;

    direction_set directions =
        lumped ? fine->directions : halved_directions(fine->directions, axis);
    for (int k = 1; k <= MOST_UNROLLED; k++)
        if (grid.side[axis] == 1 && direction_step(CENTRE + k, axis) != 0)
            directions &= ~(1U << k);
    return make_stencil(arena, width_of(fine) ? padded(grid) : unpadded(grid), directions,
                        width_of(fine));
}

static void semicoarsen(struct queue *queue, struct semicoarsening in, bool lumped,
                        const struct image *image)
{
    const bool usual =
        in.fine.directions == usual_directions(in.fine.count) && in.coarse.grid.side[in.axis] > 1;
    const int form = (usual ? in.fine.count : ANY) | ALONG(in.axis) | width_of(&in.fine);
    const struct shape rows = {in.coarse.n, F32, form, .row_cost = 3 * in.fine.shape.row_cost};
    queue_run(queue, STEP(INTERPOLATION_WEIGHTS, rows, in));
    if (image)
        share_weights(queue, image, &in);
    queue_run(queue, lumped ? STEP(LUMPED_PRODUCT, rows, in) : STEP(GALERKIN_PRODUCT, rows, in));
}

/* Returns the next level. The slowest axis goes first, while the grid is largest, as its
 * points are the easiest to reach. */
static struct grid_level coarsen(struct arena *memory, struct grid_level *level, struct recipe how)
{
    struct arena between = {memory->queue};
    const int width = width_of(&level->a), axes = level->transfer.axes;
    const bool cut = is_cut(level->slab);
    const struct image image = cut ? image_of(memory, level->slab, axes) : (struct image){0};
    struct semicoarsening in = {.coarse = level->a};
    for (in.axis = Z_AXIS; in.axis >= X_AXIS; in.axis--) {
        if (!(axes >> in.axis & 1))
            continue;
        const bool last = axes % (1 << in.axis) == 0;
        in.fine = in.coarse;
        in.coarse = make_halved(last && !cut ? memory : &between, &in.fine, in.axis, how.lumped);
        in.positive_share = how.softened && last ? SOFTENING_SHARE : 1;
        in.negative_share = how.stiffened ? STIFFENING_SHARE : in.positive_share;
        in.weights = arena_alloc(memory, in.coarse.n, entry_size(width));
        semicoarsen(memory->queue, in, how.lumped, cut ? &image : NULL);
        if (cut && !last)
            share_halved(memory->queue, &image, &in.coarse);
        level->transfer.weights[in.axis] = in.weights;
        in.keeps_lone = true;
    }
    level->transfer.fine = level->a.grid;
    level->transfer.coarse = in.coarse.grid;
    struct grid_level next =
        cut ? level_from_image(memory, &image, &in.coarse, level) : (struct grid_level){in.coarse};
    arena_free(&between);
    take_scale(memory, &next.a);
    queue_run(memory->queue, STEP(SCALE_LEVEL, next.a.shape, {next.a}));
    return next;
}

static int surveyed_points(const struct grid_level *level)
{
    return points_in_all(level) < SURVEYED ? (int)points_in_all(level) : SURVEYED;
}

static struct totals survey(struct queue *queue, const struct grid_level *level)
{
    const struct stencil *a = &level->a;
    const struct shape rows = {surveyed_points(level), F32, a->shape.form, .row_cost = DIRECTIONS};
    return is_cut(level->slab) ? survey_across_ranks(queue, level, rows)
                               : queue_measure(queue, STEP(SURVEY_LEVEL, rows, {*a, rows.rows}));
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

/* Halving an axis where it is faint leaves errors that no sweep can smooth. */
static bool is_stretched(const struct grid_level *level, const struct totals *survey)
{
    const int axes = strong_axes(&level->a.grid, &survey->of[X_STRENGTH]);
    double points = 0;
    for (int axis = 0; axis < AXES; axis++)
        points += axes >> axis & 1 ? survey->of[X_FAINT + axis] : 0;
    return points >= STRETCHED_SHARE * surveyed_points(level);
}

static bool is_worth_lumping(const struct grid_level *finest, const struct grid_level *level)
{
    const int64_t coarse_points = points_in_all(level) >> __builtin_popcount(level->transfer.axes);
    return finest->a.directions == STAR_2D ||
           (finest->a.directions == STAR_3D &&
            coarse_points > points_in_all(finest) / TOO_SMALL_TO_LUMP);
}

/* A W-cycle mends rough coefficients. It goes to the first levels where it is cheap. */
static void choose_second_visits(struct grid_hierarchy *h)
{
    for (int k = 1, left = MOST_SECOND_VISITS; k < h->cycle.count - 1 && left > 0; k++) {
        const int64_t n = points_in_all(&h->levels[k]);
        if (n >= FEWEST_FOR_SECOND_VISIT && n <= points_in_all(h->levels) / SMALLER_THAN_FINEST &&
            n <= points_in_all(&h->levels[k - 1]) / SMALLER_THAN_PARENT) {
            h->cycle.levels[k].visits = 2;
            left--;
        }
    }
}

bool build_hierarchy(struct preconditioner *m, struct finest_level finest, struct grid_hierarchy *h)
{
    struct queue *queue = m->lasting.queue;
    const bool narrow = width_of(&finest.a) == NARROW;
    h->finest = finest.cut;
    h->levels[0] = (struct grid_level){finest.a, .slab = finest.cut.slab};
    struct totals found = survey(queue, h->levels);
    if (m->may_decline && is_stretched(h->levels, &found))
        return !queue_ok(queue);

    /* With even coefficients, halving an axis quarters its strength, so the host need not wait for
     * a survey. On the smallest levels that is near enough in any case. Round a periodic axis it is
     * not so, as an odd side keeps one short step. */
    const bool even = narrow && finest.even;
    const int64_t most_foreseen = !narrow || finest.a.wraps ? 0
                                  : even                    ? points_in_all(h->levels)
                                                            : FEWEST_SURVEYED - 1;
    for (struct grid_level *level = h->levels;; level++) {
        const bool coupled =
            found.of[LEVEL_COUPLED] > 0 || surveyed_points(level) < points_in_all(level);
        const int axes = coupled && h->depth < MOST_LEVELS - 1
                             ? strong_axes(&level->a.grid, &found.of[X_STRENGTH])
                             : 0;
        level->transfer.axes = axes;
        h->cycle.levels[h->depth++] =
            (struct level){&stencil_level, level, level->a.n, .visits = 1};
        if (axes == 0 || !queue_ok(queue))
            break;
        const bool lumped = even && is_worth_lumping(h->levels, level);
        const bool isotropic = __builtin_popcount(axes) > 1;
        level[1] =
            coarsen(&m->lasting, level,
                    (struct recipe){lumped, .softened = lumped && isotropic && level == h->levels,
                                    .stiffened = finest.rough && narrow});
        for (int axis = 0; axis < AXES; axis++)
            found.of[X_STRENGTH + axis] /= axes >> axis & 1 ? 4 : 1;
        if (points_in_all(level + 1) > most_foreseen)
            found = survey(queue, level + 1);
    }
    h->cycle.count = h->depth;
    if (narrow)
        make_dense_tail(&m->lasting, h);
    if (finest.rough)
        choose_second_visits(h);
    return true;
}
