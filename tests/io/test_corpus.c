/* Every row of data/inputs/expected.tsv: files from real programs, read and solved. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io_tests.h"

enum { MOST_ROWS = 256, MOST_VALUES = 3 * 63 };

static struct row {
    char matrix[64], rhs[64], outcome[64], pattern[128];
} rows[MOST_ROWS];

struct answer {
    double x[MOST_VALUES];
    int64_t length;
    cgsolve_error error;
};

static bool solve_all(const cgsolve_matrix *a, const cgsolve_file_vectors *b, struct answer *answer)
{
    cgsolve_solver *solver;
    if (cgsolve_solver_create(test_device, a, NULL, &solver, &answer->error) != CGSOLVE_OK)
        return false;
    cgsolve_solve_options options;
    cgsolve_solve_options_init(&options, sizeof options);
    options.rtol = 1e-13;
    answer->length = b->count * b->n;
    ck_assert_int_le(answer->length, MOST_VALUES);
    cgsolve_result result = {.size = sizeof result};
    cgsolve_status status = CGSOLVE_OK;
    for (int64_t k = 0; k < answer->length && status == CGSOLVE_OK && !result.reason; k += b->n)
        status =
            cgsolve_solve(solver, b->values + k, answer->x + k, &options, &result, &answer->error);
    if (result.reason != CGSOLVE_CONVERGED)
        snprintf(answer->error.message, sizeof answer->error, "%s",
                 cgsolve_reason_name(result.reason));
    cgsolve_solver_destroy(solver);
    return status == CGSOLVE_OK && result.reason == CGSOLVE_CONVERGED;
}

static void expect_reference(const char *file, const struct answer *answer)
{
    FILE *stream = fopen(file, "r");
    ck_assert(stream);
    int64_t count = 0;
    double largest = 0, worst = 0;
    for (char line[64]; fgets(line, sizeof line, stream); count++) {
        ck_assert_int_lt(count, answer->length);
        const double value = strtod(line, NULL);
        ck_assert_double_finite(answer->x[count]); /* fmax would pass over a NaN */
        largest = fmax(largest, fabs(value));
        worst = fmax(worst, fabs(value - answer->x[count]));
    }
    fclose(stream);
    ck_assert_int_eq(count, answer->length);
    ck_assert_msg(worst <= 1e-11 * largest, "off by %g", worst);
}

/* The names of the files hold the very words that are looked for. */
static void blank_out(char *message, const char *name)
{
    for (char *found; (found = strstr(message, name));)
        memset(found, ' ', strlen(name));
}

static bool names_absent_lzf_plugin(const char *message)
{
    enum { LZF = 32000 };
    return matches(message, "filter lzf; apt install hdf5-plugin-lzf") && H5Zfilter_avail(LZF) <= 0;
}

START_TEST(corpus_row)
{
    struct row *row = &rows[_i];
    cgsolve_file_matrix *a;
    cgsolve_file_vectors *b;
    struct answer answer = {0};
    const bool solved = cgsolve_read_system(INPUT(row->matrix), INPUT(row->rhs), &a, &b,
                                            &answer.error) == CGSOLVE_OK &&
                        solve_all(a->matrix, b, &answer);
    cgsolve_file_matrix_free(a);
    cgsolve_file_vectors_free(b);
    if (solved) {
        ck_assert_msg(strcmp(row->outcome, "refuse") != 0, "%s with %s", row->matrix, row->rhs);
        expect_reference(INPUT(strtok(row->outcome, "|")), &answer);
        return;
    }
    char *message = answer.error.message;
    if (names_absent_lzf_plugin(message))
        return;
    blank_out(message, INPUT(row->matrix));
    blank_out(message, INPUT(row->rhs));
    ck_assert_msg(strstr(row->outcome, "refuse") && matches(message, row->pattern),
                  "%s with %s: %s", row->matrix, row->rhs, message);
}
END_TEST

static int row_count;

START_TEST(corpus_is_all_there)
{
    ck_assert_int_ge(row_count, 158);
}
END_TEST

void add_corpus_tests(TCase *tests)
{
    FILE *table = fopen(INPUT("expected.tsv"), "r");
    for (char line[1024]; table && row_count < MOST_ROWS && fgets(line, sizeof line, table);) {
        struct row *row = &rows[row_count];
        row_count += sscanf(line, "%63s %63s %63s %*[^\t] %127[^\t]", row->matrix, row->rhs,
                            row->outcome, row->pattern) == 4;
    }
    if (table)
        fclose(table);
    tcase_add_test(tests, corpus_is_all_there);
    tcase_add_loop_test(tests, corpus_row, 1, row_count); /* row 0 is the heading */
}
