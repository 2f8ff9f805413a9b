#include <malloc.h>
#include <math.h>
#include <stdlib.h>

#include "bench.h"
#include "generate/matrices.h"
#include "generate/require.h"

/* Replaces a host array, if there is one, by a copy on the device. */
static void move_to_device(cgsolve_device *device, const void **array, int64_t count, size_t size)
{
    void *host = (void *)*array;
    if (host)
        *array = upload(device, host, count, size);
    free(host);
}

struct system system_create(cgsolve_device *device, const struct problem *problem)
{
    const int64_t n = problem->n;
    cgsolve_matrix matrix = problem_matrix(problem);
    const int64_t values = problem->banded ? matrix.diagonals * n : matrix.entries;
    move_to_device(device, &matrix.values, values, sizeof(double));
    move_to_device(device, &matrix.columns, values, sizeof(int32_t));
    move_to_device(device, &matrix.pointers, n + 1, sizeof(int32_t));

    double *b = problem_rhs(problem);
    return (struct system){.name = problem->name,
                           .problem = problem,
                           .device = device,
                           .matrix = matrix,
                           .b = upload(device, b, n, sizeof *b),
                           .x = upload(device, b, n, sizeof *b),
                           .host_b = b};
}

void system_destroy(struct system *system)
{
    const cgsolve_matrix *a = &system->matrix;
    const void *arrays[] = {a->values, a->rows,   a->columns,         a->pointers,
                            system->b, system->x, system->coordinates};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
        cgsolve_device_free(system->device, (void *)arrays[k]);
    if (system->problem)
        free((void *)a->offsets);
    cgsolve_file_matrix_free(system->file);
    free(system->host_b);
}

cgsolve_solver *system_solver(const struct system *system, cgsolve_preconditioner preconditioner,
                              cgsolve_precision precision)
{
    const cgsolve_setup_options options = {sizeof options, preconditioner,
                                           precision,      .coordinates = system->coordinates,
                                           system->points, system->dimensions};
    cgsolve_solver *solver;
    REQUIRE(cgsolve_solver_create(system->device, &system->matrix, &options, &solver, &error));
    return solver;
}

void system_spoil(const struct system *system)
{
    REQUIRE(cgsolve_axpy(system->device, CGSOLVE_DOUBLE, system->matrix.n, NAN, system->b,
                         system->x, &error));
}

cgsolve_result system_solve(const struct system *system, cgsolve_solver *solver, double rtol,
                            int64_t limit)
{
    cgsolve_solve_options options;
    cgsolve_solve_options_init(&options, sizeof options);
    options.rtol = rtol;
    options.max_iterations = limit;
    cgsolve_result result = {.size = sizeof result};
    REQUIRE(cgsolve_solve(solver, system->b, system->x, &options, &result, &error));
    return result;
}

double system_time_solve(const struct bench *bench, const struct system *system,
                         cgsolve_solver *solver, double rtol, int64_t limit, cgsolve_result *result)
{
    struct timer timer = timer_on(bench->stream, bench->repeats);
    do {
        system_spoil(system);
        timer_start(&timer);
        *result = system_solve(system, solver, rtol, limit);
        timer_stop(&timer);
    } while (timer_wants_more(&timer));
    return timer_median(&timer);
}

void keep_freed_host_memory(void)
{
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
}

double host_dot(int64_t n, const double *x, const double *y)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int64_t i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

/* A x on the host. A system from files has no rule for its rows, so the library multiplies. */
static double *product(const struct system *system, const double *x)
{
    cgsolve_device *device = system->device;
    const int64_t n = system->matrix.n;
    if (system->problem) {
        double *host_x = download_reals(device, x, n, CGSOLVE_DOUBLE);
        double *y = problem_times(system->problem, host_x);
        free(host_x);
        return y;
    }
    cgsolve_operator *a;
    double *on_device = device_array(device, n, sizeof *on_device);
    REQUIRE(cgsolve_operator_create(device, &system->matrix, CGSOLVE_DOUBLE, &a, &error));
    REQUIRE(cgsolve_spmv(a, x, on_device, &error));
    double *y = download_reals(device, on_device, n, CGSOLVE_DOUBLE);
    cgsolve_operator_destroy(a);
    cgsolve_device_free(device, on_device);
    return y;
}

double system_residual(const struct system *system, const double *x)
{
    const int64_t n = system->matrix.n;
    const double *b = system->host_b;
    double *r = product(system, x);
#pragma omp parallel for
    for (int64_t i = 0; i < n; i++)
        r[i] = b[i] - r[i];
    const double residual = sqrt(host_dot(n, r, r) / host_dot(n, b, b));
    free(r);
    return residual;
}

bool meets_tolerance(double residual, double rtol)
{
    return residual <= 1.001 * rtol;
}

double system_progress(const struct system *system, const double *x)
{
    double *host_x = download_reals(system->device, x, system->problem->n, CGSOLVE_DOUBLE);
    const double progress = host_dot(system->problem->n, system->host_b, host_x);
    free(host_x);
    return progress;
}
