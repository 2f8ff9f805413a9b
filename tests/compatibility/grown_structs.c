/* A program built for release 1.0, linked to a cgsolve_io whose sized structs have all grown. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cgsolve_io.h"
#include "support/main.h"

static char path[32];

static const int64_t offsets[] = {0};
static const double values[] = {1, 2, 3};
static const cgsolve_matrix matrix = {.size = sizeof matrix,
                                      .format = CGSOLVE_DIAGONALS,
                                      .n = COUNT(values),
                                      .diagonals = 1,
                                      .offsets = offsets,
                                      .values = values};

static void make_file(void)
{
    snprintf(path, sizeof path, "/tmp/cgsolve-XXXXXX");
    close(mkstemp(path));
}

static void remove_file(void)
{
    unlink(path);
}

static void expect_values(const double *read)
{
    for (int i = 0; i < COUNT(values); i++)
        ck_assert_double_eq(read[i], values[i]);
}

START_TEST(takes_earlier_output_rules)
{
    cgsolve_output_rules rules = {.size = sizeof rules};
    ck_assert_int_eq(cgsolve_check_output(path, &rules, NULL), CGSOLVE_FOREIGN_FILE);
    rules.force = 1;
    MUST(cgsolve_check_output(path, &rules, &error));
}
END_TEST

START_TEST(takes_an_earlier_solution)
{
    const double *history = values;
    const cgsolve_solution solution = {
        .size = sizeof solution, .n = COUNT(values), .x = values, .each_history = &history};
    MUST(cgsolve_write_solution(path, &solution, &error));
    cgsolve_file_vectors *x;
    MUST(cgsolve_read_vectors(path, COUNT(values), CGSOLVE_GUESS, &x, &error));
    expect_values(x->values);
    cgsolve_file_vectors_free(x);
}
END_TEST

/* The header invites such a copy, to set `triangle` in. Its size must not reach past its end. */
START_TEST(takes_an_earlier_matrix_and_gives_one_that_can_be_copied)
{
    MUST(cgsolve_write_diagonals(path, &matrix, &error));
    cgsolve_file_matrix *file;
    MUST(cgsolve_read_matrix(path, &file, &error));
    const cgsolve_matrix copy = *file->matrix;
    ck_assert_uint_eq(copy.size, sizeof copy);
    expect_values(copy.values);
    cgsolve_file_matrix_free(file);
}
END_TEST

/* The size that the message names also shows that this library's struct is the larger one. */
START_TEST(refuses_a_size_of_no_release)
{
    const uint64_t sizes[] = {0, sizeof(cgsolve_output_rules) - 1, 4096};
    const cgsolve_output_rules rules = {.size = sizes[_i], .force = 1};
    cgsolve_error error;
    ck_assert_int_eq(cgsolve_check_output(path, &rules, &error), CGSOLVE_INVALID_ARGUMENT);
    const char *named = strstr(error.message, "which is ");
    ck_assert_msg(named && strstr(error.message, "cgsolve_output_rules.size"), "%s", error.message);
    ck_assert_uint_gt(strtoul(named + strlen("which is "), NULL, 10), sizeof rules);
}
END_TEST

void add_tests(TCase *tests)
{
    cgsolve_io_start();
    tcase_add_checked_fixture(tests, make_file, remove_file);
    tcase_add_test(tests, takes_earlier_output_rules);
    tcase_add_test(tests, takes_an_earlier_solution);
    tcase_add_test(tests, takes_an_earlier_matrix_and_gives_one_that_can_be_copied);
    tcase_add_loop_test(tests, refuses_a_size_of_no_release, 0, 3);
}
