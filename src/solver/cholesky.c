/* The band Cholesky preconditioner: a step for each level of the cyclic reduction. */
#include <stdio.h>

#include "solver/preconditioner.h"

struct cholesky {
    struct reduction reduction;
    float *narrow_z; /* for a float iteration */
};

static struct step level_step(enum kernel kernel, struct reduction in, int stride)
{
    const int multiples = in.blocks / stride;
    const int teams = kernel == BACKWARD ? (multiples + 1) / 2 : multiples;
    in.stride = stride;
    return (struct step){kernel, teams * in.lanes, .in.reduction = in};
}

static const void *append_solve(const struct preconditioner *m, struct plan *plan, const void *r,
                                bool single)
{
    const struct cholesky *cholesky = m->own;
    struct reduction in = cholesky->reduction;
    in.r = r;
    in.single = single;

    int64_t stride = 1;
    for (; stride <= in.blocks; stride *= 2)
        append(plan, level_step(FORWARD, in, (int)stride));
    for (stride /= 2; stride > 0; stride /= 2)
        append(plan, level_step(BACKWARD, in, (int)stride));

    void *z = single ? (void *)cholesky->narrow_z : in.z;
    if (single)
        append(plan, (struct step){CONVERT, in.a.n, single, .out = {z}, .in.vectors.x = in.z});
    append(plan, (struct step){DOT, in.a.n, single, .in.vectors = {r, z}});
    return z;
}

/* Returns false if a pivot was clearly negative. */
static bool factor(struct queue *queue, struct reduction in, double boost)
{
    in.boost = boost;
    zero_bytes(queue, in.indefinite, sizeof *in.indefinite);
    for (int64_t stride = 1; stride <= in.blocks; stride *= 2)
        run_step(queue, level_step(FACTOR, in, (int)stride));
    int indefinite = 0;
    copy_bytes(queue, &indefinite, in.indefinite, sizeof indefinite);
    return !indefinite;
}

bool set_up_cholesky(const struct stored *a, bool single, struct preconditioner *m)
{
    const int width = half_bandwidth(a) > 0 ? half_bandwidth(a) : 1;
    if (width > WIDEST_BAND) {
        snprintf(m->detail, sizeof m->detail, "its half-bandwidth is %d, and the limit is %d",
                 width, WIDEST_BAND);
        return false;
    }
    int lanes = 1;
    while (width > WIDEST_UNROLLED && 2 * lanes <= width && lanes < 32)
        lanes *= 2;
    const int blocks = (a->n - 1) / width + 1;
    const struct reduction in = {
        .shape.form = width <= WIDEST_UNROLLED ? width : ANY,
        .a = a->exact,
        .width = width,
        .blocks = blocks,
        .lanes = lanes,
        .factors = take(&m->memory, (int64_t)blocks * 3 * width * width, sizeof(double)),
        .indefinite = take(&m->memory, 1, sizeof(int)),
        .z = m->workspace};

    /* In an operator of high order, rounding alone can turn a pivot negative. A diagonal that is
     * larger by a few roundings then prevents it. */
    struct queue *queue = m->memory.queue;
    if (!factor(queue, in, 1) && !factor(queue, in, 1 + 0x1p-49 * width)) {
        m->found_indefinite = true;
        give_back(&m->memory);
        snprintf(m->detail, sizeof m->detail, "a negative pivot shows that it is not definite");
        return false;
    }
    struct cholesky *cholesky = m->own = take_host(&m->memory, 1, sizeof *cholesky);
    if (cholesky)
        *cholesky = (struct cholesky){in, single ? take(&m->memory, a->n, sizeof(float)) : NULL};
    m->append = append_solve;
    snprintf(m->detail, sizeof m->detail, "half-bandwidth %d", half_bandwidth(a));
    return true;
}
