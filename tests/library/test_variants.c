/* No fast path changes a bit: each is forced, and held to plain CG on one CPU thread. */
#include "kernels/cpu/clones.h"
#include "kernels/runtime/backend.h"
#include "solving.h"

enum {
    ALL = (1 << VARIANTS) - 1,
    ON_GPU_ONLY = USE_GRAPHS | USE_TILES | USE_BAND_SPMV | USE_COARSE_LEVELS | USE_PERSISTENT,
    THREE_PASSES = USE_FMA | USE_FUSION,
    TWO_PASSES = THREE_PASSES | USE_TWO_PASSES
};

static const unsigned variants[] = {
    USE_FMA,
    USE_FMA | USE_AVX512 | USE_DIAGONALS,
    TWO_PASSES | USE_AVX512 | USE_DIAGONALS | USE_TABLE | USE_PAIRS,
    USE_FMA | USE_DIAGONALS | USE_TABLE | USE_TILES | USE_GRAPHS,
    USE_DIAGONALS | USE_TABLE | USE_FUSION | USE_TWO_PASSES | USE_PAIRS,
    THREE_PASSES | USE_COARSE_LEVELS,
    THREE_PASSES | USE_PAIRS | USE_TILES | USE_GRAPHS,
    THREE_PASSES | USE_DIAGONALS | USE_TILES | USE_GRAPHS,
    THREE_PASSES | USE_DIAGONALS | USE_BAND_SPMV | USE_COARSE_LEVELS | USE_GRAPHS,
    THREE_PASSES | USE_DIAGONALS | USE_TABLE | USE_GRAPHS,
    TWO_PASSES | USE_GRAPHS,
    TWO_PASSES | USE_PERSISTENT,
    TWO_PASSES | USE_DIAGONALS | USE_GRAPHS,
    TWO_PASSES | USE_DIAGONALS | USE_PERSISTENT,
    TWO_PASSES | USE_DIAGONALS | USE_PAIRS | USE_GRAPHS,
    TWO_PASSES | USE_DIAGONALS | USE_TABLE | USE_GRAPHS,
    TWO_PASSES | USE_DIAGONALS | USE_TABLE | USE_PAIRS | USE_GRAPHS,
};

static const struct lattice lattices[] = {
    {{4099, 1, 1}},
    {{67, 69, 1}, .constant = true},
    {{67, 69, 1}, .box = true, .constant = true},
    {{17, 15, 19}, .constant = true},
    {{17, 15, 19}, .box = true, .constant = true},
    {{17, 15, 19}},
    {{12, 15, 19}, .periodic = {true, false, true}},
};

/* Which variants can serve this preconditioner on the test device, in a system that fits them. */
static unsigned open_to(cgsolve_preconditioner preconditioner)
{
    unsigned closed = test_device->gpu < 0 ? ON_GPU_ONLY : USE_FMA;
    closed |= CPU_HAS_AVX2 ? 0 : USE_FMA;
    closed |= test_device->gpu < 0 && CPU_HAS_AVX512 ? 0 : USE_AVX512;
    closed |= preconditioner == CGSOLVE_MULTIGRID ? USE_PAIRS : USE_COARSE_LEVELS;
    closed |=
        preconditioner == CGSOLVE_NONE || preconditioner == CGSOLVE_JACOBI ? 0 : USE_PERSISTENT;
    return ALL & ~closed;
}

/* `unfit` has the variants that this matrix gives no chance to. */
static void try_variants(const struct model *model, struct request request, unsigned unfit)
{
    const cgsolve_matrix matrix = as_csr(model);
    request.matrix = &matrix;
    const struct outcome plain = solve_plainly(model, request);
    unsigned used = 0;

    for (int k = 0; k < COUNT(variants); k++) {
        const struct outcome outcome = solve_using(variants[k], model, request, &used);
        assert_same_bits(model, &plain, &outcome);
        const unsigned expected = variants[k] & open_to(request.preconditioner) & ~unfit;
        ck_assert_msg(used == expected, "set %d: %#x ran, not %#x", k, used, expected);
        ck_assert_str_eq(outcome.storage, !(used & USE_DIAGONALS) ? "sliced rows"
                                          : (used & USE_TABLE)    ? "row table"
                                                                  : "diagonals");
    }
}

START_TEST(on_lattices)
{
    const struct lattice lattice = lattices[_i / 6];
    const struct model model = lattice_model(lattice);
    const struct request request = {CGSOLVE_NONE + _i % 3, _i / 3 % 2, .rtol = 1e-7,
                                    .max_iterations = _i % 3 == 2 ? 4 : 37};
    try_variants(&model, request, USE_BAND_SPMV | (lattice.constant ? 0 : USE_TABLE));
}
END_TEST

START_TEST(on_wide_bands)
{
    static const int widths[] = {5, 13, 30};
    const struct model model = band_model(2500, widths[_i / 2], 0.9, 1e-3);
    try_variants(&model, (struct request){CGSOLVE_NONE, _i % 2, .max_iterations = 9}, USE_TABLE);
    try_variants(&model, (struct request){CGSOLVE_CHOLESKY, _i % 2}, USE_TABLE);
}
END_TEST

/* Fused passes leave x behind in several ways, and each way of ending must catch up with them. */
START_TEST(to_every_kind_of_end)
{
    seed_random(_i);
    struct model model = lattice_model((struct lattice){{13, 11, 9}, .closed = _i % 3 == 0});
    if (_i % 3 == 0)
        model.b[0] += 5; /* inconsistent */
    if (_i % 3 == 1)
        shift(&model, -1); /* indefinite */
    const struct request request = {CGSOLVE_NONE + _i / 3 % 3, _i / 9, .rtol = 1e-18};
    try_variants(&model, request, USE_BAND_SPMV | USE_TABLE);
}
END_TEST

START_TEST(on_sliced_rows_with_tails)
{
    const struct model model = scattered_model(2111 + _i, 4);
    const struct request request = {CGSOLVE_JACOBI, .max_iterations = 9};
    unsigned used = 0;
    const struct outcome plain = solve_using(0, &model, request, &used);
    const struct outcome sliced =
        solve_using(THREE_PASSES | USE_SLICED_SPMV, &model, request, &used);
    assert_same_bits(&model, &plain, &sliced);
    ck_assert_int_eq((used & USE_SLICED_SPMV) != 0, test_device->gpu < 0 && CPU_HAS_AVX2);
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_loop_test(tests, on_lattices, 0, 6 * COUNT(lattices));
    tcase_add_loop_test(tests, on_wide_bands, 0, 6);
    tcase_add_loop_test(tests, to_every_kind_of_end, 0, 18);
    tcase_add_loop_test(tests, on_sliced_rows_with_tails, 0, 3);
}
