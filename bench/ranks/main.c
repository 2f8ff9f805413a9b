/* cgsolve-one-of-many: what being one rank of eight costs an iteration on a GPU, apart from the
 * network. That bounds the efficiency on eight GPUs from above. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "generate/random.h"
#include "generate/require.h"
#include "loopback.h"
#include "thread_ranks.h"

static const char usage[] =
    "usage: cgsolve-one-of-many jacobi|multigrid NX NY PLANES [FEWER]\n\n"
    "Each of the eight ranks has so many planes of a grid. Where the GPU cannot hold them all,\n"
    "give the seven that are not timed FEWER, which must divide PLANES.";

enum { RANKS = 8, TIMED_RANK = 3, REPEATS = 5, LENGTHS = 8, AXES = 3, DIAGONALS = 2 * AXES + 1 };

struct trial {
    cgsolve_preconditioner preconditioner;
    int64_t stride; /* the solves stop after its multiples, in iterations */
    int64_t offsets[DIAGONALS];
    cgsolve_matrix rows; /* those of the timed rank, on the GPU */
    int64_t period;      /* after so many they repeat, and each other rank has so many */
    double *b, *x;
    double solve_ms[LENGTHS], iteration_ms;
};

static double strength(const struct trial *trial, int64_t row, int axis)
{
    return 1 + uniform(AXES * (row % trial->period) + axis);
}

static void make_rows(cgsolve_device *gpu, const int64_t *sides, struct trial *trial)
{
    const int64_t strides[] = {1, sides[0], sides[0] * sides[1]}, n = strides[2] * sides[2];
    double *values = host_array((DIAGONALS + 2) * n, sizeof *values);
    memset(values, 0, (DIAGONALS + 2) * n * sizeof *values);
    for (int axis = 0; axis < AXES; axis++) {
        trial->offsets[AXES + 1 + axis] = strides[axis];
        trial->offsets[AXES - 1 - axis] = -strides[axis];
        for (int64_t j = 0; j < n; j++) {
            const int64_t at = j / strides[axis] % sides[axis];
            const double ahead = strength(trial, j, axis),
                         behind = strength(trial, j + n - strides[axis], axis);
            values[AXES * n + j] += ahead + behind;
            values[(AXES + 1 + axis) * n + j] = axis == AXES - 1 || at > 0 ? -behind : 0;
            values[(AXES - 1 - axis) * n + j] =
                axis == AXES - 1 || at < sides[axis] - 1 ? -ahead : 0;
        }
    }
    for (int64_t j = 0; j < n; j++)
        values[DIAGONALS * n + j] = uniform(AXES * n + j);
    double *on_gpu = upload(gpu, values, (DIAGONALS + 2) * n, sizeof *values);
    free(values);
    trial->rows = (cgsolve_matrix){.size = sizeof trial->rows,
                                   .format = CGSOLVE_DIAGONALS,
                                   .n = n,
                                   .values = on_gpu,
                                   .diagonals = DIAGONALS,
                                   .offsets = trial->offsets,
                                   .stride = n,
                                   .own_rows = n};
    trial->b = on_gpu + DIAGONALS * n;
    trial->x = trial->b + n;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, int count)
{
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

static double time_solve(cgsolve_solver *solver, const struct trial *trial, int64_t iterations)
{
    cgsolve_solve_options options;
    cgsolve_solve_options_init(&options, sizeof options);
    options.rtol = 0;
    options.max_iterations = iterations;
    double times[REPEATS];
    for (int k = 0; k < REPEATS; k++) {
        cgsolve_result result = {.size = sizeof result};
        REQUIRE(cgsolve_solve(solver, trial->b, trial->x, &options, &result, &error));
        if (result.iterations != iterations || result.warnings != 0)
            quit(EXIT_SYSTEM, "the solve did not simply iterate: %s", result.explanation);
        times[k] = 1e3 * result.solve_seconds;
    }
    return median(times, REPEATS);
}

/* The median leaves out the iterations that bring a restart with them. */
static void time_iterations(cgsolve_solver *solver, struct trial *trial)
{
    double increments[LENGTHS - 1];
    for (int k = 0; k < LENGTHS; k++)
        trial->solve_ms[k] = time_solve(solver, trial, (k + 1) * trial->stride);
    for (int k = 0; k < LENGTHS - 1; k++)
        increments[k] = trial->solve_ms[k + 1] - trial->solve_ms[k];
    trial->iteration_ms = median(increments, LENGTHS - 1) / (double)trial->stride;
}

static void print_times(const char *label, const struct trial *trial)
{
    printf("%-14s%.3f ms an iteration; solves of", label, trial->iteration_ms);
    for (int k = 0; k < LENGTHS; k++)
        printf(" %.2f", trial->solve_ms[k]);
    printf(" ms, %d iterations apart\n", (int)trial->stride);
}

static cgsolve_solver *solver_on(cgsolve_device *device, const struct trial *trial, int others,
                                 bool is_timed)
{
    const cgsolve_setup_options options = {.size = sizeof options,
                                           .preconditioner = (int32_t)trial->preconditioner};
    cgsolve_matrix matrix = trial->rows;
    matrix.n += others * trial->period;
    matrix.own_rows = is_timed ? matrix.own_rows : trial->period;
    cgsolve_solver *solver = NULL;
    REQUIRE(cgsolve_solver_create(device, &matrix, &options, &solver, &error));
    return solver;
}

static void be_a_rank(const cgsolve_ranks *threads, void *trial)
{
    struct loopback loopback = {.threads = *threads};
    if (threads->rank == TIMED_RANK && ncclCommInitAll(&loopback.self, 1, NULL) != ncclSuccess)
        quit(EXIT_SYSTEM, "NCCL did not start");
    const cgsolve_ranks ranks = loopback_ranks(&loopback);
    const cgsolve_device_options options = {.size = sizeof options, .threads = 1, .ranks = &ranks};
    cgsolve_device *device = NULL;
    REQUIRE(cgsolve_device_open("cuda:0", &options, &device, &error));
    cgsolve_solver *solver = solver_on(device, trial, RANKS - 1, loopback.self != NULL);
    if (!loopback.self) {
        cgsolve_solver_destroy(solver);
        cgsolve_device_close(device);
    }
    threads->reduce(threads->context, (int64_t[1]){0}, 1, CGSOLVE_SUM, NULL); /* the GPU is free */
    if (loopback.self) {
        loopback.alone = true;
        time_iterations(solver, trial);
        cgsolve_solver_destroy(solver);
        cgsolve_device_close(device);
        ncclCommDestroy(loopback.self);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2 + AXES && argc != 3 + AXES)
        quit(EXIT_BAD_INPUT, "%s", usage);
    const bool is_jacobi = strcmp(argv[1], "jacobi") == 0;
    int64_t sides[AXES];
    for (int axis = 0; axis < AXES; axis++)
        sides[axis] = require_integer("a side", argv[2 + axis], 16, 1 << 14);
    const int64_t fewer = require_integer("FEWER", argv[argc - 1], 16, sides[AXES - 1]);
    if ((!is_jacobi && strcmp(argv[1], "multigrid") != 0) || sides[AXES - 1] % fewer != 0)
        quit(EXIT_BAD_INPUT, "%s", usage);

    struct trial alone = {.preconditioner = is_jacobi ? CGSOLVE_JACOBI : CGSOLVE_MULTIGRID,
                          .stride = is_jacobi ? 16 : 1,
                          .period = sides[0] * sides[1] * fewer};
    cgsolve_device *gpu = NULL;
    REQUIRE(cgsolve_device_open("cuda:0", NULL, &gpu, &error));
    make_rows(gpu, sides, &alone);
    struct trial among = alone;
    run_as_ranks(RANKS, be_a_rank, &among);
    cgsolve_solver *solver = solver_on(gpu, &alone, 0, true);
    time_iterations(solver, &alone);

    print_times("alone", &alone);
    print_times("one of eight", &among);
    printf("an iteration takes %+.1f%%\n", 100 * (among.iteration_ms / alone.iteration_ms - 1));
    cgsolve_solver_destroy(solver);
    cgsolve_device_free(gpu, (void *)alone.rows.values);
    cgsolve_device_close(gpu);
    return EXIT_SUCCESS;
}
