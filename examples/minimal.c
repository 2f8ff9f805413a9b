/* Solves a 4 by 4 system.   cc minimal.c $(pkg-config --cflags --libs cgsolve) */
#include <cgsolve.h>
#include <stdio.h>

int main(void)
{
    const int64_t offsets[] = {0, 1};
    const double diagonals[2][4] = {{2, 2, 2, 2}, {0, -1, -1, -1}};
    const cgsolve_matrix a = {.size = sizeof a,
                              .format = CGSOLVE_DIAGONALS,
                              .triangle = CGSOLVE_UPPER,
                              .n = 4,
                              .diagonals = 2,
                              .offsets = offsets,
                              .values = diagonals};
    const double b[] = {0, 0, 0, 5};
    double x[4];

    cgsolve_device *device = NULL;
    cgsolve_solver *solver = NULL;
    cgsolve_result result = {.size = sizeof result};
    cgsolve_error error;
    const int failed = cgsolve_device_open("auto", NULL, &device, &error) ||
                       cgsolve_solver_create(device, &a, NULL, &solver, &error) ||
                       cgsolve_solve(solver, b, x, NULL, &result, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    else
        printf("%s: x = %g %g %g %g\n", cgsolve_reason_name(result.reason), x[0], x[1], x[2], x[3]);

    cgsolve_solver_destroy(solver);
    cgsolve_device_close(device);
    return failed;
}
