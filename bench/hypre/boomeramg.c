/* BoomerAMG-CG, through hypre's interface for rows of a sparse matrix. */
#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <stdlib.h>

#include "generate/matrices.h"
#include "generate/require.h"
#include "method.h"
#include "runtime.h"

/* hypre's numbers. */
enum { PMIS = 8, HMIS = 10 };
enum { MULTIPASS = 4, TWO_STAGE_EXTENDED = 5, EXTENDED_PLUS_I = 6 };
enum { SYMMETRIC = 6, JACOBI = 7, FORWARD = 13, BACKWARD = 14, CHEBYSHEV = 16, L1_JACOBI = 18 };
enum { WAY_UP = 2, COARSEST = 3 };

#define JACOBI_WEIGHT 0.85

static const struct setting {
    const char *name;
    int aggressive_levels, smoother;
    double strength;
} settings[] = {
#ifdef HYPRE_USING_CUDA
    {"aggressive-jacobi-0.25", 1, JACOBI, 0.25},
    {"aggressive-l1jacobi-0.25", 1, L1_JACOBI, 0.25},
    {"aggressive-chebyshev-0.5", 1, CHEBYSHEV, 0.5},
    {"jacobi-0.25", 0, JACOBI, 0.25},
    {"l1jacobi-0.25", 0, L1_JACOBI, 0.25},
    {"l1jacobi-0.6", 0, L1_JACOBI, 0.6},
    {"chebyshev-0.5", 0, CHEBYSHEV, 0.5},
#else /* the sweeps of Gauss and Seidel suit one core */
    {"aggressive-forward-0.25", 1, FORWARD, 0.25},
    {"aggressive-forward-0.5", 1, FORWARD, 0.5},
    {"aggressive-symmetric-0.25", 1, SYMMETRIC, 0.25},
    {"aggressive-l1jacobi-0.5", 1, L1_JACOBI, 0.5},
    {"symmetric-0.25", 0, SYMMETRIC, 0.25},
    {"symmetric-0.5", 0, SYMMETRIC, 0.5},
#endif
    {0},
};

struct state {
    cgsolve_device *device;
    int n, unknowns_a_node;
    bool singular;
    int *rows; /* 0 to n - 1, on the device */
    HYPRE_IJMatrix ij_a;
    HYPRE_IJVector ij_b, ij_x;
    void *a, *b, *x; /* what the solvers take of those */
    HYPRE_Solver cg, cycle;
};

static const char *setting_name(int setting)
{
    return settings[setting].name;
}

static int *upload_rows(cgsolve_device *device, int n)
{
    int *rows = host_array(n, sizeof *rows);
    for (int i = 0; i < n; i++)
        rows[i] = i;
    int *uploaded = upload(device, rows, n, sizeof *rows);
    free(rows);
    return uploaded;
}

static int *upload_lengths(cgsolve_device *device, const int *starts, int n)
{
    int *lengths = host_array(n, sizeof *lengths);
    for (int i = 0; i < n; i++)
        lengths[i] = starts[i + 1] - starts[i];
    int *uploaded = upload(device, lengths, n, sizeof *lengths);
    free(lengths);
    return uploaded;
}

/* From CSR on the host. */
static void load_matrix(struct state *state, const cgsolve_matrix *a)
{
    const int n = state->n;
    int *lengths = upload_lengths(state->device, a->pointers, n);
    int *columns = upload(state->device, a->columns, a->entries, sizeof *columns);
    double *values = upload(state->device, a->values, a->entries, sizeof *values);
    runtime_wait();
    HYPRE_IJMatrixCreate(ONE_RANK, 0, n - 1, 0, n - 1, &state->ij_a);
    HYPRE_IJMatrixSetObjectType(state->ij_a, HYPRE_PARCSR);
    HYPRE_IJMatrixInitialize(state->ij_a);
    HYPRE_IJMatrixSetValues(state->ij_a, n, lengths, state->rows, columns, values);
    HYPRE_IJMatrixAssemble(state->ij_a);
    HYPRE_IJMatrixGetObject(state->ij_a, &state->a);
    runtime_wait();
    cgsolve_device_free(state->device, values);
    cgsolve_device_free(state->device, columns);
    cgsolve_device_free(state->device, lengths);
}

static HYPRE_IJVector load_vector(const struct state *state, const double *values, void **object)
{
    HYPRE_IJVector vector;
    HYPRE_IJVectorCreate(ONE_RANK, 0, state->n - 1, &vector);
    HYPRE_IJVectorSetObjectType(vector, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(vector);
    HYPRE_IJVectorSetValues(vector, state->n, state->rows, values);
    HYPRE_IJVectorAssemble(vector);
    HYPRE_IJVectorGetObject(vector, object);
    return vector;
}

static const cgsolve_matrix *require_csr(const cgsolve_file_matrix *file)
{
    const cgsolve_matrix *a = file->matrix;
    if (a->format != CGSOLVE_CSR || a->triangle != CGSOLVE_BOTH || a->index_base != 0 ||
        a->pointer_type != CGSOLVE_INT32 || a->index_type != CGSOLVE_INT32 ||
        a->value_type != CGSOLVE_DOUBLE)
        quit(EXIT_BAD_INPUT, "%s is not CSR in double, with 32-bit indices from 0", file->name);
    return a;
}

static void *load(const struct system *system, int unknowns_a_node)
{
    const int n = (int)system->matrix.n;
    if (n % unknowns_a_node)
        quit(EXIT_BAD_INPUT, "the %d rows of %s do not make nodes of %d unknowns", n, system->name,
             unknowns_a_node);
    struct state *state = host_array(1, sizeof *state);
    *state = (struct state){.device = system->device,
                            .n = n,
                            .unknowns_a_node = unknowns_a_node,
                            .singular = system->problem && system->problem->singular,
                            .rows = upload_rows(system->device, n)};
    if (system->problem) {
        cgsolve_matrix csr = problem_csr(system->problem);
        load_matrix(state, &csr);
        matrix_free(&csr);
    } else {
        load_matrix(state, require_csr(system->file));
    }
    state->ij_b = load_vector(state, system->b, &state->b);
    state->ij_x = load_vector(state, system->b, &state->x);
    return state;
}

static void unload(void *own)
{
    struct state *state = own;
    HYPRE_IJVectorDestroy(state->ij_x);
    HYPRE_IJVectorDestroy(state->ij_b);
    HYPRE_IJMatrixDestroy(state->ij_a);
    cgsolve_device_free(state->device, state->rows);
    free(state);
}

/* One V-cycle. On a CPU, its coarsening and interpolation are hypre's defaults. */
static HYPRE_Solver create_cycle(const struct state *state, const struct setting *setting)
{
    HYPRE_Solver cycle;
    HYPRE_BoomerAMGCreate(&cycle);
    HYPRE_BoomerAMGSetMaxIter(cycle, 1);
    HYPRE_BoomerAMGSetTol(cycle, 0);
    HYPRE_BoomerAMGSetNumFunctions(cycle, state->unknowns_a_node);
    HYPRE_BoomerAMGSetStrongThreshold(cycle, setting->strength);
    HYPRE_BoomerAMGSetCoarsenType(cycle, ON_GPU ? PMIS : HMIS);
    HYPRE_BoomerAMGSetInterpType(cycle, EXTENDED_PLUS_I);
    HYPRE_BoomerAMGSetKeepTranspose(cycle, 1);
    HYPRE_BoomerAMGSetAggNumLevels(cycle, setting->aggressive_levels);
    HYPRE_BoomerAMGSetAggInterpType(cycle, ON_GPU ? TWO_STAGE_EXTENDED : MULTIPASS);
    HYPRE_BoomerAMGSetAggPMaxElmts(cycle, 4);
    HYPRE_BoomerAMGSetRelaxType(cycle, setting->smoother);
    if (setting->smoother == JACOBI)
        HYPRE_BoomerAMGSetRelaxWt(cycle, JACOBI_WEIGHT);
    if (setting->smoother == FORWARD)
        HYPRE_BoomerAMGSetCycleRelaxType(cycle, BACKWARD, WAY_UP);
    if (state->singular) /* elimination would divide by a rounding error */
        HYPRE_BoomerAMGSetCycleRelaxType(cycle, L1_JACOBI, COARSEST);
    return cycle;
}

static void begin(void *own, int setting, double rtol)
{
    struct state *state = own;
    HYPRE_ParVectorSetConstantValues(state->x, 0);
    state->cycle = create_cycle(state, &settings[setting]);
    HYPRE_ParCSRPCGCreate(ONE_RANK, &state->cg);
    HYPRE_ParCSRPCGSetTol(state->cg, rtol);
    HYPRE_ParCSRPCGSetTwoNorm(state->cg, 1);
    HYPRE_ParCSRPCGSetMaxIter(state->cg, MOST_ITERATIONS);
    HYPRE_ParCSRPCGSetPrecond(state->cg, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, state->cycle);
}

static void set_up(void *own)
{
    struct state *state = own;
    HYPRE_ParCSRPCGSetup(state->cg, state->a, state->b, state->x);
}

static void solve(void *own)
{
    struct state *state = own;
    HYPRE_ParCSRPCGSolve(state->cg, state->a, state->b, state->x);
}

static int end(void *own, double *x)
{
    struct state *state = own;
    int iterations;
    HYPRE_ParCSRPCGGetNumIterations(state->cg, &iterations);
    HYPRE_ParCSRPCGDestroy(state->cg);
    HYPRE_BoomerAMGDestroy(state->cycle);
    HYPRE_IJVectorGetValues(state->ij_x, state->n, state->rows, x);
    return iterations;
}

const struct method boomeramg = {
    .name = "BoomerAMG-CG",
    .setting_name = setting_name,
    .load = load,
    .unload = unload,
    .begin = begin,
    .set_up = set_up,
    .solve = solve,
    .end = end,
};
