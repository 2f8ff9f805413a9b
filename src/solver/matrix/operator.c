/* A stored matrix as an operator. */
#include "kernels/blas/kernels.h"
#include "solver/matrix/stored.h"

static void add_product(struct plan *plan, const struct linear_operator *a, struct array p, void *q)
{
    const struct matrix matrix = matrix_in(a->own, p.type);
    plan_add(plan, STEP(SPMV_DOT, matrix.shape, {matrix, p.data, q}));
}

static void add_true_residual(struct plan *plan, const struct linear_operator *a,
                              struct residual_vectors vectors)
{
    const struct stored_matrix *matrix = a->own;
    plan_add(plan, STEP(TRUE_RESIDUAL, matrix->reference.shape, {matrix->reference, vectors}));
}

struct linear_operator operator_of(const struct stored_matrix *matrix)
{
    return (struct linear_operator){matrix->n,      matrix->whole.n, matrix->partition,
                                    matrix->window, matrix->known,   .entries = matrix,
                                    .own = matrix,  add_product,     add_true_residual};
}
