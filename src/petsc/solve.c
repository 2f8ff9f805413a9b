/* KSPSolve: the tolerances go in, and the history and the reason come out. */
#include <math.h>

#include "plugin.h"

/* PETSc hears of each iteration once. So the latest is held back, since the next part of the
 * history may replace it by the true residual. */
struct history {
    KSP ksp;
    int64_t iteration; /* -1 at first */
    double norm;
};

static PetscErrorCode report_held(const struct history *history)
{
    KSP ksp = history->ksp;
    PetscFunctionBegin;
    if (history->iteration < 0)
        PetscFunctionReturn(PETSC_SUCCESS);
    ksp->its = (PetscInt)history->iteration;
    ksp->rnorm = history->norm;
    if (ksp->its == 0)
        ksp->rnorm0 = ksp->rnorm;
    PetscCall(KSPLogResidualHistory(ksp, ksp->rnorm));
    PetscCall(KSPMonitor(ksp, ksp->its, ksp->rnorm));
    PetscFunctionReturn(PETSC_SUCCESS);
}

static int on_progress(void *context, const cgsolve_progress *progress)
{
    struct history *history = context;
    struct plugin *plugin = history->ksp->data;
    for (int64_t k = 0; k < progress->count && !plugin->callback_error; k++) {
        if (progress->first + k != history->iteration)
            plugin->callback_error = report_held(history);
        history->iteration = progress->first + k;
        history->norm = progress->residual_norms[k];
    }
    return plugin->callback_error != PETSC_SUCCESS;
}

static KSPConvergedReason reason_of(KSP ksp, const cgsolve_result *result)
{
    switch (result->reason) {
    case CGSOLVE_CONVERGED:
        return result->residual_norm <= ksp->abstol ? KSP_CONVERGED_ATOL : KSP_CONVERGED_RTOL;
    case CGSOLVE_ITERATION_LIMIT:
        return ksp->normtype == KSP_NORM_NONE ? KSP_CONVERGED_ITS : KSP_DIVERGED_ITS;
    case CGSOLVE_NOT_POSITIVE_DEFINITE:
        return KSP_DIVERGED_INDEFINITE_MAT;
    case CGSOLVE_OVERFLOW:
        return KSP_DIVERGED_NANORINF;
    case CGSOLVE_PRECONDITIONER_FAILED:
        return KSP_DIVERGED_INDEFINITE_PC;
    default:
        return KSP_DIVERGED_BREAKDOWN;
    }
}

static PetscErrorCode iterate(KSP ksp, Vec rhs, bool projects, struct history *history)
{
    struct plugin *plugin = ksp->data;
    cgsolve_solve_options options;
    cgsolve_solve_options_init(&options, sizeof options);
    options.rtol = ksp->rtol;
    options.atol = ksp->abstol;
    options.max_iterations = ksp->max_it;
    options.use_guess = !ksp->guess_zero;
    options.project_rhs = projects;
    options.monitor = on_progress;
    options.context = history;

    const PetscScalar *b = NULL;
    PetscScalar *x = NULL;
    cgsolve_error error = {""};
    PetscFunctionBegin;
    PetscCall(VecGetArrayRead(rhs, &b));
    PetscCall(VecGetArray(ksp->vec_sol, &x));
    plugin->result = (cgsolve_result){.size = sizeof plugin->result};
    plugin->callback_error = PETSC_SUCCESS;
    plugin->is_iterating = PETSC_TRUE;
    const cgsolve_status status =
        cgsolve_solve(plugin->solver, b, x, &options, &plugin->result, &error);
    plugin->is_iterating = PETSC_FALSE;
    PetscCall(VecRestoreArray(ksp->vec_sol, &x));
    PetscCall(VecRestoreArrayRead(rhs, &b));
    PetscCall(plugin->callback_error);
    PetscCall(check_status(ksp, status, &error));
    PetscFunctionReturn(PETSC_SUCCESS);
}

static bool meets_tolerance(KSP ksp, double norm, double rhs_norm)
{
    return norm <= PetscMax(ksp->rtol * rhs_norm, ksp->abstol);
}

/* Our projection removes a constant on each separate part of the matrix, and the program declared
 * only one for them all. What else was removed is still in the residual. `rhs` is b less that one,
 * and is used up. */
static PetscErrorCode restore_undeclared(KSP ksp, Vec rhs)
{
    struct plugin *plugin = ksp->data;
    cgsolve_result *result = &plugin->result, rest = {.size = sizeof rest};
    cgsolve_solve_options options;
    cgsolve_solve_options_init(&options, sizeof options);
    options.max_iterations = 0;
    options.project_rhs = true;

    PetscReal rhs_norm = 0;
    PetscScalar *b = NULL;
    cgsolve_error error = {""};
    PetscFunctionBegin;
    PetscCall(VecNorm(rhs, NORM_2, &rhs_norm));
    if (meets_tolerance(ksp, hypot(result->residual_norm, result->imbalance), rhs_norm))
        PetscFunctionReturn(PETSC_SUCCESS);
    PetscCall(VecGetArray(rhs, &b));
    const cgsolve_status status = cgsolve_solve(plugin->solver, b, b, &options, &rest, &error);
    PetscCall(VecRestoreArray(rhs, &b));
    PetscCall(check_status(ksp, status, &error));

    const double rounding = 0x1p-40 * hypot(rhs_norm, result->imbalance);
    const double norm = hypot(result->residual_norm, rest.imbalance);
    if (rest.imbalance > rounding && !meets_tolerance(ksp, norm, rhs_norm)) {
        result->residual_norm = norm;
        result->reason = CGSOLVE_NOT_POSITIVE_DEFINITE;
        result->explanation = "b is not balanced on each separate part of the matrix, and the "
                              "declared null space has only one constant for them all";
    }
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode solve(KSP ksp)
{
    const struct plugin *plugin = ksp->data;
    Mat a = NULL;
    MatNullSpace null_space = NULL;
    PetscBool has_constant = PETSC_FALSE;
    PetscInt other_vectors = 0;
    PetscFunctionBegin;
    PetscCall(set_up(ksp)); /* KSPSetUp does not notice values that are changed in place */
    if (!plugin->solver) {  /* the matrix is empty, as a rank's own block may be */
        ksp->its = 0;
        ksp->rnorm = 0;
        ksp->reason = KSP_CONVERGED_ATOL;
        PetscFunctionReturn(PETSC_SUCCESS);
    }
    PetscCall(KSPGetOperators(ksp, &a, NULL));
    PetscCall(MatGetNullSpace(a, &null_space));
    if (null_space)
        PetscCall(MatNullSpaceGetVecs(null_space, &has_constant, &other_vectors, NULL));

    /* Our own projection has the same bits on any ranks, but knows only constants. */
    const bool we_project = has_constant && other_vectors == 0 && !plugin->is_matrix_free;
    const bool petsc_projects = null_space && !we_project;
    Vec projected = ksp->work[RHS_VECTOR];
    if (null_space) {
        PetscCall(VecCopy(ksp->vec_rhs, projected));
        PetscCall(MatNullSpaceRemove(null_space, projected));
    }
    struct history history = {.ksp = ksp, .iteration = -1};
    PetscCall(iterate(ksp, petsc_projects ? projected : ksp->vec_rhs, we_project, &history));
    if (petsc_projects)
        PetscCall(MatNullSpaceRemove(null_space, ksp->vec_sol));
    if (we_project)
        PetscCall(restore_undeclared(ksp, projected));

    history.iteration = plugin->result.iterations;
    history.norm = plugin->result.residual_norm;
    ksp->reason = reason_of(ksp, &plugin->result);
    PetscCall(report_held(&history));
    PetscFunctionReturn(PETSC_SUCCESS);
}
