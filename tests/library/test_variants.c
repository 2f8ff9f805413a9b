/* No fast path changes a bit: each is forced, and held to one CPU thread on the plainest one. */
#include "kernels/backend.h"
#include "solving.h"

enum {
    ALL = USE_DIAGONALS | USE_TABLE | USE_FUSION | USE_WINDOWS | USE_RESIDENCE | USE_PAIRS |
          USE_GRAPHS
};

static const unsigned variants[] = {
    0,
    USE_FUSION | USE_GRAPHS,
    USE_FUSION | USE_RESIDENCE,
    USE_DIAGONALS | USE_GRAPHS,
    USE_DIAGONALS | USE_WINDOWS | USE_GRAPHS,
    USE_DIAGONALS | USE_FUSION | USE_GRAPHS,
    USE_DIAGONALS | USE_FUSION | USE_RESIDENCE,
    USE_PAIRS | USE_GRAPHS,
    USE_DIAGONALS | USE_FUSION | USE_PAIRS | USE_GRAPHS,
    USE_DIAGONALS | USE_TABLE | USE_FUSION | USE_PAIRS | USE_GRAPHS,
    USE_DIAGONALS | USE_TABLE | USE_GRAPHS,
    USE_DIAGONALS | USE_TABLE | USE_FUSION | USE_GRAPHS,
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

static void try_variants(const struct model *model, struct request request, bool few_rows)
{
    const cgsolve_matrix matrix = as_csr(model);
    request.matrix = &matrix;
    const cgsolve_device_options one_thread = {sizeof one_thread, .threads = 1};
    MUST(cgsolve_device_open("cpu", &one_thread, &request.device, &error));
    request.device->forbidden = ALL;
    const struct outcome plainest = solve(model, request);
    cgsolve_device_close(request.device);
    request.device = NULL;

    for (int k = 0; k < COUNT(variants); k++) {
        test_device->forced = variants[k];
        test_device->forbidden = ALL;
        const struct outcome outcome = solve(model, request);
        test_device->forced = test_device->forbidden = 0;
        assert_same_bits(model, &plainest, &outcome);
        ck_assert_str_eq(outcome.storage, !(variants[k] & USE_DIAGONALS)          ? "sliced rows"
                                          : (variants[k] & USE_TABLE) && few_rows ? "row table"
                                                                                  : "diagonals");
    }
}

START_TEST(on_lattices)
{
    const struct lattice lattice = lattices[_i / 6];
    const struct model model = lattice_model(lattice);
    const struct request request = {CGSOLVE_NONE + _i % 3, _i / 3 % 2, .rtol = 1e-7,
                                    .max_iterations = _i % 3 == 2 ? 4 : 37};
    try_variants(&model, request, lattice.constant);
}
END_TEST

START_TEST(on_wide_bands)
{
    static const int widths[] = {5, 13, 30};
    const struct model model = band_model(2500, widths[_i / 2], 0.9, 1e-3);
    try_variants(&model, (struct request){CGSOLVE_NONE, _i % 2, .max_iterations = 9}, false);
    try_variants(&model, (struct request){CGSOLVE_CHOLESKY, _i % 2}, false);
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_loop_test(tests, on_lattices, 0, 6 * COUNT(lattices));
    tcase_add_loop_test(tests, on_wide_bands, 0, 6);
}
