/* Unknowns in different units. The levels are built on diag(v) A diag(v), for a positive vector v
 * that A nearly annihilates, so that constants are smooth again. */
#include "kernels/blas/kernels.h"
#include "solver/preconditioners/amg/amg.h"

enum { RELAXATIONS = 4, CG_STEPS = 4 };

/* No entry falls by more than this factor beside the others, which keeps them all positive. */
#define MOST_FALL 1024

static double *take_vector(struct arena *scratch, int n)
{
    return arena_zeros(scratch, pitch_for(n), sizeof(double));
}

static void relax_once(struct queue *queue, const struct linear_operator *a, const double *v,
                       double *to, double factor)
{
    const struct matrix *matrix = &a->entries->reference;
    queue_run(queue, STEP(RELAX_UNITS, matrix->shape, {*matrix, v, .to = to, factor}));
    fill_halo(queue, a->window, to, sizeof *to);
}

static void relax(struct queue *queue, const struct linear_operator *a, double *v, double *spare,
                  double factor)
{
    for (int k = 0; k < RELAXATIONS; k += 2) {
        relax_once(queue, a, v, spare, k == 0 ? factor : 1);
        relax_once(queue, a, spare, v, 1);
    }
}

void take_unit_diagonal(struct preconditioner *m, const struct linear_operator *a)
{
    const struct amg *amg = m->own;
    queue_run(m->memory.queue, STEP(FIRST_UNITS, vector_shape(a->n, F64),
                                    {a->entries->reference, .to = amg->units}));
    fill_halo(m->memory.queue, a->window, amg->units, sizeof *amg->units);
}

void guess_units(struct preconditioner *m, const struct linear_operator *a)
{
    struct amg *amg = m->own;
    struct arena scratch = {m->memory.queue};
    amg->units = arena_alloc(&m->lasting, a->n, sizeof *amg->units);
    take_unit_diagonal(m, a);
    relax(scratch.queue, a, amg->units, take_vector(&scratch, a->n), 1);
    arena_free(&scratch);
}

static double dot(struct queue *queue, struct shape rows, const double *x, double *y)
{
    return queue_measure(queue, STEP(DOT, rows, {x, y})).of[THE_SUM];
}

/* A few steps of CG from zero on A x = r, which use r up. */
static double *roughly_solve(struct arena *scratch, const struct preconditioner *m,
                             const struct linear_operator *a, double *r)
{
    struct queue *queue = scratch->queue;
    const int n = a->n;
    const struct shape rows = all_rows(a, F64);
    const struct matrix *matrix = &a->entries->reference;
    double *x = take_vector(scratch, n), *p = take_vector(scratch, n), *z = take_vector(scratch, n);
    struct preconditioning applied = {m->type, a, m->own, z};
    struct plan cycle = {scratch, .repeats = 1};
    m->type->take_vectors(&applied, scratch, F64);
    if (!queue_ok(queue))
        return x;
    m->type->add_apply(&cycle, &applied, array_of(r, F64));

    double previous_rz = 1;
    for (int k = 0; k < CG_STEPS; k++) {
        plan_run(&cycle);
        const double rz = dot(queue, rows, r, z);
        queue_run(queue, STEP(AXPY, rows, {p, z, rz / previous_rz}));
        queue_copy(queue, p, z, n * sizeof *p);
        fill_halo(queue, a->window, p, sizeof *p);
        const double pq =
            queue_measure(queue, STEP(SPMV_DOT, matrix->shape, {*matrix, p, z})).of[THE_SUM];
        if (!(rz > 0 && pq > 0 && is_finite(rz / pq)))
            break;
        queue_run(queue, STEP(AXPY, rows, {p, x, rz / pq}));
        queue_run(queue, STEP(AXPY, rows, {z, r, -rz / pq}));
        previous_rz = rz;
    }
    return x;
}

/* One step of inverse iteration: the new v solves A v = D (the old v). */
void improve_units(struct preconditioner *m, const struct linear_operator *a)
{
    struct queue *queue = m->memory.queue;
    struct arena scratch = {queue};
    double *v = ((struct amg *)m->own)->units, *weighed = take_vector(&scratch, a->n);
    const struct shape rows = all_rows(a, F64);
    struct unit_search in = {a->entries->reference, v, .to = weighed};
    queue_run(queue, STEP(WEIGH_UNITS, rows, in));
    in.smoother = roughly_solve(&scratch, m, a, weighed);

    const double energy = queue_measure(queue, STEP(WEIGH_UNITS, rows, in)).of[UNIT_ENERGY];
    in.factor = dot(queue, rows, in.smoother, weighed) / energy / MOST_FALL;
    if (in.factor > 0 && is_finite(in.factor)) {
        in.to = v;
        const double greatest = queue_measure(queue, STEP(BLEND_UNITS, rows, in)).of[UNIT_ENERGY];
        fill_halo(queue, a->window, v, sizeof *v);
        relax(queue, a, v, weighed, 1 / sqrt(greatest));
    }
    arena_free(&scratch);
}
