#include <regex.h>

#include "io_tests.h"

void expect_sample_matrix(const char *source, const char *name)
{
    cgsolve_file_matrix *file;
    MUST(cgsolve_read_matrix(source, &file, &error));
    ck_assert_str_eq(file->name, name ? name : file->name);
    ck_assert_int_eq(file->matrix->n, 3);

    cgsolve_operator *a;
    const double x[3] = {1, 100, 10000};
    double y[3];
    MUST(cgsolve_operator_create(test_device, file->matrix, CGSOLVE_DOUBLE, &a, &error));
    MUST(cgsolve_spmv(a, x, y, &error));
    ck_assert_msg(y[0] == -96 && y[1] == -19501 && y[2] == 59800, "%g %g %g", y[0], y[1], y[2]);
    cgsolve_operator_destroy(a);
    cgsolve_file_matrix_free(file);
}

bool matches(const char *message, const char *pattern)
{
    regex_t regex;
    ck_assert(regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB) == 0);
    const bool found = regexec(&regex, message, 0, NULL, 0) == 0;
    regfree(&regex);
    return found;
}

void expect_failure(cgsolve_status status, cgsolve_status expected, const cgsolve_error *error,
                    const char *pattern)
{
    ck_assert_msg(status == expected && matches(error->message, pattern),
                  "status %d, \"%s\"; expected %d, /%s/", status, error->message, expected,
                  pattern);
}

void expect_no_matrix(const char *source, const char *pattern)
{
    cgsolve_file_matrix *matrix;
    MUST_FAIL(cgsolve_read_matrix(source, &matrix, &error), CGSOLVE_INVALID_FILE, pattern);
    ck_assert_ptr_null(matrix);
}

void expect_no_rhs(const char *source, int64_t n, const char *pattern)
{
    cgsolve_file_vectors *rhs;
    MUST_FAIL(cgsolve_read_vectors(source, n, CGSOLVE_RIGHT_HAND_SIDE, &rhs, &error),
              CGSOLVE_INVALID_FILE, pattern);
    ck_assert_ptr_null(rhs);
}

void expect_counting_rhs(const char *source, int count)
{
    cgsolve_file_vectors *rhs;
    MUST(cgsolve_read_vectors(source, 3, CGSOLVE_RIGHT_HAND_SIDE, &rhs, &error));
    ck_assert_int_eq(rhs->count, count);
    for (int k = 0; k < 3 * count; k++)
        ck_assert_double_eq(rhs->values[k], k + 1);
    cgsolve_file_vectors_free(rhs);
}
