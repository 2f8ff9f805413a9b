/* Files that are cut short, altered, too large, or whose values lie in others that are. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io_tests.h"

static char bytes[1 << 16];

static size_t load(const char *path)
{
    FILE *file = fopen(path, "r");
    ck_assert(file);
    const size_t length = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return length;
}

static uint64_t digest(uint64_t sum, const void *data, size_t length)
{
    for (size_t k = 0; k < length; k++)
        sum = sum * 1000003 + ((const uint8_t *)data)[k];
    return sum;
}

/* Of A b and b; or 0 if the file is refused or warned of. */
static uint64_t digest_of_system(size_t length)
{
    save_bytes("system", bytes, length);
    cgsolve_file_matrix *a;
    cgsolve_file_vectors *b;
    if (cgsolve_read_system("system", NULL, &a, &b, NULL) != CGSOLVE_OK)
        return 0;
    cgsolve_operator *product = NULL;
    double y[63];
    ck_assert_int_eq(b->n, COUNT(y));
    MUST(cgsolve_operator_create(test_device, a->matrix, CGSOLVE_DOUBLE, &product, &error));
    MUST(cgsolve_spmv(product, b->values, y, &error));
    const uint64_t sum = digest(digest(0, y, sizeof y), b->values, b->count * sizeof y);
    const bool is_warned_of = *a->warning || *b->warning;
    cgsolve_operator_destroy(product);
    cgsolve_file_matrix_free(a);
    cgsolve_file_vectors_free(b);
    return is_warned_of ? 0 : sum;
}

enum { WITH_CHECKSUMS = 4 };
static const char *const systems[] = {"ok/grid.tar.gz", "ok/grid.tar.xz", "ok/v7_problem.mat",
                                      "ok/system.npz",  "ok/v6.mat",      "ok/petsc_system.dat"};

START_TEST(no_cut_gives_another_system)
{
    const size_t length = load(INPUT(systems[_i]));
    const uint64_t whole = digest_of_system(length);
    ck_assert(whole != 0);
    for (size_t kept = 0; kept < length; kept += kept + 64 < length ? 12 : 1) {
        const uint64_t cut = digest_of_system(kept);
        ck_assert_msg(cut == 0 || cut == whole, "at %zu", kept);
    }
}
END_TEST

START_TEST(no_flipped_bit_gives_another_system)
{
    const size_t length = load(INPUT(systems[_i]));
    const uint64_t whole = digest_of_system(length);
    for (size_t k = 0; k < length; k += 7) {
        bytes[k] ^= (char)(1 << k % 8);
        const uint64_t altered = digest_of_system(length);
        bytes[k] ^= (char)(1 << k % 8);
        ck_assert_msg(altered == 0 || altered == whole, "at %zu", k);
    }
}
END_TEST

START_TEST(petscs_doubles_cut_in_half_are_not_singles)
{
    const char vec[] = "\0\x12\x7b\x4e\0\0\0\3\x3f\xe9\x89\xd4\xf9\x5a\x94\x28\x3f\xe5\x5e\x42";
    save_bytes("b", vec, sizeof vec - 1);
    expect_no_rhs("b", 3, "truncated");
}
END_TEST

START_TEST(what_unpacks_past_any_memory_is_refused_unread)
{
    const char npy[] = "\x93NUMPY\1\0\x50\0{'descr': '<f8', 'fortran_order': False, "
                       "'shape': (1000000000, 1000000)}";
    static char file[1 << 17];
    memcpy(file, npy, sizeof npy);
    save_bytes("a.npy", file, sizeof file);
    cgsolve_file_matrix *a;
    MUST_FAIL(cgsolve_read_matrix("a.npy", &a, &error), CGSOLVE_NO_MEMORY, "too large");
    save_bytes("a.npy", file, 200);
    expect_no_matrix("a.npy", "truncated");
    MUST_FAIL(cgsolve_read_matrix(INPUT("refuse/petabyte.tar.gz"), &a, &error), CGSOLVE_NO_MEMORY,
              "unpacks to more than");
}
END_TEST

START_TEST(an_archive_lists_its_members_and_gives_the_one_named)
{
    expect_no_matrix(INPUT("ok/grid.tar.gz:/K"), "only /grid/grid_x.mtx, /grid/grid_M.mtx");
    expect_no_matrix(INPUT("ok/grid.tar.gz:/grid/grid_graph.mtx"), "graph.mtx: .*pattern");
    cgsolve_file_vectors *x;
    MUST(cgsolve_read_vectors(INPUT("ok/grid.tar.gz"), 63, CGSOLVE_GUESS, &x, &error));
    ck_assert(matches(x->name, ":/grid/grid_x.mtx$"));
    cgsolve_file_vectors_free(x);
}
END_TEST

/* Makes `file`, with a dataset b of three values. Closes the property list. */
static void save_with(const char *file, hid_t creation)
{
    const hid_t id = H5Fcreate(file, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t space = H5Screate_simple(1, (hsize_t[]){3}, NULL);
    H5Dclose(H5Dcreate2(id, "b", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, creation, H5P_DEFAULT));
    H5Pclose(creation);
    H5Sclose(space);
    H5Fclose(id);
}

static void save_virtual(const char *file, const char *source)
{
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    const hid_t space = H5Screate_simple(1, (hsize_t[]){3}, NULL);
    H5Pset_virtual(creation, space, source, "b", space);
    H5Sclose(space);
    save_with(file, creation);
}

START_TEST(follows_values_through_other_files)
{
    ck_assert(mkdir("run", 0700) == 0);
    save_virtual("run/b.h5", "middle.h5");
    expect_no_rhs("run/b.h5", 3, "middle.h5:b, which is missing");
    save_virtual("run/middle.h5", "last.h5");
    expect_no_rhs("run/b.h5", 3, "last.h5:b, which is missing");
    sketch("run/last.h5", "c = 1 2 3");
    expect_no_rhs("run/b.h5", 3, "last.h5:b, which is missing");
    sketch("run/last.h5", "b = 1 2");
    expect_no_rhs("run/b.h5", 3, "last.h5:b, which is too short");
    save_virtual("run/last.h5", "b.h5");
    expect_no_rhs("run/b.h5", 3, "draws on itself");

    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_external(creation, "b.bin", 8, H5F_UNLIMITED);
    save_with("run/last.h5", creation);
    expect_no_rhs("run/b.h5", 3, "b.bin, which is missing");
    save_bytes("b.bin", (double[]){0, 1, 2, 3}, 31);
    expect_no_rhs("run/b.h5", 3, "b.bin, which is truncated");
    save_bytes("b.bin", (double[]){0, 1, 2, 3}, 32);
    expect_counting_rhs("run/b.h5", 1);
}
END_TEST

START_TEST(a_percent_sign_does_not_hide_a_missing_source)
{
    save_virtual("b.h5", "50%%.h5");
    expect_no_rhs("b.h5", 3, "50%.h5:b, which is missing");
    sketch("50%.h5", "b = 1 2 3");
    expect_counting_rhs("b.h5", 1);
}
END_TEST

START_TEST(a_locked_file_is_not_called_missing)
{
    sketch("held.h5", "b = 1 2 3");
    save_virtual("virtual.h5", "held.h5");
    sketch("link.h5", "b > held.h5:/b; other = 4 5 6");
    const int held = open("held.h5", O_RDONLY);
    ck_assert(flock(held, LOCK_EX) == 0);
    expect_no_rhs("virtual.h5", 3, "held.h5:b, which is locked");
    expect_no_rhs("link.h5", 3, "link to a file that is locked");
    close(held);
    expect_counting_rhs("link.h5", 1);
}
END_TEST

void add_damage_tests(TCase *tests)
{
    tcase_add_loop_test(tests, no_cut_gives_another_system, 0, COUNT(systems));
    tcase_add_loop_test(tests, no_flipped_bit_gives_another_system, 0, WITH_CHECKSUMS);
    tcase_add_test(tests, petscs_doubles_cut_in_half_are_not_singles);
    tcase_add_test(tests, what_unpacks_past_any_memory_is_refused_unread);
    tcase_add_test(tests, an_archive_lists_its_members_and_gives_the_one_named);
    tcase_add_test(tests, follows_values_through_other_files);
    tcase_add_test(tests, a_percent_sign_does_not_hide_a_missing_source);
    tcase_add_test(tests, a_locked_file_is_not_called_missing);
}
