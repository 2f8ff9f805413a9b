/* cgsolve-boomeramg: times hypre's BoomerAMG-CG beside cgsolve, each on one core of the CPU. */
#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#include "cgsolve_io.h"
#include "generate/require.h"

static const char usage[] = "usage: cgsolve-boomeramg FILE [UNKNOWNS_A_NODE]\n\n"
                            "FILE holds b, and A as CSR with 32-bit indices, as bench/meshes.py "
                            "writes them.\nPrints the least time of three runs of each solver.\n";

#define RTOL 1e-8
enum { RUNS = 3, MOST_ITERATIONS = 1000 };

/* hypre's numbers for symmetric Gauss-Seidel, forward down and backward up, and l1-Jacobi. */
enum { SYMMETRIC_SWEEPS = 6, FORWARD_SWEEP = 13, BACKWARD_SWEEP = 14, L1_JACOBI = 18 };

static const struct setting {
    int aggressive_levels, smoother;
    double strength;
} settings[] = {{0, SYMMETRIC_SWEEPS, 0.25}, {0, SYMMETRIC_SWEEPS, 0.5},
                {1, SYMMETRIC_SWEEPS, 0.25}, {1, FORWARD_SWEEP, 0.25},
                {1, FORWARD_SWEEP, 0.5},     {1, L1_JACOBI, 0.5}};

struct system {
    const cgsolve_matrix *a;
    const double *b;
    double *x;
    int n, unknowns_a_node;
    int *rows;
};

struct timing {
    double seconds;
    int iterations;
};

static double true_residual(const struct system *s)
{
    const int *starts = s->a->pointers, *columns = s->a->columns;
    const double *values = s->a->values;
    double rr = 0, bb = 0;
    for (int i = 0; i < s->n; i++) {
        double r = s->b[i];
        for (int at = starts[i]; at < starts[i + 1]; at++)
            r -= values[at] * s->x[columns[at]];
        rr += r * r;
        bb += s->b[i] * s->b[i];
    }
    return sqrt(rr / bb);
}

static struct timing run_cgsolve(const struct system *s)
{
    const cgsolve_device_options one_core = {sizeof one_core, .threads = 1};
    cgsolve_device *device;
    cgsolve_solver *solver;
    cgsolve_result result = {.size = sizeof result};
    REQUIRE(cgsolve_device_open("cpu", &one_core, &device, &error));
    const double started = omp_get_wtime();
    REQUIRE(cgsolve_solver_create(device, s->a, NULL, &solver, &error));
    REQUIRE(cgsolve_solve(solver, s->b, s->x, NULL, &result, &error));
    const struct timing timing = {omp_get_wtime() - started, (int)result.iterations};
    cgsolve_solver_destroy(solver);
    cgsolve_device_close(device);
    return timing;
}

static HYPRE_IJMatrix hypre_matrix(const struct system *s)
{
    const int *starts = s->a->pointers;
    int *lengths = host_array(s->n, sizeof *lengths);
    for (int i = 0; i < s->n; i++)
        lengths[i] = starts[i + 1] - starts[i];
    HYPRE_IJMatrix a;
    HYPRE_IJMatrixCreate(MPI_COMM_WORLD, 0, s->n - 1, 0, s->n - 1, &a);
    HYPRE_IJMatrixSetObjectType(a, HYPRE_PARCSR);
    HYPRE_IJMatrixInitialize(a);
    HYPRE_IJMatrixSetValues(a, s->n, lengths, s->rows, s->a->columns, s->a->values);
    HYPRE_IJMatrixAssemble(a);
    free(lengths);
    return a;
}

/* Zeros, without values. */
static HYPRE_IJVector hypre_vector(const struct system *s, const double *values)
{
    HYPRE_IJVector v;
    HYPRE_IJVectorCreate(MPI_COMM_WORLD, 0, s->n - 1, &v);
    HYPRE_IJVectorSetObjectType(v, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(v);
    if (values)
        HYPRE_IJVectorSetValues(v, s->n, s->rows, values);
    HYPRE_IJVectorAssemble(v);
    return v;
}

/* One V-cycle, with HMIS coarsening and extended+i interpolation, which are hypre's defaults. */
static HYPRE_Solver boomeramg(const struct setting *setting, int unknowns_a_node)
{
    HYPRE_Solver amg;
    HYPRE_BoomerAMGCreate(&amg);
    HYPRE_BoomerAMGSetMaxIter(amg, 1);
    HYPRE_BoomerAMGSetTol(amg, 0);
    HYPRE_BoomerAMGSetStrongThreshold(amg, setting->strength);
    HYPRE_BoomerAMGSetNumFunctions(amg, unknowns_a_node);
    HYPRE_BoomerAMGSetKeepTranspose(amg, 1);
    HYPRE_BoomerAMGSetAggNumLevels(amg, setting->aggressive_levels);
    HYPRE_BoomerAMGSetAggPMaxElmts(amg, 4);
    HYPRE_BoomerAMGSetRelaxType(amg, setting->smoother);
    if (setting->smoother == FORWARD_SWEEP)
        HYPRE_BoomerAMGSetCycleRelaxType(amg, BACKWARD_SWEEP, 2);
    return amg;
}

/* Copying the system into hypre's objects is not timed. */
static struct timing run_hypre(const struct system *s, const struct setting *setting)
{
    HYPRE_IJMatrix ij_a = hypre_matrix(s);
    HYPRE_IJVector ij_b = hypre_vector(s, s->b), ij_x = hypre_vector(s, NULL);
    void *a, *b, *x;
    HYPRE_IJMatrixGetObject(ij_a, &a);
    HYPRE_IJVectorGetObject(ij_b, &b);
    HYPRE_IJVectorGetObject(ij_x, &x);
    HYPRE_Solver cg, amg = boomeramg(setting, s->unknowns_a_node);
    HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &cg);
    HYPRE_ParCSRPCGSetTol(cg, RTOL);
    HYPRE_ParCSRPCGSetTwoNorm(cg, 1);
    HYPRE_ParCSRPCGSetMaxIter(cg, MOST_ITERATIONS);
    HYPRE_ParCSRPCGSetPrecond(cg, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg);

    const double started = omp_get_wtime();
    HYPRE_ParCSRPCGSetup(cg, a, b, x);
    HYPRE_ParCSRPCGSolve(cg, a, b, x);
    struct timing timing = {omp_get_wtime() - started, 0};
    HYPRE_ParCSRPCGGetNumIterations(cg, &timing.iterations);
    HYPRE_IJVectorGetValues(ij_x, s->n, s->rows, s->x);

    HYPRE_ParCSRPCGDestroy(cg);
    HYPRE_BoomerAMGDestroy(amg);
    HYPRE_IJVectorDestroy(ij_x);
    HYPRE_IJVectorDestroy(ij_b);
    HYPRE_IJMatrixDestroy(ij_a);
    return timing;
}

/* With no setting, of cgsolve. A run that misses the tolerance takes forever. */
static double least_time(const struct system *s, const struct setting *setting)
{
    struct timing least = {INFINITY, 0};
    for (int run = 0; run < RUNS; run++) {
        const struct timing timing = setting ? run_hypre(s, setting) : run_cgsolve(s);
        if (timing.seconds < least.seconds && true_residual(s) <= 1.01 * RTOL)
            least = timing;
    }
    if (setting)
        printf("hypre, %d aggressive levels, smoother %d, strength %g: ",
               setting->aggressive_levels, setting->smoother, setting->strength);
    printf("%s%.3f s, %d iterations\n", setting ? "" : "cgsolve: ", least.seconds,
           least.iterations);
    return least.seconds;
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3 || argv[1][0] == '-')
        quit(EXIT_BAD_INPUT, "%s", usage);
    cgsolve_file_matrix *file;
    cgsolve_file_vectors *rhs;
    cgsolve_io_start();
    REQUIRE(cgsolve_read_system(argv[1], NULL, &file, &rhs, &error));
    const cgsolve_matrix *a = file->matrix;
    if (a->format != CGSOLVE_CSR || a->triangle != CGSOLVE_BOTH || a->index_base != 0 ||
        a->pointer_type != CGSOLVE_INT32 || a->index_type != CGSOLVE_INT32 ||
        a->value_type != CGSOLVE_DOUBLE)
        quit(EXIT_BAD_INPUT, "%s is not CSR in double, with 32-bit indices from 0", file->name);
    const int n = (int)a->n;
    const int unknowns = argc == 3 ? (int)require_integer("UNKNOWNS_A_NODE", argv[2], 1, 6) : 1;
    const struct system s = {a, rhs->values, host_array(n, sizeof(double)),
                             n, unknowns,    host_array(n, sizeof(int))};
    for (int i = 0; i < n; i++)
        s.rows[i] = i;

    omp_set_num_threads(1);
    MPI_Init(&argc, &argv);
    HYPRE_Init();
    double best = INFINITY;
    for (size_t k = 0; k < sizeof settings / sizeof *settings; k++)
        best = fmin(best, least_time(&s, &settings[k]));
    const double own = least_time(&s, NULL);
    printf("cgsolve is %.2f times as fast as hypre at its best\n", best / own);
    HYPRE_Finalize();
    MPI_Finalize();
    return isfinite(own) ? EXIT_SUCCESS : EXIT_FAILURE;
}
