/* PFMG-CG, through hypre's interface for structured grids. */
#include <HYPRE_struct_ls.h>
#include <stdlib.h>

#include "generate/cells.h"
#include "generate/require.h"
#include "method.h"
#include "runtime.h"

/* hypre's numbers. */
enum { GALERKIN = 0, STAR = 1 };
enum { WEIGHTED_JACOBI = 1, RED_BLACK = 2 };

static const struct setting {
    const char *name;
    int coarse_matrices, smoother;
    bool skips; /* smoothing on some levels, where the problem is isotropic */
} settings[] = {
    {"star-redblack-skip", STAR, RED_BLACK, true},
    {"star-jacobi-skip", STAR, WEIGHTED_JACOBI, true},
    {"galerkin-jacobi-skip", GALERKIN, WEIGHTED_JACOBI, true},
    {"star-redblack", STAR, RED_BLACK, false},
    {"galerkin-jacobi", GALERKIN, WEIGHTED_JACOBI, false},
    {0},
};

struct state {
    int first[3], last[3]; /* the corners of the grid */
    HYPRE_StructGrid grid;
    HYPRE_StructStencil stencil;
    HYPRE_StructMatrix a;
    HYPRE_StructVector b, x;
    HYPRE_StructSolver cg, cycle;
};

/* PFMG stops coarsening altogether once a period is odd, which leaves it no match for BoomerAMG.
 * On a side below 3, an offset could stand for two different steps. */
bool pfmg_suits(const struct problem *problem)
{
    return problem->banded && !problem->periodic && problem->sides[1] >= 3;
}

static const char *setting_name(int setting)
{
    return settings[setting].name;
}

/* Coarse matrices can be stars only if the finest is one. */
static bool allows(const struct system *system, int setting)
{
    return settings[setting].coarse_matrices == GALERKIN || system->matrix.diagonals <= 7;
}

/* The step to the neighbour that lies `offset` rows on. */
static void step_of(const struct problem *problem, int64_t offset, int step[3])
{
    int64_t at[3];
    locate(problem, offset + 1 + problem->sides[0] * (1 + problem->sides[1]), at);
    for (int axis = 0; axis < 3; axis++)
        step[axis] = (int)at[axis] - 1;
}

/* hypre keeps one triangle. Our lower diagonals, being indexed by column, are its upper ones. */
static void load_matrix(struct state *state, const struct system *system, int axes)
{
    const cgsolve_matrix *a = &system->matrix;
    const int middle = (int)a->diagonals / 2;
    HYPRE_StructStencilCreate(axes, middle + 1, &state->stencil);
    for (int entry = 0; entry <= middle; entry++) {
        int step[3];
        step_of(system->problem, -a->offsets[middle - entry], step);
        HYPRE_StructStencilSetElement(state->stencil, entry, step);
    }
    HYPRE_StructMatrixCreate(ONE_RANK, state->grid, state->stencil, &state->a);
    HYPRE_StructMatrixSetSymmetric(state->a, 1);
    HYPRE_StructMatrixInitialize(state->a);
    for (int entry = 0; entry <= middle; entry++)
        HYPRE_StructMatrixSetBoxValues(state->a, state->first, state->last, 1, &entry,
                                       (double *)a->values + (middle - entry) * a->n);
    HYPRE_StructMatrixAssemble(state->a);
}

static HYPRE_StructVector load_vector(struct state *state, double *values)
{
    HYPRE_StructVector vector;
    HYPRE_StructVectorCreate(ONE_RANK, state->grid, &vector);
    HYPRE_StructVectorInitialize(vector);
    HYPRE_StructVectorSetBoxValues(vector, state->first, state->last, values);
    HYPRE_StructVectorAssemble(vector);
    return vector;
}

static void *load(const struct system *system, int unknowns_a_node)
{
    (void)unknowns_a_node;
    const int64_t *sides = system->problem->sides;
    const int axes = sides[2] > 1 ? 3 : 2;
    struct state *state = host_array(1, sizeof *state);
    *state = (struct state){.last = {(int)sides[0] - 1, (int)sides[1] - 1, (int)sides[2] - 1}};
    HYPRE_StructGridCreate(ONE_RANK, axes, &state->grid);
    HYPRE_StructGridSetExtents(state->grid, state->first, state->last);
    HYPRE_StructGridAssemble(state->grid);
    runtime_wait();
    load_matrix(state, system, axes);
    state->b = load_vector(state, system->b);
    state->x = load_vector(state, system->b);
    return state;
}

static void unload(void *own)
{
    struct state *state = own;
    HYPRE_StructVectorDestroy(state->x);
    HYPRE_StructVectorDestroy(state->b);
    HYPRE_StructMatrixDestroy(state->a);
    HYPRE_StructStencilDestroy(state->stencil);
    HYPRE_StructGridDestroy(state->grid);
    free(state);
}

/* One V-cycle, with one sweep each way. */
static HYPRE_StructSolver create_cycle(const struct setting *setting)
{
    HYPRE_StructSolver cycle;
    HYPRE_StructPFMGCreate(ONE_RANK, &cycle);
    HYPRE_StructPFMGSetMaxIter(cycle, 1);
    HYPRE_StructPFMGSetTol(cycle, 0);
    HYPRE_StructPFMGSetZeroGuess(cycle);
    HYPRE_StructPFMGSetRAPType(cycle, setting->coarse_matrices);
    HYPRE_StructPFMGSetRelaxType(cycle, setting->smoother);
    HYPRE_StructPFMGSetSkipRelax(cycle, setting->skips);
    HYPRE_StructPFMGSetNumPreRelax(cycle, 1);
    HYPRE_StructPFMGSetNumPostRelax(cycle, 1);
    return cycle;
}

static void begin(void *own, int setting, double rtol)
{
    struct state *state = own;
    HYPRE_StructVectorSetConstantValues(state->x, 0);
    state->cycle = create_cycle(&settings[setting]);
    HYPRE_StructPCGCreate(ONE_RANK, &state->cg);
    HYPRE_StructPCGSetTol(state->cg, rtol);
    HYPRE_StructPCGSetTwoNorm(state->cg, 1);
    HYPRE_StructPCGSetMaxIter(state->cg, MOST_ITERATIONS);
    HYPRE_StructPCGSetPrecond(state->cg, HYPRE_StructPFMGSolve, HYPRE_StructPFMGSetup,
                              state->cycle);
}

static void set_up(void *own)
{
    struct state *state = own;
    HYPRE_StructPCGSetup(state->cg, state->a, state->b, state->x);
}

static void solve(void *own)
{
    struct state *state = own;
    HYPRE_StructPCGSolve(state->cg, state->a, state->b, state->x);
}

static int end(void *own, double *x)
{
    struct state *state = own;
    int iterations;
    HYPRE_StructPCGGetNumIterations(state->cg, &iterations);
    HYPRE_StructPCGDestroy(state->cg);
    HYPRE_StructPFMGDestroy(state->cycle);
    HYPRE_StructVectorGetBoxValues(state->x, state->first, state->last, x);
    return iterations;
}

const struct method pfmg = {
    .name = "PFMG-CG",
    .setting_name = setting_name,
    .allows = allows,
    .load = load,
    .unload = unload,
    .begin = begin,
    .set_up = set_up,
    .solve = solve,
    .end = end,
};
