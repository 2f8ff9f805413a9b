/* cgsolve-verify: our kernels and a whole solve beside cuSPARSE and cuBLAS, on a user's matrix. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cgsolve_io.h"
#include "generate/matrices.h"
#include "generate/require.h"
#include "verify/compare.h"
#include "verify/symmetric.h"

static const char usage[] =
    "usage: cgsolve-verify MATRIX\n\n"
    "Runs SpMV, axpy, dot, sum and a whole CG beside cuSPARSE and cuBLAS, in each precision, and\n"
    "prints each difference with its rounding bound. The matrix is first scaled to the order of "
    "1.\n"
    "Exits with 0 within the bounds, 1 beyond them, 2 for bad input and 3 without a GPU.";

static const char *const names[COMPARISONS] = {
    [COMPARE_SPMV] = "SpMV",
    [COMPARE_AXPY] = "axpy",
    [COMPARE_DOT] = "dot",
    [COMPARE_SUM] = "sum",
    [COMPARE_EXACT_DOT] = "dot of signs",
    [COMPARE_EXACT_SUM] = "sum of signs",
    [COMPARE_RESIDUAL] = "CG residual",
    [COMPARE_SOLUTION] = "CG solution",
};

/* The solver checks the file's indices and values before anything here follows them. */
static cgsolve_matrix read_checked(cgsolve_device *device, const char *source)
{
    cgsolve_file_matrix *file;
    REQUIRE(cgsolve_read_matrix(source, &file, &error));
    const cgsolve_setup_options options = {.size = sizeof options, .preconditioner = CGSOLVE_NONE};
    cgsolve_solver *solver;
    REQUIRE(cgsolve_solver_create(device, file->matrix, &options, &solver, &error));
    cgsolve_solver_destroy(solver);

    const cgsolve_matrix csr = symmetric_csr(file->matrix);
    printf("%s: %" PRId64 " rows, %" PRId64 " nonzeros\n", file->name, csr.n, csr.entries);
    cgsolve_file_matrix_free(file);
    return csr;
}

/* Returns whether all are within their bounds. */
static bool print_verdict(const struct verdict *verdict, cgsolve_precision precision)
{
    bool passed = true;
    printf("\n%-14s%12s%12s\n", cgsolve_precision_name(precision), "difference", "bound");
    for (int k = 0; k < COMPARISONS; k++) {
        const struct difference difference = verdict->differences[k];
        printf("%-14s%12.2e%12.2e  %s\n", names[k], difference.value, difference.bound,
               within_bound(difference) ? "ok" : "BEYOND THE BOUND");
        passed &= within_bound(difference);
    }
    printf("CG took %" PRId64 " iterations, and the vendor's %" PRId64 "\n",
           verdict->our_iterations, verdict->their_iterations);
    return passed;
}

int main(int argc, char **argv)
{
    if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0))
        return puts(usage) == EOF ? EXIT_SYSTEM : EXIT_SUCCESS;
    if (argc != 2)
        quit(EXIT_BAD_INPUT, "one argument is needed\n%s", usage);

    cgsolve_io_start();
    cgsolve_device *device;
    REQUIRE(cgsolve_device_open("cuda", NULL, &device, &error));
    cgsolve_matrix csr = read_checked(device, argv[1]);

    bool passed = true;
    for (cgsolve_precision precision = CGSOLVE_DOUBLE; precision <= CGSOLVE_SINGLE; precision++) {
        const struct verdict verdict = compare_with_vendor(device, &csr, precision);
        passed &= print_verdict(&verdict, precision);
    }
    matrix_free(&csr);
    cgsolve_device_close(device);
    return passed ? EXIT_SUCCESS : EXIT_WRONG_RESULT;
}
