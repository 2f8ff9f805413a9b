/* Plain text, as people, spreadsheets and their programs save it. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "io_tests.h"

#define FROM_ONE "1 1 4\n1 2 -1\n2 1 -1\n2 2 5\n2 3 -2\n3 2 -2\n3 3 6\n"

static const char *const matrices[] = {
    FROM_ONE,
    "3 3 7\n" FROM_ONE,
    "3 7\n" FROM_ONE,
    "3\t3\t6\r3\t2\t-2\r2\t3\t-2\r2\t2\t5\r2\t1\t-1\r1\t2\t-1\r1\t1\t4\r",
    "# a comment\n" FROM_ONE "\n \n3 3 0 % as spconvert has it\n",
    "0,0,4\n0,1,-1\n1,0,-1\n1,1,5\n1,2,-2\n2,1,-2\n2,2,6\n,,\n",
    ",0,1,2\n0,0,0,4\n1,0,1,-1\n2,1,0,-1\n3,1,1,5\n4,1,2,-2\n5,2,1,-2\n6,2,2,6\n",
    "sep=;\nStiffness, final\n\nK;note;J;I\nN/m;;;\n4,0;a b;1;1\n-1;;2;1\n-1;;1;2\n5;;2;2\n"
    "-2;;3;2\n-2;;2;3\n6;\"c;d\";3;3\n",
    "4 -1 0\n-1 5 -2\n0 -2 6\n",
    "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",4,-1,0\n\"2\",-1,5,-2\n\"3\",0,-2,6\n",
    "3\n" FROM_ONE,
    "3 3\n" FROM_ONE,
    "\"i\" \"j\" \"x\"\n1 1 1 4\n2 1 2 -1\n3 2 1 -1\n4 2 2 5\n5 2 3 -2\n6 3 2 -2\n7 3 3 6\n", /* R's
                                                                                               */
    "row,col,value,x,i\n1,1,4,9,9\n1,2,-1,9,9\n2,1,-1,9,9\n2,2,5,9,9\n2,3,-2,9,9\n3,2,-2,9,9\n3,3,"
    "6,9,9\n",
    "1 3 1 3\n" FROM_ONE, /* hypre's, counting from 1 */
};

START_TEST(reads_the_same_matrix)
{
    save_text("a.txt", matrices[_i]);
    expect_sample_matrix("a.txt", "a.txt");
}
END_TEST

static const struct {
    const char *content;
    int count;
    const char *warning;
} vectors[] = {
    {"1\n2\n3\n", 1, "^$"},
    {"1\n2\n3", 1, "cut short"},
    {"1\n2\n3 ", 1, "^$"},
    {"1, 2, 3\n", 1, "^$"},
    {"1.0 2.0\n3.0\n", 1, "^$"},
    {"3\n1\n2\n3\n", 1, "^$"},
    {"3\n1.0 2.0 3.0\n", 1, "^$"},
    {"3\n1.0 2.0\n3.0\n", 1, "^$"},
    {"\t0\n0\t1.0\n1\t2.0\n2\t3.0\n", 1, "^$"},
    {"\tb\n0\t1.0\n1\t2.0\n2\t3.0\n", 1, "^$"},
    {"Unnamed: 0,b\n0,1.0\n1,2.0\n2,3.0\n", 1, "^$"},
    {"\xef\xbb\xbf\xef\xbb\xbf# twice\n1\n2\n3\n", 1, "^$"},
    {"Run v2.1 of 2026-03-01\nday b\n2026-03-01 1.0\n2026-03-02 2.0\n2026-03-03 3.0\n", 1, "^$"},
    {"load 1\tload 2\n1\t4\n2\t5\n3\t6\n", 2, "^$"},
    {"3 1\n1\n2\n3\n", 1, "^$"},
    {"\xef\xbb\xbf"
     "b,remark\r\n\"1\",first\r\n+2.,\r\n 3e0 ,last\r\n",
     1, "^$"},
    {"Load, in kN\n1,00\n2,00\n3,00\n", 1, "^$"},
    {"0.1D+01\n0.2000000+001\n30000000.-007 # Fortran\n", 1, "^$"},
    {"node\tf\n1\t1\n2\t2\n3\t3\n", 1, "^$"},
    {"0 1\n1 2\n2 3\n", 1, "number the rows"},
    {"1 1 1\n2 1 2\n3 1 3\n", 1, "number the rows"},
    {"b1,b2\n1,4\n2,5\n3,6\n", 2, "^$"},
    {",b1,b2\n,1,4\n,2,5\n,3,6\n", 2, "^$"},
    {"1 2 3\n4 5 6\n", 2, "^$"},
    {"1 3\n1 1.0\n2 2.0\n3 3.0\n", 1, "^$"},                      /* hypre's */
    {"0 2\n2 0 1 3\n0 1.0 4.0\n1 2.0 5.0\n2 3.0 6.0\n", 2, "^$"}, /* its several */
};

START_TEST(reads_the_same_vectors)
{
    save_text("b.txt", vectors[_i].content);
    expect_counting_rhs("b.txt", vectors[_i].count);
    cgsolve_file_vectors *b;
    MUST(cgsolve_read_vectors("b.txt", 3, CGSOLVE_RIGHT_HAND_SIDE, &b, &error));
    ck_assert_msg(matches(b->warning, vectors[_i].warning), "%s", b->warning);
    cgsolve_file_vectors_free(b);
}
END_TEST

static const struct refusal bad_vectors[] = {
    {"1.5\n#N/A\n3\n", "line 2: \"#N/A\" is not a number"},
    {"1.5\n2\n#DIV/0!\n", "line 3: \"#DIV/0!\" is not a number"},
    {"n/a\n2\n3\n", "above line 2 is not a number"},
    {"−1\n2\n3\n", "line 1: .* is not a number"},
    {"1.5,4\n2.5,\n3.5,6\n", "line 1 has 2 numbers, and line 2 has 1"},
    {"1.5,n/a\n2.5,5\n3.5,6\n", "line 1: \"n/a\" is not a number"},
    {"1.5 4\n2.5 5\n3.5\n", "line 1 has 2 numbers, and line 3 has 1"},
    {"Run 7 of 9\n1\n2\n3\n", "title, begin it with #"},
    {"1,5\n2,5\n3,5\n", "ambiguous whether the comma is a decimal mark or parts"},
    {"\"1,500\"\n2\n3\n", "ambiguous .* thousands"},
    {"1,5;1\n1.250;2\n3;3\n", "line 1 has a comma, and one in line 2 a point"},
    {"0\n1.5\n2.5\n3.5\n", "pandas"},
    {"index,b\n2,1.5\n0,2.5\n1,3.5\n", "headed as an index"},
    {"1;1.250,50\n2;2.250,50\n3;3.250,50\n", "line 1: \"1.250,50\" is not a number"},
    {"x,b\n0.5,12%\n1.5,13%\n2.5,14%\n", "line 2: \"12%\" is not a number"},
    {"0,np.float64(1.5)\n1,np.float64(2.5)\n2,np.float64(3.5)\n", "float64.* is not a number"},
    {"1 ****\n2 ****\n3 ****\n", "only number counts the rows"},
    {",b\n0,\n1,\n2,\n", "only number counts the rows"},
    {"0,0\n1,0\n2,1000000\n", "ambiguous whether the comma is a decimal mark or parts"},
    {"0,\n1,\n2,\n", "only number counts the rows"},
    {"b\n", "no line of numbers"},
    {"1\n2\n", "2 values, but the matrix has 3 rows"},
    {"0 2\n0 1.0\n1 2.0\n", "ends before row 2"},
    {"0 2\n0 1.0\n2 2.0\n1 2.0\n", "line 3: the row 2 is outside"},
};

START_TEST(names_the_flaw_in_a_vector)
{
    save_text("b.txt", bad_vectors[_i].content);
    expect_no_rhs("b.txt", 3, bad_vectors[_i].pattern);
}
END_TEST

static const struct refusal bad_matrices[] = {
    {"3 3 8\n" FROM_ONE, "line 1 looks like the sizes, with 8 entries, but 7 follow"},
    {"3 3 9\n2 1 -1\n" FROM_ONE, "line 1 looks like the sizes, with 9 entries, but 8 follow"},
    {"0,1,2\n1,1,4\n2,2,5\n3,3,6\n", "pandas' headings"},
    {"i,j,x,y,K\n1,1,2,3,4\n2,2,3,4,5\n", "headed \"value\""},
    {"3 8\n" FROM_ONE, "is not their size"},
    {FROM_ONE "1.5 1 1\n", "triplet 8: .* 1.5 and 1, are not integers"},
    {FROM_ONE "1 -1 1\n", "triplet 8"},
    {"row,col\n1,1\n2,2\n", "headed \"value\""},
    {"0 1 0 1\n0 0 1.0e0 , 0.0e0\n", "complex"},
    {"Vec Object: 1 MPI process\n", "PETSc's text"},
};

START_TEST(names_the_flaw_in_a_matrix)
{
    save_text("a.txt", bad_matrices[_i].content);
    expect_no_matrix("a.txt", bad_matrices[_i].pattern);
}
END_TEST

START_TEST(row_numbers_do_not_make_up_a_short_vector)
{
    save_text("b.txt", "1 1.5\n2 2.5\n3 3.5\n");
    expect_no_rhs("b.txt", 6, "3 values, but the matrix has 6 rows");
}
END_TEST

START_TEST(a_first_value_that_may_be_the_length_is_warned_of)
{
    save_text("b.txt", "3\n1.5\n2.5\n");
    cgsolve_file_vectors *b;
    MUST(cgsolve_read_vectors("b.txt", 3, CGSOLVE_RIGHT_HAND_SIDE, &b, &error));
    ck_assert(b->values[0] == 3 && matches(b->warning, "if it is the length"));
    cgsolve_file_vectors_free(b);
}
END_TEST

START_TEST(four_integers_alone_do_not_make_hypres_ranges)
{
    save_text("a.txt", "4 1 0 0\n1 4.5 1 0\n0 1 4 1\n0 0 1 4\n");
    cgsolve_file_matrix *a;
    MUST(cgsolve_read_matrix("a.txt", &a, &error));
    ck_assert_int_eq(a->matrix->n, 4);
    cgsolve_file_matrix_free(a);
}
END_TEST

/* Fortran's list-directed output is one line, which is far longer than what is looked at first. */
START_TEST(reads_any_doubles_with_all_their_bits)
{
    enum { N = 20000 };
    static double values[N];
    unsigned short seed[3] = {(unsigned short)_i};
    const char *const separators[] = {"\n", " ", ",", ";", "\r\n", "\r"};
    FILE *file = fopen("b.txt", "w");
    ck_assert(file);
    for (int k = 0; k < N; k++) {
        values[k] = ldexp(erand48(seed) - 0.5, (int)(jrand48(seed) % 1000));
        fprintf(file, "%.17g%s", values[k], k + 1 < N ? separators[_i] : "");
    }
    ck_assert(fclose(file) == 0);
    cgsolve_file_vectors *b;
    MUST(cgsolve_read_vectors("b.txt", N, CGSOLVE_RIGHT_HAND_SIDE, &b, &error));
    ck_assert_mem_eq(b->values, values, sizeof values);
    cgsolve_file_vectors_free(b);
}
END_TEST

void add_table_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reads_the_same_matrix, 0, COUNT(matrices));
    tcase_add_loop_test(tests, reads_the_same_vectors, 0, COUNT(vectors));
    tcase_add_loop_test(tests, names_the_flaw_in_a_vector, 0, COUNT(bad_vectors));
    tcase_add_loop_test(tests, names_the_flaw_in_a_matrix, 0, COUNT(bad_matrices));
    tcase_add_test(tests, row_numbers_do_not_make_up_a_short_vector);
    tcase_add_test(tests, a_first_value_that_may_be_the_length_is_warned_of);
    tcase_add_test(tests, four_integers_alone_do_not_make_hypres_ranges);
    tcase_add_loop_test(tests, reads_any_doubles_with_all_their_bits, 0, 6);
}
