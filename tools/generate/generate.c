/* cgsolve-generate: writes a benchmark problem to two HDF5 files. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cgsolve_io.h"
#include "generate/matrices.h"
#include "generate/require.h"

static const char usage[] =
    "usage: cgsolve-generate NAME SIZE matrix.h5 rhs.h5\n\n"
    "Writes a benchmark problem, replacing the two files. SIZE is the side of the grid, or the\n"
    "rows of a band. NAME is one of\n" BANDED_PROBLEM_NAMES ".";

/* `other` is the second output, which must be a different file. */
static void require_writable(const char *path, const char *other)
{
    const cgsolve_output_rules rules = {
        .size = sizeof rules, .inputs = (const char *[]){other, NULL}, .force = 1};
    REQUIRE(cgsolve_check_output(path, &rules, &error));
}

int main(int argc, char **argv)
{
    if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0))
        return puts(usage) == EOF ? EXIT_SYSTEM : EXIT_SUCCESS;
    if (argc != 5)
        quit(EXIT_BAD_INPUT, "four arguments are needed\n%s", usage);
    const char *matrix_path = argv[3];
    const char *rhs_path = argv[4];
    if (strcmp(matrix_path, rhs_path) == 0)
        quit(EXIT_BAD_INPUT, "the matrix and the right-hand side need a file each");
    const struct problem problem = problem_named(argv[1], argv[2]);
    if (!problem.banded)
        quit(EXIT_BAD_INPUT, "%s has no diagonals to write; cgsolve-bench runs it", problem.name);

    cgsolve_io_start();
    require_writable(matrix_path, NULL);
    require_writable(rhs_path, matrix_path);
    cgsolve_matrix matrix = problem_matrix(&problem);
    REQUIRE(cgsolve_write_diagonals(matrix_path, &matrix, &error));
    matrix_free(&matrix);

    require_writable(rhs_path, matrix_path); /* only now can two names for a new file be told */
    double *b = problem_rhs(&problem);
    REQUIRE(cgsolve_write_vector(rhs_path, "b", problem.n, b, &error));
    free(b);
    return EXIT_SUCCESS;
}
