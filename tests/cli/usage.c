/* Options, bad input, and the forms of the report. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

/* The matrix does not exist, so each of these is refused before any file is read. */
static const struct {
    const char *arguments, *words;
} mistakes[] = {
    {"", "no matrix given"},
    {"a b c", "'c' is one file too many"},
    {"a --colour", "unknown option '--colour'"},
    {"a -qx", "unknown option '-qx'"},
    {"a -rtol 1e-6", "unknown option '-rtol'"},
    {"a --rtol", "--rtol needs a value"},
    {"a --force=yes", "--force takes no value"},
    {"a --project-rhs=yes", "--project-rhs takes no value"},
    {"a --rtol -1", "--rtol takes"},
    {"a --rtol nan", "--rtol takes"},
    {"a --rtol 1e-999", "--rtol takes"},
    {"a --rtol ''", "--rtol takes"},
    {"a --atol 1e-8x", "--atol takes"},
    {"a --reference-rtol inf", "--reference-rtol takes"},
    {"a --max-iterations 2.5", "--max-iterations takes"},
    {"a --max-iterations -1", "--max-iterations takes"},
    {"a --max-iterations 99999999999999999999", "--max-iterations takes"},
    {"a --threads 0", "from 1 to 4096"},
    {"a --threads 4097", "from 1 to 4096"},
    {"a --preconditioner ilu", "multigrid, amg or cholesky, not 'ilu'"},
    {"a --coordinates -", "--coordinates takes"},
    {"a --precision half", "double or single"},
    {"a --triangle both", "upper or lower"},
    {"a --device gpu", "--device takes"},
    {"a --device cuda:", "--device takes"},
    {"a --device cuda:-1", "--device takes"},
    {"a --device cuda:0x", "--device takes"},
    {"a -o ''", "--output takes"},
    {"a -o -", "--output takes"},
    {"a -o --force", "not '--force'"},
    {"a --reference-rtol 0", "needs --reference"},
    {"a --plot history.png", "ends in .svg"},
    {"a --plot same.svg -o ./same.svg", "different names"},
};

START_TEST(refuses_bad_options)
{
    refused(mistakes[_i].arguments, mistakes[_i].words);
    ck_assert_str_eq(out, "");
}
END_TEST

START_TEST(gives_help_and_version)
{
    run(0, "--help");
    ASSERT_HOLDS(out, "Usage: cgsolve MATRIX [RHS]");
    ASSERT_HOLDS(out, "--project-rhs");
    run(0, "--version");
    ASSERT_HOLDS(out, "cgsolve " CGSOLVE_VERSION "\nback ends: cpu");
    ASSERT_HOLDS(out, "GPU");
}
END_TEST

START_TEST(reports_in_words_or_not_at_all)
{
    run(0, SYSTEM "--preconditioner none --max-iterations 1e3");
    ASSERT_HOLDS(out, "matrix.h5:/A");
    ASSERT_HOLDS(out, "n = 40, 118 nonzeros on 3 diagonals");
    ASSERT_HOLDS(out, "converged after 40 iterations");
    ck_assert_str_eq(err, "");
    run(0, SYSTEM "-q");
    ck_assert(!out[0] && !err[0]);
}
END_TEST

START_TEST(reports_errors_as_json)
{
    refused("a --rtol x --json", "--rtol");
    ck_assert_str_eq(reported_text("status"), "error");
    ASSERT_HOLDS(reported_text("error"), "--rtol");
    refused("absent.h5 --json", "absent.h5");
    ck_assert_double_eq(reported_number("exit_code"), 2);
}
END_TEST

static const struct {
    const char *bytes, *in_json, *in_words;
} odd_names[] = {
    {"-a \"b\": <&>%s\\", "-a \"b\": <&>%s\\", "-a \"b\": <&>%s\\"},
    {"é€😀", "é€😀", "é€😀"},
    {"two\nlines\033[2J\xc2\x9b", "two\nlines\033[2J\xc2\x9b", "two\\x0alines\\x1b[2J\\xc2\\x9b"},
    {"caf\xe9", "caf\\xe9", "caf\\xe9"},
    {"\xc0\x80", "\\xc0\\x80", "\\xc0\\x80"},                             /* overlong */
    {"\xed\xa0\x80", "\\xed\\xa0\\x80", "\\xed\\xa0\\x80"},               /* a surrogate */
    {"\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80", "\\xf4\\x90\\x80\\x80"}, /* past Unicode's end */
};

START_TEST(shows_any_file_name_as_text)
{
    setenv("NAME", odd_names[_i].bytes, 1);
    refused("--json -- \"$NAME\"", odd_names[_i].in_words);
    ASSERT_HOLDS(reported_text("error"), odd_names[_i].in_json);

    ck_assert_int_eq(rename("matrix.h5", odd_names[_i].bytes), 0);
    run(0, "--json -- \"$NAME\" rhs.h5");
    ASSERT_HOLDS(reported_text("matrix"), odd_names[_i].in_json);
    run(0, "--plot history.svg -- \"$NAME\" rhs.h5");
    ASSERT_HOLDS(out, odd_names[_i].in_words);
    read_text("history.svg", out);
    ck_assert(!strstr(out, odd_names[_i].bytes));
}
END_TEST

START_TEST(reports_no_nan_when_b_is_zero)
{
    write_multiples("zero.mtx", false, 1, (double[]){0});
    run(0, "matrix.h5 zero.mtx --json");
    ck_assert(json_is_null(json_object_get(report, "condition_estimate")));
    run(0, "matrix.h5 zero.mtx --plot zero.svg");
    ck_assert(!strstr(out, "nan"));
    read_text("zero.svg", out);
    ck_assert(!strstr(out, "nan") && !strstr(out, "inf"));
}
END_TEST

START_TEST(names_the_way_out_for_one_triangle)
{
    write_text("half.mtx", "%%MatrixMarket matrix coordinate real general\n"
                           "2 2 3\n1 1 2\n2 1 -1\n2 2 2\n");
    write_text("b.mtx", "%%MatrixMarket matrix array real general\n2 1\n0\n3\n");
    refused("half.mtx b.mtx", "--triangle");
    ASSERT_HOLDS(err, "half.mtx: ");
    run(0, "half.mtx b.mtx --triangle lower");
    double x[2];
    read_result("x", x, 2);
    ck_assert_double_eq_tol(x[0], 1, 1e-12);
    run(0, "half.mtx b.mtx --triangle upper --json");
    ASSERT_HOLDS(err, "only the diagonal");
    ck_assert_int_eq(json_array_size(json_object_get(report, "warnings")), 1);
}
END_TEST

START_TEST(names_the_file_that_holds_a_nan)
{
    write_multiples("one.mtx", true, 1, (double[]){NAN});
    refused("matrix.h5 one.mtx", "one.mtx");
    refused(SYSTEM "--x0 one.mtx", "one.mtx");
    refused(SYSTEM "--reference one.mtx", "one.mtx");
    write_multiples("three.mtx", true, 3, (double[]){1, 1, INFINITY});
    refused("matrix.h5 three.mtx", "three.mtx: vector 2 holds Inf in row 0");
}
END_TEST

START_TEST(refuses_a_wrong_number_of_vectors)
{
    write_multiples("two.mtx", true, 2, (double[]){1, 2});
    refused(SYSTEM "--x0 two.mtx", "number of vectors is 2, but 1");
    refused("matrix.h5 two.mtx --reference rhs.h5", "number of vectors is 1, but 2");
}
END_TEST

START_TEST(never_falls_back_from_a_named_gpu)
{
    run(3, SYSTEM "--device cuda:999");
    ASSERT_HOLDS(err, "--device cpu");
    ck_assert(!exists("solution.h5"));
}
END_TEST

START_TEST(says_why_auto_took_the_cpu)
{
    finish(start("export CUDA_VISIBLE_DEVICES=-1", SYSTEM "--device auto --json"), 0);
    ck_assert_str_eq(reported_text("device"), "cpu");
    ck_assert_str_ne(reported_text("device_reason"), "");
}
END_TEST

void add_usage_tests(TCase *tests)
{
    tcase_add_loop_test(tests, refuses_bad_options, 0, COUNT(mistakes));
    tcase_add_test(tests, gives_help_and_version);
    tcase_add_test(tests, reports_in_words_or_not_at_all);
    tcase_add_test(tests, reports_errors_as_json);
    tcase_add_loop_test(tests, shows_any_file_name_as_text, 0, COUNT(odd_names));
    tcase_add_test(tests, reports_no_nan_when_b_is_zero);
    tcase_add_test(tests, names_the_way_out_for_one_triangle);
    tcase_add_test(tests, names_the_file_that_holds_a_nan);
    tcase_add_test(tests, refuses_a_wrong_number_of_vectors);
    tcase_add_test(tests, never_falls_back_from_a_named_gpu);
    tcase_add_test(tests, says_why_auto_took_the_cpu);
}
