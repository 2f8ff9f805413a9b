/* Every allocation of the library fails in turn. The linker sends its calls through here. */
#include "io_tests.h"

void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__real_realloc");
void real_free(void *memory) __asm__("__real_free");
void *failing_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *failing_realloc(void *memory, size_t size) __asm__("__wrap_realloc");
void counting_free(void *memory) __asm__("__wrap_free");

static _Thread_local int countdown; /* the allocation that brings it to 0 fails */
static _Thread_local int live;

void *failing_calloc(size_t count, size_t size)
{
    if (--countdown == 0)
        return NULL;
    live++;
    return real_calloc(count, size);
}

void *failing_realloc(void *memory, size_t size)
{
    if (--countdown == 0)
        return NULL;
    live += !memory;
    return real_realloc(memory, size);
}

void counting_free(void *memory)
{
    live -= memory != NULL;
    real_free(memory);
}

static void fail_each_allocation(cgsolve_status (*attempt)(int, cgsolve_error *), int which)
{
    for (int failing = 1;; failing++) {
        cgsolve_error error = {""};
        live = 0;
        countdown = failing;
        const cgsolve_status status = attempt(which, &error);
        const int leaked = live;
        const bool none_failed = countdown > 0;
        countdown = 0;
        ck_assert_int_eq(leaked, 0);
        if (none_failed) {
            ck_assert_msg(status == CGSOLVE_OK && failing > 1, "%s", error.message);
            return;
        }
        expect_failure(status, CGSOLVE_NO_MEMORY, &error, "no memory");
        ck_assert_int_eq(files_in_scratch(), 0);
    }
}

static const char *const systems[][2] = {
    {"ok/csr_nested.h5", "ok/b_multi_nk.h5"},
    {"ok/csc_i64.h5", "ok/b_f32.h5"},
    {"ok/coo_h5write.h5", "ok/b_xarray_packed.nc"},
    {"ok/dense.h5", "ok/b_bsp_iso.h5"},
    {"ok/dia.h5", "ok/b_bsp_cvec.h5"},
    {"ok/band_upper.h5", "ok/b_coordinate.mtx"},
    {"ok/band_fortran.h5", "ok/b_array.mtx.gz"},
    {"ok/bsp_dcsr.h5", "ok/v73_problem.mat"},
    {"ok/octave_struct.h5", "ok/octave_struct.h5"},
    {"ok/julia_symmetric_lower.jld2", "ok/b.h5"},
    {"ok/symmetric.mtx", "ok/b_multi.mtx"},
    {"ok/bsr.npz", "ok/b_multi.npy"},
    {"ok/grid.tar.gz", "ok/grid.tar.gz"},
    {"ok/petsc_i64_f32.dat", "ok/petsc_system.dat"},
    {"ok/hypre_A.00000", "ok/hypre_b.00000"},
    {"ok/triplets.csv", "ok/b_german.csv"},
};

static cgsolve_status read_system(int which, cgsolve_error *error)
{
    cgsolve_file_matrix *a;
    cgsolve_file_vectors *b;
    const cgsolve_status status =
        cgsolve_read_system(INPUT(systems[which][0]), INPUT(systems[which][1]), &a, &b, error);
    cgsolve_file_matrix_free(a);
    cgsolve_file_vectors_free(b);
    return status;
}

START_TEST(reading_survives)
{
    fail_each_allocation(read_system, _i);
}
END_TEST

static cgsolve_status write_result(int interleaved, cgsolve_error *error)
{
    const int64_t shapes[][2] = {{2, 3}, {3, 2}};
    const cgsolve_file_vectors b = {
        .n = 3, .count = 2, .shape = shapes[interleaved], .rank = 2, .interleaved = interleaved};
    cgsolve_solution solution = sample_solution;
    solution.like = &b;
    return cgsolve_write_solution("x.h5", &solution, error);
}

START_TEST(writing_survives)
{
    fail_each_allocation(write_result, _i);
}
END_TEST

void add_no_memory_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reading_survives, 0, COUNT(systems));
    tcase_add_loop_test(tests, writing_survives, 0, 2);
}
