#include "generate/matrices.h"

#include <inttypes.h>
#include <stdlib.h>

#include "generate/require.h"

int32_t require_32_bits(int64_t entries)
{
    if (entries > INT32_MAX)
        quit(EXIT_BAD_INPUT, "the matrix has over %" PRId32 " entries, too many for 32-bit indices",
             INT32_MAX);
    return (int32_t)entries;
}

cgsolve_matrix csr_matrix(int64_t n, const int32_t *pointers, const int32_t *columns,
                          const double *values)
{
    return (cgsolve_matrix){.size = sizeof(cgsolve_matrix),
                            .format = CGSOLVE_CSR,
                            .n = n,
                            .entries = pointers[n],
                            .pointers = pointers,
                            .columns = columns,
                            .values = values};
}

/* Row i without its zeros; returns its length. */
static int nonzeros(const struct problem *problem, int64_t i, struct term row[MAX_TERMS])
{
    problem_row(problem, i, row);
    int count = 0;
    for (int k = 0; k < problem->terms; k++)
        if (row[k].value != 0)
            row[count++] = row[k];
    return count;
}

cgsolve_matrix problem_csr(const struct problem *problem)
{
    const int64_t n = problem->n;
    struct term row[MAX_TERMS];
    int32_t *pointers = host_array(n + 1, sizeof *pointers);
    pointers[0] = 0;
#pragma omp parallel for private(row)
    for (int64_t i = 0; i < n; i++)
        pointers[i + 1] = nonzeros(problem, i, row);
    for (int64_t i = 0; i < n; i++)
        pointers[i + 1] = require_32_bits((int64_t)pointers[i] + pointers[i + 1]);

    int32_t *columns = host_array(pointers[n], sizeof *columns);
    double *values = host_array(pointers[n], sizeof *values);
#pragma omp parallel for private(row)
    for (int64_t i = 0; i < n; i++) {
        const int count = nonzeros(problem, i, row);
        for (int k = 0; k < count; k++) {
            columns[pointers[i] + k] = (int32_t)row[k].column;
            values[pointers[i] + k] = row[k].value;
        }
    }
    return csr_matrix(n, pointers, columns, values);
}

/* Lists the diagonals that the terms lie on, and returns how many there are. On the smallest
 * grids several terms share one, and some lie outside the matrix. */
static int list_offsets(const struct problem *problem, int64_t *offsets)
{
    struct term row[MAX_TERMS];
    problem_row(problem, 0, row);
    int count = 0;
    for (int64_t previous = -problem->n;;) {
        int64_t next = problem->n;
        for (int k = 0; k < problem->terms; k++)
            if (row[k].column > previous && row[k].column < next)
                next = row[k].column;
        if (next == problem->n)
            return count;
        offsets[count++] = previous = next;
    }
}

static cgsolve_matrix problem_diagonals(const struct problem *problem)
{
    const int64_t n = problem->n;
    int64_t *offsets = host_array(problem->terms, sizeof *offsets);
    const int diagonals = list_offsets(problem, offsets);
    double *values = host_array(diagonals * n, sizeof *values);
#pragma omp parallel for
    for (int64_t j = 0; j < n; j++) {
        /* Diagonals are indexed by column, and by symmetry column j is row j. */
        struct term column[MAX_TERMS];
        int left = nonzeros(problem, j, column);
        for (int k = 0; k < diagonals; k++) {
            const bool present = left > 0 && column[left - 1].column == j - offsets[k];
            values[k * n + j] = present ? column[--left].value : 0;
        }
    }
    return (cgsolve_matrix){.size = sizeof(cgsolve_matrix),
                            .format = CGSOLVE_DIAGONALS,
                            .n = n,
                            .diagonals = diagonals,
                            .offsets = offsets,
                            .values = values};
}

cgsolve_matrix problem_matrix(const struct problem *problem)
{
    return problem->banded ? problem_diagonals(problem) : problem_csr(problem);
}

void matrix_free(cgsolve_matrix *matrix)
{
    free((void *)matrix->values);
    free((void *)matrix->offsets);
    free((void *)matrix->pointers);
    free((void *)matrix->columns);
}
