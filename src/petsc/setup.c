/* Makes a solver of a KSP's operator, and keeps it up to date. */
#include "plugin.h"

static PetscErrorCode code_of(cgsolve_status status)
{
    switch (status) {
    case CGSOLVE_NO_MEMORY:
    case CGSOLVE_NO_MEMORY_FOR_PRECONDITIONER:
        return PETSC_ERR_MEM;
    case CGSOLVE_NO_DEVICE:
    case CGSOLVE_DEVICE_FAILED:
    case CGSOLVE_CALLBACK_FAILED:
        return PETSC_ERR_LIB;
    default:
        return PETSC_ERR_ARG_WRONG;
    }
}

PetscErrorCode check_status(KSP ksp, cgsolve_status status, const cgsolve_error *error)
{
    PetscFunctionBegin;
    PetscCheck(status == CGSOLVE_OK, PetscObjectComm((PetscObject)ksp), code_of(status),
               "cgsolve: %s", error->message);
    PetscFunctionReturn(PETSC_SUCCESS);
}

/* ---- PETSc's operators as callbacks ---------------------------------------------------------- */

enum map { PRODUCT, INVERSE };

static PetscErrorCode apply_to_arrays(KSP ksp, enum map map, const double *in, double *out)
{
    Vec from = ksp->work[IN_VECTOR], to = ksp->work[OUT_VECTOR];
    Mat a = NULL;
    PetscFunctionBegin;
    PetscCall(KSPGetOperators(ksp, &a, NULL));
    PetscCall(VecPlaceArray(from, in));
    PetscCall(VecPlaceArray(to, out));
    const PetscErrorCode applied =
        map == PRODUCT ? KSP_MatMult(ksp, a, from, to) : KSP_PCApply(ksp, from, to);
    PetscCall(VecResetArray(from));
    PetscCall(VecResetArray(to));
    PetscFunctionReturn(applied);
}

static int apply(KSP ksp, enum map map, const double *in, double *out)
{
    struct plugin *plugin = ksp->data;
    if (!plugin->callback_error)
        plugin->callback_error = apply_to_arrays(ksp, map, in, out);
    return plugin->callback_error != PETSC_SUCCESS;
}

static int multiply(void *ksp, const double *in, double *out, PETSC_UNUSED void *stream)
{
    return apply(ksp, PRODUCT, in, out);
}

static int precondition(void *ksp, const double *in, double *out, PETSC_UNUSED void *stream)
{
    return apply(ksp, INVERSE, in, out);
}

/* ---- The entries ----------------------------------------------------------------------------- */

/* This rank's rows, as CSR. */
struct rows {
    int64_t *pointers;
    PetscInt *columns;
    double *values;
};

/* MatGetRow is the one way that serves every format, on one rank or many. */
static PetscErrorCode copy_rows(Mat a, struct rows *rows)
{
    PetscInt first = 0, end = 0, length = 0;
    const PetscInt *columns = NULL;
    const PetscScalar *values = NULL;
    PetscFunctionBegin;
    PetscCall(MatGetOwnershipRange(a, &first, &end));
    PetscCall(PetscCalloc1(end - first + 1, &rows->pointers));
    int64_t *pointers = rows->pointers;
    for (PetscInt i = 0; i < end - first; i++) {
        PetscCall(MatGetRow(a, first + i, &length, NULL, NULL));
        pointers[i + 1] = pointers[i] + length;
        PetscCall(MatRestoreRow(a, first + i, &length, NULL, NULL));
    }

    const int64_t entries = pointers[end - first];
    PetscCall(PetscMalloc2(entries, &rows->columns, entries, &rows->values));
    for (PetscInt i = 0; i < end - first; i++) {
        PetscCall(MatGetRow(a, first + i, &length, &columns, &values));
        PetscCall(PetscArraycpy(rows->columns + pointers[i], columns, length));
        PetscCall(PetscArraycpy(rows->values + pointers[i], values, length));
        PetscCall(MatRestoreRow(a, first + i, &length, &columns, &values));
    }
    PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode describe_entries(Mat a, struct rows *rows, cgsolve_matrix *matrix)
{
    PetscBool is_triangle = PETSC_FALSE;
    PetscFunctionBegin;
    PetscCall(
        PetscObjectBaseTypeCompareAny((PetscObject)a, &is_triangle, MATSEQSBAIJ, MATMPISBAIJ, ""));
    PetscCall(MatGetRowUpperTriangular(a));
    PetscCall(copy_rows(a, rows));
    PetscCall(MatRestoreRowUpperTriangular(a));
    matrix->format = CGSOLVE_CSR;
    matrix->triangle = is_triangle ? CGSOLVE_UPPER : CGSOLVE_BOTH;
    matrix->pointer_type = CGSOLVE_INT64;
    matrix->index_type = sizeof(PetscInt) == sizeof(int64_t) ? CGSOLVE_INT64 : CGSOLVE_INT32;
    matrix->pointers = rows->pointers;
    matrix->columns = rows->columns;
    matrix->values = rows->values;
    PetscFunctionReturn(PETSC_SUCCESS);
}

/* ---- The solver ------------------------------------------------------------------------------ */

static cgsolve_status create_solver(KSP ksp, const cgsolve_matrix *matrix, cgsolve_error *error)
{
    struct plugin *plugin = ksp->data;
    const struct choices *choices = &plugin->choices;
    const cgsolve_device_options threads = {.size = sizeof threads, .threads = choices->threads};
    const cgsolve_status status =
        plugin->device ? CGSOLVE_OK
                       : cgsolve_mpi_open(PetscObjectComm((PetscObject)ksp), choices->device,
                                          &threads, &plugin->device, error);
    if (status != CGSOLVE_OK)
        return status;

    const cgsolve_callback pc = {.size = sizeof pc, .apply = precondition, .context = ksp};
    const bool uses_pc = choices->preconditioner == CGSOLVE_CALLBACK;
    const cgsolve_setup_options options = {.size = sizeof options,
                                           .preconditioner =
                                               uses_pc ? CGSOLVE_AUTO : choices->preconditioner,
                                           .precision = choices->precision,
                                           .inverse = uses_pc ? &pc : NULL};
    return cgsolve_solver_create(plugin->device, matrix, &options, &plugin->solver, error);
}

static PetscErrorCode load_operator(KSP ksp, Mat a)
{
    struct plugin *plugin = ksp->data;
    PetscInt n = 0, width = 0, own_rows = 0;
    PetscBool has_entries = PETSC_FALSE, reuses = PETSC_FALSE;
    PetscFunctionBegin;
    PetscCall(MatGetSize(a, &n, &width));
    PetscCheck(n == width, PetscObjectComm((PetscObject)ksp), PETSC_ERR_ARG_SIZ,
               "cgsolve: the operator is not square");
    if (n == 0)
        PetscFunctionReturn(PETSC_SUCCESS);
    PetscCall(MatGetLocalSize(a, &own_rows, NULL));
    PetscCall(MatHasOperation(a, MATOP_GET_ROW, &has_entries));
    PetscCall(KSPGetReusePreconditioner(ksp, &reuses));

    const cgsolve_callback product = {.size = sizeof product, .apply = multiply, .context = ksp};
    cgsolve_matrix matrix = {
        .size = sizeof matrix, .format = CGSOLVE_MATRIX_FREE, .n = n, .own_rows = own_rows};
    struct rows rows = {0};
    if (has_entries)
        PetscCall(describe_entries(a, &rows, &matrix));
    else
        matrix.product = &product;

    cgsolve_error error = {""};
    const cgsolve_status status =
        plugin->solver ? cgsolve_solver_update(plugin->solver, &matrix, reuses, &error)
                       : create_solver(ksp, &matrix, &error);
    PetscCall(PetscFree(rows.pointers));
    PetscCall(PetscFree2(rows.columns, rows.values));
    PetscCall(check_status(ksp, status, &error));
    plugin->is_matrix_free = has_entries ? PETSC_FALSE : PETSC_TRUE;
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode set_up(KSP ksp)
{
    struct plugin *plugin = ksp->data;
    Mat a = NULL;
    PetscObjectId id = 0;
    PetscObjectState state = 0;
    PetscFunctionBegin;
    if (plugin->choices.preconditioner != CGSOLVE_CALLBACK)
        PetscCall(PCSetType(ksp->pc, PCNONE)); /* KSPSetUp goes on to set the PC up */

    PetscCall(KSPGetOperators(ksp, &a, NULL));
    PetscCall(PetscObjectGetId((PetscObject)a, &id));
    PetscCall(PetscObjectStateGet((PetscObject)a, &state));
    if (plugin->solver && id == plugin->matrix && state == plugin->matrix_state)
        PetscFunctionReturn(PETSC_SUCCESS);
    if (!plugin->solver)
        PetscCall(KSPSetWorkVecs(ksp, WORK_VECTORS));
    PetscCall(load_operator(ksp, a));
    plugin->matrix = id;
    plugin->matrix_state = state;
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode reset(KSP ksp)
{
    struct plugin *plugin = ksp->data;
    PetscFunctionBegin;
    cgsolve_solver_destroy(plugin->solver);
    cgsolve_device_close(plugin->device);
    *plugin = (struct plugin){.choices = plugin->choices};
    PetscFunctionReturn(PETSC_SUCCESS);
}
