/* The two simplest preconditioners: none, and the diagonal of A. */
#include "kernels/blas/kernels.h"
#include "kernels/cg/kernels.h"
#include "solver/matrix/stored.h"
#include "solver/preconditioners/preconditioner.h"

static struct array add_identity(struct plan *plan, const struct preconditioning *m, struct array r)
{
    plan_add(plan, STEP(DOT, all_rows(m->a, r.type), {r.data, r.data}));
    return r;
}

static struct array add_jacobi(struct plan *plan, const struct preconditioning *m, struct array r)
{
    const struct shape rows = all_rows(m->a, r.type);
    plan_add(plan, STEP(JACOBI, rows, {matrix_in(m->a->entries, r.type), .r = r.data, .z = m->z}));
    plan_add(plan, STEP(DOT, rows, {r.data, m->z}));
    return array_of(m->z, r.type);
}

const struct preconditioner_type no_preconditioner = {CGSOLVE_NONE, "none", IDENTITY,
                                                      .add_apply = add_identity};
const struct preconditioner_type jacobi_preconditioner = {CGSOLVE_JACOBI, "jacobi", DIAGONAL,
                                                          .add_apply = add_jacobi, .pace = 0.5};
