/* What any preconditioner must be, when it is applied alone. */
#include "solving.h"

double *preconditioned(cgsolve_solver *solver, const double *r, int n)
{
    double *z = scratch(n, sizeof *z);
    MUST(cgsolve_precondition(solver, r, z, &error));
    return z;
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

    const double *mu = preconditioned(solver, u, n), *mv = preconditioned(solver, v, n);
    cgsolve_solver_destroy(solver);
    const double uu = dot(u, mu, n), vv = dot(v, mv, n);
    ck_assert_double_gt(uu, 0);
    ck_assert_double_gt(vv, 0);
    ck_assert_double_eq_tol(dot(u, mv, n), dot(v, mu, n), 1e-5 * sqrt(uu * vv));
}
