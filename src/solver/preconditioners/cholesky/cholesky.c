/* The band Cholesky preconditioner: a step for the chunks, and one for each level of the cyclic
 * reduction. kernels/cholesky/kernels.h explains both. */
#include <stdio.h>

#include "kernels/blas/kernels.h"
#include "kernels/cholesky/factors.h"
#include "kernels/runtime/backend.h"
#include "solver/preconditioners/cholesky/ordering.h"
#include "solver/preconditioners/preconditioner.h"

struct cholesky {
    struct band_order order;
    struct cyclic_reduction reduction;
};

/* A row costs least in a long chunk, but a GPU needs many. This is a part of the bits. */
enum { ENOUGH_CHUNKS = 512, FEWEST_WIDTHS = 4 };

static struct chunks cut_into_chunks(struct arena *memory, int n, int w)
{
    int length = MOST_WIDTHS * w;
    while (length > LONGEST_CHUNK || (length > FEWEST_WIDTHS * w && n / length < ENOUGH_CHUNKS))
        length /= 2;
    const int count = (n - 1) / length + 1;
    const int64_t in_whole_groups = count + (int)larger(CPU_GROUP, gpu_group(w)) - 1;
    return (struct chunks){n, w, length, count,
                           arena_alloc(memory, in_whole_groups * length * (w + 1), sizeof(double))};
}

static struct cyclic_reduction reduction_of(struct arena *memory, struct chunks chunks)
{
    const int w = chunks.width;
    struct cyclic_reduction in = {chunks, .lanes = 1};
    while (w > WIDEST_UNROLLED && 2 * in.lanes <= w && in.lanes < WARP)
        in.lanes *= 2;
    in.blocks = arena_alloc(memory, (int64_t)chunks.count * 3 * w * w, sizeof(double));
    /* Rounding errors add up at random over the entries that a pivot stands for. */
    in.pivoting = (struct pivoting){0x1p-49 * sqrt((double)w * chunks.length),
                                    arena_alloc(memory, 1, sizeof(int))};
    return in;
}

/* A step on the level of in->stride, whose teams each do about this many multiply-adds. */
static struct shape level_shape(const struct cyclic_reduction *in, int teams, int cost)
{
    const int w = in->chunks.width;
    return (struct shape){teams * in->lanes, F64, w <= WIDEST_UNROLLED ? w : ANY,
                          .row_cost = cost / in->lanes};
}

static int64_t separator_rows(const struct chunks *chunks)
{
    return (int64_t)chunks->count * chunks->width;
}

static void take_vectors(struct preconditioning *m, struct arena *arena, UNUSED enum scalar type)
{
    const struct cholesky *own = m->own;
    m->vectors = arena_alloc(arena, 2 * separator_rows(&own->reduction.chunks), sizeof(double));
}

static void add_reduction(struct plan *plan, struct cyclic_reduction in)
{
    const int blocks = in.chunks.count, cost = 3 * in.chunks.width * in.chunks.width;
    for (in.stride = 1; in.stride <= blocks; in.stride *= 2)
        plan_add(plan, STEP(FORWARD, level_shape(&in, blocks / in.stride, cost), in));
    for (in.stride /= 2; in.stride > 0; in.stride /= 2)
        plan_add(plan, STEP(BACKWARD, level_shape(&in, (blocks / in.stride + 1) / 2, cost), in));
}

static struct array add_solves(struct plan *plan, const struct preconditioning *m, struct array r)
{
    const struct cholesky *own = m->own;
    struct cyclic_reduction reduction = own->reduction;
    const struct chunks chunks = reduction.chunks;
    double *separators = m->vectors, *spills = separators + separator_rows(&chunks);
    const struct array z = array_of(m->z, r.type);
    const struct chunk_solving in = {chunks, own->order.rows, r, z, separators, spills};
    struct shape rows = {chunks.n, F64, .row_cost = 2 * chunks.width};
    reduction.z = separators;
    reduction.spills = spills;

    plan_add(plan, STEP(SOLVE_CHUNKS, rows, in));
    add_reduction(plan, reduction);
    rows.form = SEPARATORS_KNOWN;
    plan_add(plan, STEP(SOLVE_CHUNKS, rows, in));
    plan_add(plan, STEP(DOT, vector_shape(chunks.n, r.type), {r.data, z.data}));
    return z;
}

/* The band is read where it lies if it is stored as diagonals, and otherwise from a copy. */
static void find_diagonals(struct arena *scratch, const struct stored_matrix *stored,
                           struct band_order order, struct chunk_factoring *in)
{
    const struct matrix *a = &stored->reference;
    if (!a->slices && !order.rows) {
        for (int d = 0; d <= a->uppers; d++)
            in->diagonals[stored->offsets[d]] = (const double *)a->values + d * a->pitch;
        return;
    }
    const int64_t w = in->chunks.width, pitch = pitch_for(a->n);
    double *copy = arena_zeros(scratch, (w + 1) * pitch, sizeof *copy);
    const struct shape rows = {a->n, F64, a->shape.form & SLICED, .row_cost = a->shape.row_cost};
    queue_run(scratch->queue, STEP(COPY_BAND, rows, {*a, order, copy, pitch}));
    for (int d = 0; copy && d <= w; d++)
        in->diagonals[d] = copy + d * pitch;
}

/* Few warps would leave most of a GPU idle, so there a broad block gets a larger team. */
enum { BROAD_BLOCK = 8, FEW_TEAMS = 512 };

/* Returns false if a pivot was clearly negative. */
static bool factor_with(struct queue *queue, struct chunk_factoring first,
                        struct cyclic_reduction second, double boost)
{
    const int w = first.chunks.width, blocks = first.chunks.count;
    const struct shape rows = {first.chunks.n, F64, .row_cost = 2 * w * w};
    first.boost = boost;
    second.diagonal = first.diagonals[0];
    queue_zero(queue, first.pivoting.indefinite, sizeof(int));
    queue_run(queue, STEP(FACTOR_CHUNKS, rows, first));
    for (second.stride = 1; second.stride <= blocks; second.stride *= 2) {
        const int teams = blocks / second.stride;
        if (w > BROAD_BLOCK && teams <= FEW_TEAMS)
            second.lanes = WHOLE_BLOCK;
        queue_run(queue, STEP(FACTOR, level_shape(&second, teams, 4 * w * w * w), second));
    }
    int indefinite = 0;
    queue_copy(queue, &indefinite, first.pivoting.indefinite, sizeof indefinite);
    return !indefinite;
}

/* In an operator of high order, rounding alone can turn a pivot negative. A diagonal that is larger
 * by a few roundings then prevents it. */
static bool factor(struct queue *queue, const struct stored_matrix *a, const struct cholesky *own)
{
    const struct cyclic_reduction second = own->reduction;
    const int w = second.chunks.width;
    struct arena scratch = {queue};
    struct chunk_factoring first = {
        second.chunks, .pivoting = second.pivoting, second.blocks,
        arena_alloc(&scratch, queue->device->tuning.workers, front_bytes(w))};
    find_diagonals(&scratch, a, own->order, &first);
    const bool definite =
        factor_with(queue, first, second, 1) || factor_with(queue, first, second, 1 + 0x1p-49 * w);
    arena_free(&scratch);
    return definite;
}

void say_too_wide(struct preconditioner *m, int64_t width)
{
    snprintf(m->detail, sizeof m->detail, "its half-bandwidth is %lld, and the limit is %d",
             (long long)width, WIDEST_BAND);
}

static bool set_up(struct preconditioner *m, const struct linear_operator *a)
{
    const int given = a->entries->half_bandwidth;
    const int widest = m->may_decline || given <= WIDEST_BAND ? NARROW_BAND : WIDEST_BAND;
    struct band_order order = {0};
    const int found =
        given > NARROW_BAND ? find_band_order(&m->memory, a->entries, widest, &order) : 0;
    const int width = found > 0 ? found : given > 0 ? given : 1;
    if (width > WIDEST_BAND) {
        say_too_wide(m, width);
        return !queue_ok(m->memory.queue);
    }
    const struct chunks chunks = cut_into_chunks(&m->memory, a->n, width);
    const struct cholesky own = {order, reduction_of(&m->memory, chunks)};
    if (!factor(m->memory.queue, a->entries, &own)) {
        m->found_indefinite = true;
        snprintf(m->detail, sizeof m->detail, "a negative pivot shows that it is not definite");
        return false;
    }
    m->own = arena_host_copy(&m->memory, &own, sizeof own);
    snprintf(m->detail, sizeof m->detail, "half-bandwidth %d%s", found ? found : given,
             found ? " after reordering" : "");
    return true;
}

const struct preconditioner_type cholesky_preconditioner = {
    CGSOLVE_CHOLESKY, "cholesky", GENERAL_INVERSE,       .strong = true,        .set_up = set_up,
    take_vectors,     add_solves, .pace = CHOLESKY_PACE, .ignores_single = true};
