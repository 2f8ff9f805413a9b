/* The band Cholesky preconditioner: a step for each level of the cyclic reduction. */
#include <stdio.h>

#include "kernels/blas/kernels.h"
#include "solver/preconditioners/cholesky/ordering.h"
#include "solver/preconditioners/preconditioner.h"

/* A step on the level of in->stride, whose teams each do about this many multiply-adds. */
static struct shape level_shape(const struct cyclic_reduction *in, int teams, int cost)
{
    return (struct shape){teams * in->lanes, F64, in->width <= WIDEST_UNROLLED ? in->width : ANY,
                          .row_cost = cost / in->lanes};
}

/* The solves are in double and in the band's order, so z may need a vector of its own. */
static void take_vectors(struct preconditioning *m, struct arena *arena, enum scalar type)
{
    const struct cyclic_reduction *in = m->own;
    if (type != F64 || in->order.rows)
        m->vectors = arena_alloc(arena, m->a->n, size_of(in->order.rows ? F64 : type));
}

static struct array add_solves(struct plan *plan, const struct preconditioning *m, struct array r)
{
    struct cyclic_reduction in = *(const struct cyclic_reduction *)m->own;
    in.r = r;
    in.z = m->z;
    const int n = m->a->n, cost = 3 * in.width * in.width;
    for (int level = 0; in.blocks >> level > 0; level++) {
        in.stride = 1 << level;
        plan_add(plan, STEP(FORWARD, level_shape(&in, in.blocks / in.stride, cost), in));
    }
    for (; in.stride > 0; in.stride /= 2)
        plan_add(plan, STEP(BACKWARD, level_shape(&in, (in.blocks / in.stride + 1) / 2, cost), in));

    const struct array z = array_of(r.type == F64 && !in.order.rows ? m->z : m->vectors, r.type);
    if (in.order.rows)
        plan_add(plan,
                 STEP(GATHER, vector_shape(n, F64), {array_of(m->z, F64), z, in.order.places}));
    else if (z.data != m->z)
        plan_add(plan, STEP(COPY, copy_shape(n, F64, z.type), {m->z, z.data}));
    plan_add(plan, STEP(DOT, vector_shape(n, r.type), {r.data, z.data}));
    return z;
}

/* Returns false if a pivot was clearly negative. */
static bool factor(struct queue *queue, struct cyclic_reduction in, double boost)
{
    const int cost = 4 * in.width * in.width * in.width;
    in.boost = boost;
    queue_zero(queue, in.indefinite, sizeof *in.indefinite);
    for (int level = 0; in.blocks >> level > 0; level++) {
        in.stride = 1 << level;
        queue_run(queue, STEP(FACTOR, level_shape(&in, in.blocks / in.stride, cost), in));
    }
    int indefinite = 0;
    queue_copy(queue, &indefinite, in.indefinite, sizeof indefinite);
    return !indefinite;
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
        snprintf(m->detail, sizeof m->detail, "its half-bandwidth is %d, and the limit is %d",
                 width, WIDEST_BAND);
        return !queue_ok(m->memory.queue);
    }
    int lanes = 1;
    while (width > WIDEST_UNROLLED && 2 * lanes <= width && lanes < 32)
        lanes *= 2;
    const int blocks = (a->n - 1) / width + 1;
    struct cyclic_reduction in = {a->entries->reference, order, width, blocks, .lanes = lanes};
    in.factors = arena_alloc(&m->memory, (int64_t)blocks * 3 * width * width, sizeof(double));
    in.indefinite = arena_alloc(&m->memory, 1, sizeof(int));

    /* In an operator of high order, rounding alone can turn a pivot negative. A diagonal that is
     * larger by a few roundings then prevents it. */
    struct queue *queue = m->memory.queue;
    if (!factor(queue, in, 1) && !factor(queue, in, 1 + 0x1p-49 * width)) {
        m->found_indefinite = true;
        snprintf(m->detail, sizeof m->detail, "a negative pivot shows that it is not definite");
        return false;
    }
    m->own = arena_host_copy(&m->memory, &in, sizeof in);
    snprintf(m->detail, sizeof m->detail, "half-bandwidth %d%s", found ? found : given,
             found ? " after reordering" : "");
    return true;
}

const struct preconditioner_type cholesky_preconditioner = {
    CGSOLVE_CHOLESKY, "cholesky",   GENERAL_INVERSE, .strong = true,
    .set_up = set_up, take_vectors, add_solves,      .pace = 0.08};
