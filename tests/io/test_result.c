/* The result file, as other programs see it. */
#include <math.h>
#include <stddef.h>
#include <string.h>

#include "io_tests.h"

static const double first_history[] = {8, 4, 2}, second_history[] = {7};
static const double *const histories[] = {first_history, second_history};
static const double reference_error = 0.125;

const cgsolve_solution sample_solution = {
    .size = sizeof sample_solution,
    .n = 3,
    .count = 2,
    .x = (const double[]){1, 2, 3, 4, 5, 6},
    .each_history = histories,
    .each_status = (const char *const[]){"stagnated", "converged"},
    .each_iterations = (const int64_t[]){2, 0},
    .each_relative_residual = (const double[]){0.25, 0},
    .status = "stagnated",
    .iterations = 2,
    .relative_residual = 0.25,
    .rtol = 1e-8,
    .atol = 1e-30,
    .device = "cpu",
    .precision = "double",
    .preconditioner = "jacobi",
    .matrix = "é \"m\".h5:/A",
    .rhs = "rhs.h5:/b",
    .read_seconds = 1,
    .setup_seconds = 2,
    .solve_seconds = 3,
    .condition_estimate = 4,
    .energy_error_estimate = 5,
    .reference_error = &reference_error,
};

static void expect_dataset(hid_t file, const char *name, hsize_t rows, hsize_t columns,
                           const double *expected)
{
    const hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT), space = H5Dget_space(dataset);
    hsize_t shape[H5S_MAX_RANK] = {0};
    H5Sget_simple_extent_dims(space, shape, NULL);
    ck_assert_msg(shape[0] == rows && shape[1] == columns, "the shape of %s", name);
    double values[6];
    H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    for (hsize_t k = 0; k < rows * (columns ? columns : 1); k++)
        ck_assert_msg(isnan(expected[k]) ? isnan(values[k]) : values[k] == expected[k], "%s", name);
    H5Sclose(space);
    H5Dclose(dataset);
}

static void expect_number(hid_t file, const char *name, double expected)
{
    double value = NAN;
    const hid_t attribute = H5Aopen(file, name, H5P_DEFAULT);
    H5Aread(attribute, H5T_NATIVE_DOUBLE, &value);
    H5Aclose(attribute);
    ck_assert_msg(value == expected, "%s is %g", name, value);
}

static void expect_words(hid_t file, const char *name, const char *expected)
{
    char *text = NULL;
    const hid_t attribute = H5Aopen(file, name, H5P_DEFAULT), type = H5Aget_type(attribute);
    H5Aread(attribute, type, (void *)&text);
    ck_assert_pstr_eq(text, expected);
    H5free_memory(text);
    H5Tclose(type);
    H5Aclose(attribute);
}

static void expect_sample_attributes(hid_t file)
{
    const cgsolve_solution *s = &sample_solution;
    expect_words(file, "format", "cgsolve solution");
    expect_number(file, "format_version", 1);
    ck_assert(H5Aexists(file, "version") > 0);
#define EXPECT(kind, member) expect_##kind(file, #member, s->member)
    EXPECT(words, status), EXPECT(words, device), EXPECT(words, precision);
    EXPECT(words, preconditioner), EXPECT(words, matrix), EXPECT(words, rhs);
    EXPECT(number, iterations), EXPECT(number, relative_residual);
    EXPECT(number, rtol), EXPECT(number, atol);
    EXPECT(number, read_seconds), EXPECT(number, setup_seconds), EXPECT(number, solve_seconds);
    EXPECT(number, condition_estimate), EXPECT(number, energy_error_estimate);
    expect_number(file, "reference_error", reference_error);
}

static void expect_sample_result(const char *path)
{
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    expect_sample_attributes(file);
    expect_dataset(file, "x", 2, 3, sample_solution.x);
    expect_dataset(file, "history/residual_norm", 2, 3, (double[]){8, 4, 2, 7, NAN, NAN});
    expect_dataset(file, "each/iterations", 2, 0, (double[]){2, 0});
    expect_dataset(file, "each/relative_residual", 2, 0, (double[]){0.25, 0});
    ck_assert(H5Lexists(file, "each/status", H5P_DEFAULT) > 0);
    H5Fclose(file);

    cgsolve_file_vectors *guess;
    MUST(cgsolve_read_vectors(path, 3, CGSOLVE_GUESS, &guess, &error));
    ck_assert_int_eq(guess->count, 2);
    ck_assert_mem_eq(guess->values, sample_solution.x, 6 * sizeof(double));
    cgsolve_file_vectors_free(guess);
}

START_TEST(a_name_that_is_not_utf8_is_escaped)
{
    cgsolve_solution solution = sample_solution;
    solution.matrix = "é\xe9.h5";
    MUST(cgsolve_write_solution("x.h5", &solution, &error));
    const hid_t file = H5Fopen("x.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    expect_words(file, "matrix", "é\\xe9.h5");
    H5Fclose(file);
}
END_TEST

START_TEST(writes_every_field)
{
    MUST(cgsolve_write_solution("x.h5", &sample_solution, &error));
    expect_sample_result("x.h5");
    MUST(cgsolve_check_output("x.h5", NULL, &error));
}
END_TEST

START_TEST(tells_what_was_removed_from_b)
{
    cgsolve_solution solution = sample_solution;
    solution.project_rhs = 7;
    solution.imbalance = 0.5;
    solution.each_imbalance = (const double[]){0, 0.5};
    const bool is_of_release_1_0 = _i;
    if (is_of_release_1_0)
        solution.size = offsetof(cgsolve_solution, project_rhs);
    MUST(cgsolve_write_solution("x.h5", &solution, &error));
    expect_sample_result("x.h5");
    const hid_t file = H5Fopen("x.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    expect_number(file, "project_rhs", is_of_release_1_0 ? 0 : 1);
    expect_number(file, "imbalance", is_of_release_1_0 ? 0 : 0.5);
    if (is_of_release_1_0)
        ck_assert(!H5Lexists(file, "each/imbalance", H5P_DEFAULT));
    else
        expect_dataset(file, "each/imbalance", 2, 0, solution.each_imbalance);
    H5Fclose(file);
}
END_TEST

/* Never write that fixture again: it stands for the results that users have kept. */
START_TEST(version_1_always_opens)
{
    expect_sample_result(in_checkout("tests/io/", "result-version-1.h5").text);
}
END_TEST

START_TEST(x_lies_as_b_did)
{
    sketch("b.h5", "b(3,2) = 0 0 0 0 0 0");
    cgsolve_file_vectors *b;
    MUST(cgsolve_read_vectors("b.h5", 3, CGSOLVE_RIGHT_HAND_SIDE, &b, &error));
    cgsolve_solution solution = sample_solution;
    solution.like = b;
    MUST(cgsolve_write_solution("x.h5", &solution, &error));
    const hid_t file = H5Fopen("x.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    expect_dataset(file, "x", 3, 2, (double[]){1, 4, 2, 5, 3, 6});
    H5Fclose(file);

    solution.count = 1;
    MUST_FAIL(cgsolve_write_solution("y.h5", &solution, &error), CGSOLVE_INVALID_ARGUMENT, "like");
    solution.size = offsetof(cgsolve_solution, project_rhs) - 1;
    MUST_FAIL(cgsolve_write_solution("y.h5", &solution, &error), CGSOLVE_INVALID_ARGUMENT, "size");
    ck_assert_int_eq(files_in_scratch(), 2);
    cgsolve_file_vectors_free(b);
}
END_TEST

START_TEST(one_vector_needs_little)
{
    const cgsolve_solution solution = {.size = sizeof solution,
                                       .n = 3,
                                       .x = sample_solution.x,
                                       .each_history = histories,
                                       .iterations = 2};
    MUST(cgsolve_write_solution("x.h5", &solution, &error));
    const hid_t file = H5Fopen("x.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    expect_dataset(file, "x", 3, 0, solution.x);
    expect_dataset(file, "history/residual_norm", 3, 0, first_history);
    ck_assert(!H5Lexists(file, "each", H5P_DEFAULT) && !H5Aexists(file, "reference_error"));
    H5Fclose(file);
}
END_TEST

START_TEST(writes_diagonals)
{
    cgsolve_matrix a = {.size = sizeof a,
                        .format = CGSOLVE_DIAGONALS,
                        .n = 3,
                        .diagonals = 3,
                        .offsets = (int64_t[]){0, -1, 1},
                        .values = (double[]){4, 5, 6, -1, -2, 0, 0, -1, -2}};
    MUST(cgsolve_write_diagonals("a.h5", &a, &error));
    expect_sample_matrix("a.h5", "a.h5:/A");
    a.triangle = CGSOLVE_UPPER;
    MUST_FAIL(cgsolve_write_diagonals("a.h5", &a, &error), CGSOLVE_INVALID_ARGUMENT,
              "both triangles");
}
END_TEST

void add_result_tests(TCase *tests)
{
    tcase_add_test(tests, writes_every_field);
    tcase_add_test(tests, a_name_that_is_not_utf8_is_escaped);
    tcase_add_loop_test(tests, tells_what_was_removed_from_b, 0, 2);
    tcase_add_test(tests, version_1_always_opens);
    tcase_add_test(tests, x_lies_as_b_did);
    tcase_add_test(tests, one_vector_needs_little);
    tcase_add_test(tests, writes_diagonals);
}
