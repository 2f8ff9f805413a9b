/* Which object of a file is taken. */
#include <stdio.h>
#include <string.h>

#include "io_tests.h"

#define OTHER_MATRIX(name) name "(3,3) = 1 0 0 0 1 0 0 0 1;"

static const struct {
    const char *content, *source, *chosen;
} choices[] = {
    {SAMPLE_CSR("A/") OTHER_MATRIX("M"), "a.h5", "a.h5:/A"},
    {SAMPLE_CSR("K/") OTHER_MATRIX("A"), "a.h5:/K", "a.h5:/K"},
    {SAMPLE_CSR("K/") OTHER_MATRIX("A"), "a.h5:K/", "a.h5:/K"},
    {SAMPLE_CSR("run/K/") OTHER_MATRIX("A"), "a.h5:/run", "a.h5:/run/K"},
    {SAMPLE_CSR("K/") OTHER_MATRIX("M") "z/A > /K", "a.h5", "a.h5:/z/A"},
    {SAMPLE_CSR("K/") "K/up > /; loop > /loop; gone > absent.h5:/A", "a.h5", "a.h5:/K"},
    {SAMPLE_CSR("K/") "grid(2,2) = 1 2 3 4; A = 0.5; i = 3; j = 3; v = 1", "a.h5", "a.h5:/K"},
    {SAMPLE_CSR("K/") "M/data = 1; M/indices = 0", "a.h5", "a.h5:/K"},
    {"K > other.h5:/A; L > other.h5:/A", "a.h5", "a.h5:/K"},
    {SAMPLE_CSR("K/") "self > a.h5:/; A > absent.h5:/A", "a.h5", "a.h5:/K"},
    {SAMPLE_CSR("K/") SAMPLE_CSR("mask/") "mask@MATLAB_class = 'logical'; A = 'text'", "a.h5",
     "a.h5:/K"},
};

START_TEST(chooses_the_matrix)
{
    sketch("other.h5", SAMPLE_CSR("A/"));
    sketch("a.h5", choices[_i].content);
    expect_sample_matrix(choices[_i].source, choices[_i].chosen);
    sketch("a.h5", ""); /* HDF5 would refuse if either were still open */
    sketch("other.h5", "");
}
END_TEST

START_TEST(does_not_guess)
{
    sketch("a.h5", SAMPLE_CSR("K/") OTHER_MATRIX("M"));
    expect_no_matrix("a.h5", "several candidates .* /K .* /M .* as in a.h5:/K");
    expect_no_matrix("a.h5:/no/such", "a.h5:/no/such: .* no such object");
    expect_no_matrix(".", "folder");
    sketch("a.h5", OTHER_MATRIX("K") "M(2,2) = 1 0 0 1");
    expect_no_matrix("a.h5", "several candidates");
    sketch("a.h5", SAMPLE_CSR("K/") "A/data = 1; A/indices = 0");
    expect_no_matrix("a.h5", "/A: the dataset indptr is missing");
}
END_TEST

START_TEST(a_file_with_a_colon_wins)
{
    sketch("a", OTHER_MATRIX("K"));
    sketch("a:K", SAMPLE_CSR("A/"));
    expect_sample_matrix("a:K", "a:K:/A");
    expect_sample_matrix("a:K:/A", "a:K:/A");
}
END_TEST

static void expect_vector(cgsolve_role role, const char *name)
{
    cgsolve_file_vectors *vectors;
    MUST(cgsolve_read_vectors("v.h5", 3, role, &vectors, &error));
    ck_assert_str_eq(vectors->name, name);
    cgsolve_file_vectors_free(vectors);
}

START_TEST(each_role_has_its_names)
{
    sketch("v.h5", "b = 1 1 1; x = 1 1 1; x0 = 1 1 1; x_ref = 1 1 1");
    expect_vector(CGSOLVE_RIGHT_HAND_SIDE, "v.h5:/b");
    expect_vector(CGSOLVE_GUESS, "v.h5:/x0");
    expect_vector(CGSOLVE_REFERENCE, "v.h5:/x_ref");
    sketch("v.h5", "b = 1 1 1; x = 1 1 1");
    expect_vector(CGSOLVE_GUESS, "v.h5:/x");
    expect_vector(CGSOLVE_REFERENCE, "v.h5:/x");
    sketch("v.h5", "u = 1 1 1; x = 0 1 2; x@CLASS = 'DIMENSION_SCALE'");
    expect_vector(CGSOLVE_GUESS, "v.h5:/u");
}
END_TEST

START_TEST(a_far_shorter_array_is_not_meant)
{
    sketch("b.h5", "b = 0 0 9.8; f = 1 2 3 4 5 6 7 8");
    cgsolve_file_vectors *b;
    MUST(cgsolve_read_vectors("b.h5", 8, CGSOLVE_RIGHT_HAND_SIDE, &b, &error));
    ck_assert_str_eq(b->name, "b.h5:/f");
    cgsolve_file_vectors_free(b);
}
END_TEST

START_TEST(finds_the_b_beside_the_matrix)
{
    sketch("a.h5", SAMPLE_CSR("run1/A/") SAMPLE_CSR("run2/A/") "run1/b = 1 1 1; run2/b = 2 2 2");
    cgsolve_file_matrix *a;
    cgsolve_file_vectors *b;
    MUST(cgsolve_read_system("a.h5:/run2", NULL, &a, &b, &error));
    ck_assert_str_eq(b->name, "a.h5:/run2/b");
    cgsolve_file_matrix_free(a);
    cgsolve_file_vectors_free(b);
}
END_TEST

START_TEST(the_matrix_is_not_its_own_rhs)
{
    const char *const files[] = {"ok/dense.h5", "ok/dia.h5", "ok/band_upper.h5", "ok/general.mtx"};
    for (int k = 0; k < COUNT(files); k++) {
        cgsolve_file_matrix *a;
        cgsolve_file_vectors *b;
        MUST_FAIL(cgsolve_read_system(INPUT(files[k]), NULL, &a, &b, &error), CGSOLVE_INVALID_FILE,
                  "no right-hand side");
        ck_assert(!a && !b);
        MUST_FAIL(cgsolve_read_system(INPUT(files[k]), in_checkout("data/inputs/./", files[k]).text,
                                      &a, &b, &error),
                  CGSOLVE_INVALID_FILE, "no right-hand side");
    }
}
END_TEST

START_TEST(a_square_grid_can_be_swapped_too)
{
    sketch("a.h5", "data(1,4) = 1 1 1 1; offsets = 0");
    sketch("b.h5", "f(2,2) = 1 2 3 4");
    cgsolve_file_matrix *a;
    cgsolve_file_vectors *b;
    MUST_FAIL(cgsolve_read_system("b.h5", "a.h5", &a, &b, &error), CGSOLVE_INVALID_FILE, "swapped");
    save_text("b.txt", "1.5 2\n3 4\n");
    MUST_FAIL(cgsolve_read_system("b.txt", "a.h5", &a, &b, &error), CGSOLVE_INVALID_FILE,
              "swapped");
}
END_TEST

static void sketch_at_depth(int depth)
{
    char items[512] = "";
    for (int k = 0; k < depth; k++)
        memcpy(items + 2 * k, "g/", sizeof "g/");
    snprintf(items + 2 * depth, sizeof items - 2 * (size_t)depth, "b = 1 2 3");
    sketch("b.h5", items);
}

START_TEST(depth_is_limited)
{
    sketch_at_depth(100);
    expect_counting_rhs("b.h5", 1);
    sketch_at_depth(101);
    expect_no_rhs("b.h5", 3, "depth of 100 groups; name the object");
    expect_counting_rhs("b.h5:/g", 1);
}
END_TEST

/* b, and beside it that many links back to the root. */
static void sketch_with_links(int count)
{
    sketch("b.h5", "b = 1 2 3");
    const hid_t file = H5Fopen("b.h5", H5F_ACC_RDWR, H5P_DEFAULT);
    for (int k = 0; k < count; k++) {
        char name[16];
        snprintf(name, sizeof name, "%d", k);
        H5Lcreate_hard(file, "/", file, name, H5P_DEFAULT, H5P_DEFAULT);
    }
    ck_assert(H5Fclose(file) >= 0);
}

START_TEST(objects_are_limited)
{
    sketch_with_links(199999);
    expect_counting_rhs("b.h5", 1);
    sketch_with_links(200000);
    expect_no_rhs("b.h5", 3, "limited to 200000 objects");
    expect_counting_rhs("b.h5:/b", 1);
}
END_TEST

static herr_t count_call(hid_t stack, void *calls)
{
    (void)stack;
    return ++*(int *)calls;
}

START_TEST(the_callers_error_handler_is_left_alone)
{
    H5E_auto2_t original;
    void *context;
    int calls = 0;
    H5Eget_auto2(H5E_DEFAULT, &original, &context);
    H5Eset_auto2(H5E_DEFAULT, count_call, &calls);
    expect_no_matrix(INPUT("refuse/cut.h5"), "truncated");
    ck_assert_int_eq(calls, 0);
    H5Fopen("absent.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    H5Eset_auto2(H5E_DEFAULT, original, context);
    ck_assert_int_eq(calls, 1);
}
END_TEST

void add_choosing_tests(TCase *tests)
{
    tcase_add_loop_test(tests, chooses_the_matrix, 0, COUNT(choices));
    tcase_add_test(tests, does_not_guess);
    tcase_add_test(tests, a_file_with_a_colon_wins);
    tcase_add_test(tests, each_role_has_its_names);
    tcase_add_test(tests, a_far_shorter_array_is_not_meant);
    tcase_add_test(tests, finds_the_b_beside_the_matrix);
    tcase_add_test(tests, the_matrix_is_not_its_own_rhs);
    tcase_add_test(tests, a_square_grid_can_be_swapped_too);
    tcase_add_test(tests, depth_is_limited);
    tcase_add_test(tests, objects_are_limited);
    tcase_add_test(tests, the_callers_error_handler_is_left_alone);
}
