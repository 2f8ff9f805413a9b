/* Matrix Market text, beyond the corpus. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "io_tests.h"

#define BANNER(words) "%%MatrixMarket matrix " words "\n"
#define SYMMETRIC BANNER("coordinate real symmetric")
#define LOWER "3 3 5\n1 1 4\n2 1 -1\n2 2 5\n3 2 -2\n3 3 6\n"

static const char *const spellings[] = {
    "\xef\xbb\xbf" SYMMETRIC LOWER,
    "\n  %MatrixMarket matrix coordinate double hermitian é\r\n" LOWER "% the end\n\n",
    SYMMETRIC "3 3 5\n1 1 4\n1 2 -1\n2 2 5\n2 3 -2\n3 3 6\n",
    SYMMETRIC "3 3 6\n1.0e+00 1.0e+00 +.4d1\n2 1 -1 % note\n2 2 2\n2 2 3\n3 2 -2.\n3 3 60E-1",
    "%%MatrixMarket matrix array real symmetric\r3 3\r4 -1 0\r.5+001 -2\r600.-002\r",
    SYMMETRIC "%%AMGX base0 diagonal\n3 3 2\n1 0 -1\n2 1 -2\n4\n5\n6\n",
    BANNER("coordinate real general") "%%NVAMG 3 3 diagonal\n3 3 0\n4 -1 0 -1 5 -2 0 -2 6\n",
    BANNER("array real symmetric") "3 3\n4\n-1\n0\n5\n-2\n6\n",
    BANNER("array integer general") "3 3\n4 -1 0\n-1 5 -2\n0 -2 6\n",
};

START_TEST(reads_the_same_matrix)
{
    save_text("a.mtx", spellings[_i]);
    expect_sample_matrix("a.mtx", "a.mtx");
}
END_TEST

static const struct refusal refusals[] = {
    {"\x80\4", "pickle"},
    {"CDF\1", "classic netCDF"},
    {"\xff\xfe%", "UTF-16"},
    {BANNER("coordinate complex general"), "complex"},
    {BANNER("coordinate real skew-symmetric"), "skew"},
    {BANNER("coordinate real") LOWER, "line 1: the banner must have four words"},
    {SYMMETRIC "%%AMGX rhs\n" LOWER "3\n1\n2\n", "b ends after 2 of its 3 values"},
    {SYMMETRIC, "ends before the size line"},
    {SYMMETRIC "3 2 1\n", "must be square"},
    {SYMMETRIC "3000000000 3000000000 1\n", "3000000000 is outside the range 0 to 2000000000"},
    {SYMMETRIC "2000000000 2000000000 1\n1 1 1\n", "2000000000 rows, but only 1 entries"},
    {SYMMETRIC "3 3 2\n1 1 4\n", "ends after 1 of the 2 entries"},
    {SYMMETRIC LOWER "3 3 1\n", "line 8: .* more entries than the 5"},
    {SYMMETRIC "3 3 1\n0 0 4\n", "line 3: the row 0 is outside the range 1 to 3"},
    {SYMMETRIC "3 3 1\n1 1.5 4\n", "line 3: the column 1.5 is not an integer"},
    {SYMMETRIC "3 3 1\n1 1 4,5\n", "line 3: \"4,5\" is not a number; use a decimal point"},
    {SYMMETRIC "3 3 1\n1 1 4.5-3\n", "\"4.5-3\" is not a number"},
    {SYMMETRIC "3 3 1\n1 1 4 0\n", "one number more"},
    {SYMMETRIC "3 3 2\n2 1 -1\n1 2 -1\n", "\\(0, 1\\) lies above the diagonal; .* general"},
};

START_TEST(names_the_flaw)
{
    save_text("a.mtx", refusals[_i].content);
    expect_no_matrix("a.mtx", refusals[_i].pattern);
}
END_TEST

START_TEST(reads_vectors)
{
    save_text("b.mtx", "%%MatrixMarket vector coordinate real general\n3 3\n3 3\n1 1\n2 2\n");
    expect_counting_rhs("b.mtx", 1);
    save_text("b.mtx", BANNER("array real general") "2 3\n1\n4\n2\n5\n3\n6\n");
    expect_counting_rhs("b.mtx", 2);
    expect_no_rhs("b.mtx:/b", 3, "no objects");
}
END_TEST

START_TEST(reads_amgxs_vectors_with_or_without_their_lengths)
{
    save_text("s.mtx", _i ? SYMMETRIC "%%NVAMG 1 1 rhs solution\n" LOWER "3\n1\n2\n3\n3\n0\n0\n0\n"
                          : SYMMETRIC "%%AMGX rhs\n" LOWER "1\n2\n3\n");
    expect_sample_matrix("s.mtx", "s.mtx:/A");
    expect_counting_rhs("s.mtx", 1);
}
END_TEST

START_TEST(warns_only_if_a_number_may_be_cut)
{
    const char *const texts[] = {SYMMETRIC "1 1 1\n1 1 4.25", SYMMETRIC "1 1 1\n1 1 4.25\r",
                                 SYMMETRIC "1 1 1\n1 1 4\n% 25"};
    save_text("a.mtx", texts[_i]);
    cgsolve_file_matrix *a;
    MUST(cgsolve_read_matrix("a.mtx", &a, &error));
    ck_assert(matches(a->warning, _i == 0 ? "cut short" : "^$"));
    cgsolve_file_matrix_free(a);
}
END_TEST

static void save_with_long_line(char first)
{
    static char text[300000] = SYMMETRIC;
    char *line = text + strlen(SYMMETRIC);
    memset(line, '1', 200000);
    *line = first;
    memcpy(line + 200000, "\n" LOWER, sizeof "\n" LOWER);
    save_text("a.mtx", text);
}

START_TEST(only_comments_may_be_endless)
{
    save_with_long_line('%');
    expect_sample_matrix("a.mtx", NULL);
    save_with_long_line('1');
    expect_no_matrix("a.mtx", "line 2: longer than the limit of 65535");
}
END_TEST

START_TEST(reads_a_pipe)
{
    const char text[] = SYMMETRIC LOWER;
    int ends[2];
    ck_assert(pipe(ends) == 0 && write(ends[1], text, strlen(text)) > 0 && close(ends[1]) == 0);
    char source[32];
    snprintf(source, sizeof source, "/dev/fd/%d", ends[0]);
    expect_sample_matrix(source, source);
    close(ends[0]);
}
END_TEST

void add_matrix_market_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reads_the_same_matrix, 0, COUNT(spellings));
    tcase_add_loop_test(tests, names_the_flaw, 0, COUNT(refusals));
    tcase_add_test(tests, reads_vectors);
    tcase_add_loop_test(tests, reads_amgxs_vectors_with_or_without_their_lengths, 0, 2);
    tcase_add_loop_test(tests, warns_only_if_a_number_may_be_cut, 0, 3);
    tcase_add_test(tests, only_comments_may_be_endless);
    tcase_add_test(tests, reads_a_pipe);
}
