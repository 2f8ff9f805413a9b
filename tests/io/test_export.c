/* x in other formats than HDF5. */
#include "io_tests.h"

static const char *const names[] = {"x.npy", "x.mtx", "x.txt", "x.CSV"};
static const double x[] = {0.1 + 0.2, -0.0, 5e-324, 1.7976931348623157e308, -1 / 3.0, 1e22};

static cgsolve_solution solution_of(int64_t count)
{
    return (cgsolve_solution){.size = sizeof(cgsolve_solution), .n = 3, .count = count, .x = x};
}

START_TEST(comes_back_with_all_its_bits)
{
    const char *name = names[_i % COUNT(names)];
    const cgsolve_file_vectors columns = {
        .n = 3, .count = 2, .shape = (int64_t[]){3, 2}, .rank = 2, .interleaved = 1};
    cgsolve_solution solution = solution_of(_i < COUNT(names) ? 1 : 2);
    solution.like = _i < 2 * COUNT(names) ? NULL : &columns;
    MUST(cgsolve_export_solution(name, &solution, &error));
    cgsolve_file_vectors *read;
    MUST(cgsolve_read_vectors(name, 3, CGSOLVE_GUESS, &read, &error));
    ck_assert_int_eq(read->count, solution.count);
    ck_assert_mem_eq(read->values, x, 3 * read->count * sizeof *x);
    ck_assert_str_eq(read->warning, "");
    cgsolve_file_vectors_free(read);
    MUST(cgsolve_check_export(name, NULL, &error));
}
END_TEST

START_TEST(has_a_column_for_each_vector)
{
    cgsolve_solution solution = solution_of(2);
    solution.x = (double[]){1.5, 2, 3, 4, 5, 6};
    MUST(cgsolve_export_solution("x.csv", &solution, &error));
    expect_text("x.csv", "# cgsolve: x,x1\n1.5,4.0\n2.0,5.0\n3.0,6.0\n");
    MUST_FAIL(cgsolve_export_solution("x.dat", &solution, &error), CGSOLVE_INVALID_ARGUMENT,
              "\\.npy");
}
END_TEST

START_TEST(spares_what_others_wrote_in_the_same_format)
{
    MUST_FAIL(cgsolve_check_export(INPUT("ok/b.npy"), NULL, &error), CGSOLVE_FOREIGN_FILE,
              "did not write");
    save_text(names[_i], "1\n2\n3\n");
    cgsolve_solution solution = solution_of(1);
    solution.rules = &(cgsolve_output_rules){.size = sizeof(cgsolve_output_rules)};
    MUST_FAIL(cgsolve_export_solution(names[_i], &solution, &error), CGSOLVE_FOREIGN_FILE,
              "did not write");
    expect_text(names[_i], "1\n2\n3\n");
    ck_assert_int_eq(files_in_scratch(), 1);
}
END_TEST

void add_export_tests(TCase *tests)
{
    tcase_add_loop_test(tests, comes_back_with_all_its_bits, 0, 3 * COUNT(names));
    tcase_add_test(tests, has_a_column_for_each_vector);
    tcase_add_loop_test(tests, spares_what_others_wrote_in_the_same_format, 0, COUNT(names));
}
