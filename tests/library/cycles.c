/* Applying a preconditioner alone. */
#include "solver/api/solver.h"
#include "solving.h"

static double *apply(cgsolve_solver *solver, const double *r)
{
    struct plans *plans = &solver->current->plans;
    struct preconditioning whole = plans->m;
    const struct preconditioning *m = &whole;
    if (whole.split) {
        whole.split = NULL;
        whole.type->take_vectors(&whole, &plans->memory, F64);
    }
    const int n = m->a->n;
    const struct array input = m->input.data ? m->input : array_of(solver->work.v.r, F64);
    const struct array typed = array_of(scratch(n, sizeof *r), input.type);
    for (int i = 0; i < n; i++)
        set(typed, i, r[i]);
    queue_copy(&solver->queue, input.data, typed.data, n * size_of(input.type));
    struct plan plan = {&plans->memory, .repeats = 1};
    struct array z = m->type->add_apply(&plan, m, input);
    plan_run(&plan);
    z.data = host_copy(z.data, n * size_of(z.type));
    double *wide = scratch(n, sizeof *wide);
    for (int i = 0; i < n; i++)
        wide[i] = get(z, i);
    return wide;
}

static double dot(const double *u, const double *v, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += u[i] * v[i];
    return sum;
}

void assert_symmetric_and_positive(struct model *model, cgsolve_preconditioner kind,
                                   void (*prepare)(struct model *model))
{
    const int n = model->n;
    cgsolve_solver *solver = solver_for(model, (struct request){kind});
    prepare(model);
    const double *u = model->b;
    model->b = random_vector(n);
    prepare(model);
    const double *v = model->b;

    const double *mu = apply(solver, u), *mv = apply(solver, v);
    cgsolve_solver_destroy(solver);
    const double uu = dot(u, mu, n), vv = dot(v, mv, n);
    ck_assert_double_gt(uu, 0);
    ck_assert_double_gt(vv, 0);
    ck_assert_double_eq_tol(dot(u, mv, n), dot(v, mu, n), 1e-5 * sqrt(uu * vv));
}
