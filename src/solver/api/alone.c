/* The solver's preconditioner alone, in the caller's units. */
#include "kernels/callers/kernels.h"
#include "solver/api/arguments.h"
#include "solver/api/solver.h"

/* A cycle that CG takes in parts runs whole here, and needs vectors for that. */
static void plan_alone(struct plans *plans)
{
    struct preconditioning m = plans->m;
    struct alone alone = {{&plans->memory, .repeats = 1}};
    if (m.split) {
        m.split = NULL;
        m.type->take_vectors(&m, &plans->memory, F64);
    }
    if (!queue_ok(plans->memory.queue))
        return;
    alone.r = m.input.data ? m.input : array_of(plans->work->v.r, F64);
    alone.z = m.type->add_apply(&alone.plan, &m, alone.r);
    plans->alone = alone;
    plan_prepare(&plans->alone.plan);
    if (!ranks_agree(plans->memory.queue))
        plans->alone = (struct alone){0};
}

/* r is scaled to near 1, as a cycle works in float. */
static void apply_alone(struct queue *queue, struct plans *plans, const double *r, double *z)
{
    const struct properties *a = &plans->setup->a.known;
    const struct shape rows = all_rows(&plans->setup->a, F64);
    struct conversion in = {array_of(r, F64), .pivots = a->values.pivots};
    const struct totals found = queue_measure(queue, STEP(SURVEY_INPUT, rows, in));
    if (found.of[FIRST_BAD_IN] > 0)
        queue_fail(queue, CGSOLVE_INVALID_RHS, "r holds NaN or Inf in row %lld, and must be finite",
                   (long long)flagged_row(found.of[FIRST_BAD_IN]));
    if (plans->m.type->structure == IDENTITY) {
        queue_copy(queue, z, r, z == r ? 0 : rows.rows * sizeof *r);
        return;
    }
    if (!plans->alone.z.data)
        plan_alone(plans);
    if (!queue_ok(queue))
        return;

    const int exponent = found.of[LARGEST_IN] > 0 ? exponent_of(found.of[LARGEST_IN]) : 0;
    in.to = plans->alone.r;
    in.scale = power_of_two(1, -exponent);
    queue_run(queue, STEP(CONVERT, rows, in));
    plan_run(&plans->alone.plan);
    queue_run(queue, STEP(CONVERT, rows,
                          {plans->alone.z, array_of(z, F64),
                           power_of_two(a->sign, exponent - a->exponent - plans->setup->m.exponent),
                           in.pivots, r}));
}

cgsolve_status cgsolve_precondition(cgsolve_solver *solver, const double *r, double *z,
                                    cgsolve_error *error)
{
    if (!solver)
        return refuse(error, CGSOLVE_INVALID_ARGUMENT, "solver is NULL");
    if (solver->inverse.apply)
        return refuse(error, CGSOLVE_INVALID_ARGUMENT,
                      "this solver's preconditioner is the caller's own: call that instead");
    struct queue *queue = &solver->queue;
    struct workspace *work = &solver->work;
    const struct linear_operator *a = &solver->current->setup.a;
    queue_enter(queue);
    require_vectors(solver, r, z, "r or z");
    const bool r_in_place =
        !a->partition && queue_on_device(queue, r) && (r == z || !overlap(r, z, a->n * sizeof *r));
    const bool z_in_place = !a->partition && queue_on_device(queue, z);
    if (!r_in_place)
        copy_in(queue, a, work->b, r);
    apply_alone(queue, &solver->current->plans, r_in_place ? r : work->b, z_in_place ? z : work->x);
    if (!z_in_place)
        copy_out(queue, a, z, work->x);
    queue_wait(queue);
    return queue_leave(queue, error);
}
