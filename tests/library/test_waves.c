/* The CPU's ways through a grid, on ones long enough for a wave in each of several threads. */
#include "kernels/runtime/backend.h"
#include "solving.h"

static const struct lattice grids[] = {
    {{21, 11, 331}},
    {{19, 13, 300}, {true, true, true}, .closed = true},
    {{17, 9, 401}, {true, true, true}, .box = true},
    {{13, 15, 333}, {false, false, true}}, /* too thin to be stored narrow */
    {{1101, 97, 1}},                       /* a line has several pieces, and fills a tile */
    {{1024, 90, 1}, {true}, .box = true},
    {{35, 2003, 1}, {false, true}},
};

/* Solid points make the coefficients rough, and so the cycle a W. */
static struct model with_solids(struct model model)
{
    bool *solid = scratch(model.n, sizeof *solid);
    for (int i = 0; i < model.n; i++)
        solid[i] = below(20) == 0;
    cut_out(&model, solid);
    return model;
}

START_TEST(waves_and_lines_change_no_bit)
{
    static const int threads[] = {1, 2, 3};
    seed_random(_i);
    const struct model whole = lattice_model(grids[_i]);
    const struct model model = _i % 2 == 0 ? with_solids(whole) : whole;
    struct request request = {CGSOLVE_MULTIGRID, .rtol = 1e-3};
    const struct outcome plain = solve_plainly(&model, request);
    assert_converges(&plain, 10);

    for (int k = 0; k < COUNT(threads); k++) {
        const cgsolve_device_options options = {sizeof options, .threads = threads[k]};
        MUST(cgsolve_device_open("cpu", &options, &request.device, &error));
        const unsigned wanted = USE_WAVES | USE_LINES;
        unsigned used = 0;
        const struct outcome outcome =
            solve_using(USE_FMA | (k % 2 ? USE_AVX512 : 0) | wanted, &model, request, &used);
        assert_same_bits(&model, &plain, &outcome);
        ck_assert_uint_eq(used & wanted, used & USE_FMA ? wanted : USE_WAVES);
        cgsolve_device_close(request.device);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, waves_and_lines_change_no_bit, 0, COUNT(grids));
}
