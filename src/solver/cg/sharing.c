/* The solves have the same steps on their own vectors. Where a step has a shared kernel, that runs
 * once for all. It writes only q and a cycle's vectors, which nothing reads after a restart has
 * stopped, so it need not watch the flags. */
#include "solver/cg/sharing.h"

#include "solver/matrix/stored.h"

/* Step `index` of each solve's plan. */
struct abreast {
    struct queue *queue;
    const struct plan *plans[SHARERS];
    int count, index;
    void *room;
};

static const struct step *step_of(const struct abreast *all, int k)
{
    return &all->plans[k < all->count ? k : all->count - 1]->steps[all->index];
}

static int unknowns_in(const struct step *step)
{
    return step->shape.rows * size_in(step->shape.form);
}

static void run_shared(const struct abreast *all, const struct kernel *const *kernel, void *in,
                       struct bundle *x)
{
    const struct step *first = step_of(all, 0);
    struct shape shape = first->shape;
    shape.form = GENERAL(shape.form);
    shape.row_cost *= SHARERS;
    x->count = all->count;
    x->interleaved = all->room;
    if (all->queue->device->tuning.interleaves)
        queue_run(all->queue, STEP(INTERLEAVE, vector_shape(unknowns_in(first), shape.real), *x));
    queue_run(all->queue, make_step(kernel, shape, in));
}

/* Each p.q is then a step of its own, which has the same terms. */
static void share_product(const struct abreast *all)
{
    struct shared_product in;
    for (int k = 0; k < SHARERS; k++) {
        in.each[k] = *(const struct product *)step_of(all, k)->in;
        in.x.each[k] = in.each[k].x;
    }
    run_shared(all, SHARED_SPMV, &in, &in.x);
    for (int k = 0; k < all->count; k++) {
        const struct vectors pq = {in.each[k].x, in.each[k].y};
        struct step dot = make_step(DOT, vector_shape(in.each->a.n, F64), &pq);
        dot.skip = step_of(all, k)->skip;
        dot.then = step_of(all, k)->then;
        queue_run(all->queue, dot);
    }
}

static void share_relaxation(const struct abreast *all)
{
    struct shared_relaxation in;
    for (int k = 0; k < SHARERS; k++) {
        in.each[k] = *(const struct relaxation *)step_of(all, k)->in;
        in.x.each[k] = in.each[k].x;
    }
    run_shared(all, SHARED_RELAX, &in, &in.x);
}

static void share_block_pass(const struct abreast *all)
{
    const bool defect = is_kernel(step_of(all, 0), BLOCK_DEFECT);
    struct shared_smoothing in;
    for (int k = 0; k < SHARERS; k++) {
        in.each[k] = *(const struct block_smoothing *)step_of(all, k)->in;
        in.x.each[k] = defect ? in.each[k].x : in.each[k].u;
    }
    run_shared(all, defect ? SHARED_DEFECT : SHARED_SMOOTH, &in, &in.x);
}

typedef void sharer(const struct abreast *all);

/* Or NULL. */
static sharer *sharer_of(const struct step *step)
{
    if (step->kernel == &SPMV_DOT_F64 && step->shape.form == SLICED)
        return share_product;
    if (is_kernel(step, BLOCK_DEFECT) || is_kernel(step, SMOOTH_BLOCKS))
        return share_block_pass;
    return is_kernel(step, RELAX) ? share_relaxation : NULL;
}

/* Most of an iteration's work must be in steps that can be shared. */
bool sharing_pays(const struct plans *plans)
{
    enum { LEAST_ROW_COST = 3 };
    const struct plan *plan = &plans->configurations->iterations;
    cgsolve_device *device = plans->memory.queue->device;
    double shared = 0, all = 0;
    for (const struct step *step = plan->steps; step < plan->steps + plan->count; step++) {
        const double work = step->shape.rows * larger(step->shape.row_cost, LEAST_ROW_COST);
        shared += sharer_of(step) ? work : 0;
        all += work;
    }
    if (shared == 0 || plan->calls_back || plan->meets_ranks)
        return false;
    const bool large = plans->setup->a.entries->nonzeros >= device->tuning.sharing_nonzeros;
    return device_allows(device, USE_SHARING, large && shared > all / 2);
}

int64_t room_for_sharing(const struct plans *plans)
{
    const struct plan *plan = &plans->configurations->iterations;
    double most = 0;
    for (const struct step *step = plan->steps; step < plan->steps + plan->count; step++)
        if (sharer_of(step))
            most = larger(most, unknowns_in(step) * (double)size_of(step->shape.real));
    return plans->memory.queue->device->tuning.interleaves ? SHARERS * (int64_t)most : 0;
}

static void run_abreast(struct abreast all)
{
    device_count_use(all.queue->device, USE_SHARING);
    for (; all.index < all.plans[0]->count; all.index++) {
        sharer *share = sharer_of(step_of(&all, 0));
        if (share)
            share(&all);
        else
            for (int k = 0; k < all.count; k++)
                queue_run(all.queue, *step_of(&all, k));
    }
}

void iterate_abreast(struct solve *const *solves, int count, void *room)
{
    for (;;) {
        struct abreast all = {solves[0]->queue, .room = room};
        for (int k = 0; k < count; k++) {
            if (is_iterating(solves[k]))
                all.plans[all.count++] = &solves[k]->configuration->iterations;
            if (solves[k]->interrupted)
                return;
        }
        if (all.count < FEWEST_SHARERS)
            return;
        run_abreast(all);
    }
}
