#include "kernels/runtime/backend.h"
#include "solving.h"

START_TEST(every_width_is_factored_exactly)
{
    seed_random(_i);
    const struct model model = band_model(1 + below(12 * _i + 12), _i, _i % 2 ? 1 : 0.1, 1e-3);
    const struct outcome outcome = solve(&model, (struct request){CGSOLVE_CHOLESKY});
    assert_converges(&outcome, 1);
}
END_TEST

START_TEST(auto_takes_it_for_narrow_bands_and_wider_ones_with_no_grid)
{
    static const int widths[] = {0, 1, 32, 64, 65};
    const struct model model = band_model(701, widths[_i], 1, 1e-3);
    const struct outcome outcome = solve(&model, (struct request){0});
    ck_assert_int_eq(outcome.result.preconditioner,
                     widths[_i] <= 64 ? CGSOLVE_CHOLESKY : CGSOLVE_AMG);
}
END_TEST

/* A ring, a shuffled band, a shuffled ring, and a shuffled band in many parts. */
START_TEST(a_band_in_disguise_is_reordered)
{
    seed_random(_i);
    const int n = 3000 + _i, width = 1 + below(7), kind = _i % 4;
    struct model model = empty_model(n, (int64_t)n * width);
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j <= i + width; j++)
            if (kind % 2 == 0 || (j < n && (kind == 1 || i / 500 == j / 500)))
                couple(&model, i, j % n, 1 + uniform());
    shift(&model, 1e-4);
    if (kind > 0)
        model = shuffled(&model);
    const struct outcome outcome = solve(&model, (struct request){.precision = _i / 4 % 2});
    assert_converges(&outcome, _i / 4 % 2 ? 12 : 2);
    ck_assert_int_eq(outcome.result.preconditioner, CGSOLVE_CHOLESKY);
    ck_assert_msg(strstr(outcome.detail, "after reordering"), "%s", outcome.detail);
}
END_TEST

/* The rewrites of a band's solve that the test device has run since it was last asked. */
static unsigned rewrites_used(void)
{
    unsigned used = 0;
    for (int v = 0; v < VARIANTS; v++) {
        used |= (unsigned)(test_device->uses[v] > 0) << v;
        test_device->uses[v] = 0;
    }
    return used & (USE_LAST_LEVELS | USE_SOLVE_AND_DOT);
}

/* Each back end has its own kernels for the chunks, so the test device is held to the CPU's plain
 * loops, both with and without the `rewrites` that a GPU should find. */
static void assert_same_bits_as_plain_loops(const struct model *model, cgsolve_precision precision,
                                            unsigned rewrites)
{
    const cgsolve_matrix matrix = as_csr(model);
    struct request request = {CGSOLVE_CHOLESKY, precision, .matrix = &matrix};
    rewrites_used();
    const struct outcome usual = solve(model, request);
    assert_converges(&usual, precision == CGSOLVE_SINGLE ? 12 : 2);
    ck_assert_uint_eq(rewrites_used(), test_device->gpu < 0 ? 0 : rewrites);

    if (test_device->gpu >= 0) {
        test_device->forbidden = rewrites;
        const struct outcome step_by_step = solve(model, request);
        test_device->forbidden = 0;
        ck_assert_uint_eq(rewrites_used(), 0);
        assert_same_bits(model, &usual, &step_by_step);
    }

    const cgsolve_device_options one_thread = {sizeof one_thread, .threads = 1};
    MUST(cgsolve_device_open("cpu", &one_thread, &request.device, &error));
    request.device->forbidden = model->n < 10000 ? USE_FMA : 0;
    const struct outcome plain = solve(model, request);
    cgsolve_device_close(request.device);
    assert_same_bits(model, &usual, &plain);
}

/* Full, with gaps and shuffled by turns, and ending anywhere in a chunk and in a group. */
START_TEST(every_width_gives_the_same_bits)
{
    seed_random(_i);
    const int width = _i / 3 + 1, kind = _i % 3, n = 1 + below(width < 9 ? 2000 : 40 * width);
    struct model model = band_model(n, width, kind == 1 ? 0.2 : 1, 1e-3);
    if (kind == 2 && width <= 16)
        model = shuffled(&model);
    assert_same_bits_as_plain_loops(&model, below(2), USE_LAST_LEVELS);
}
END_TEST

/* Only many rows are cut into the longest chunks. */
START_TEST(long_chunks_give_the_same_bits)
{
    static const int widths[] = {1, 2, 3, 7, 8, 32};
    const int width = widths[_i], n = width < 3 ? 300007 : 16411 * width;
    const struct model model = band_model(n, width, width < 9 ? 1 : 0.05, 1e-3);
    const unsigned on_whole_tiles = TILE % width ? 0 : USE_SOLVE_AND_DOT;
    assert_same_bits_as_plain_loops(&model, CGSOLVE_DOUBLE, USE_LAST_LEVELS | on_whole_tiles);
}
END_TEST

/* lambda D'D, with D the second differences. */
static struct model free_beam(int n, double lambda)
{
    struct model model = empty_model(n, 2 * (int64_t)n);
    for (int i = 0; i + 2 < n; i++) {
        model.diagonal[i] += lambda;
        model.diagonal[i + 1] += 4 * lambda;
        model.diagonal[i + 2] += lambda;
        model.pairs[model.count++] = (struct pair){i, i + 2, lambda};
    }
    for (int i = 0; i + 1 < n; i++)
        model.pairs[model.count++] =
            (struct pair){i, i + 1, (i == 0 || i == n - 2 ? -2 : -4) * lambda};
    return model;
}

START_TEST(fourth_order_smoothing_takes_three_iterations_at_most)
{
    struct model model = free_beam(1000000, 1e6);
    shift(&model, 1);
    const cgsolve_matrix matrix = describe(&model, (cgsolve_matrix){.format = CGSOLVE_BAND});
    const struct outcome outcome = solve(&model, (struct request){.matrix = &matrix});
    assert_converges(&outcome, 3);
    ck_assert_int_eq(outcome.result.preconditioner, CGSOLVE_CHOLESKY);
}
END_TEST

START_TEST(rounding_is_not_taken_for_a_negative_pivot)
{
    struct model model = free_beam(4097 + 2000 * _i, 1);
    memset(model.b, 0, model.n * sizeof *model.b);
    for (int i = 0; i + 2 < model.n; i++) { /* b = D'v, which is consistent */
        const double v = below(3) - 1;
        model.b[i] += v;
        model.b[i + 1] -= 2 * v;
        model.b[i + 2] += v;
    }
    const struct outcome outcome = solve(&model, (struct request){CGSOLVE_CHOLESKY, .rtol = 1e-5});
    assert_converges(&outcome, 10);
}
END_TEST

START_TEST(an_inconsistent_band_is_not_handed_to_jacobi)
{
    const struct model model = band_model(30000 + _i, 1, 1, 0);
    for (int i = 0; i < model.n; i++)
        model.b[i] = 1 + uniform();
    const struct outcome outcome = solve(&model, (struct request){0});
    ck_assert_int_eq(outcome.result.reason, CGSOLVE_NOT_POSITIVE_DEFINITE);
    ck_assert_msg(strstr(outcome.result.explanation, "singular"), "%s", outcome.result.explanation);
    ck_assert_int_le(outcome.result.iterations, 1000);
}
END_TEST

START_TEST(a_vanishing_pivot_does_not_stop_a_consistent_system)
{
    static const int sizes[] = {2, 1000, 65536, 99999};
    struct model model = band_model(sizes[_i / 2], _i % 2 ? 5 : 1, 1, 0);
    remove_mean(&model);
    const struct outcome outcome = solve(&model, (struct request){CGSOLVE_CHOLESKY});
    assert_converges(&outcome, 4);
}
END_TEST

static void assert_unsuited(const struct model *model, const char *reason)
{
    const cgsolve_matrix matrix = as_csr(model);
    const cgsolve_setup_options options = {sizeof options, CGSOLVE_CHOLESKY};
    cgsolve_solver *solver = NULL;
    cgsolve_error error;
    ck_assert_int_eq(cgsolve_solver_create(test_device, &matrix, &options, &solver, &error),
                     CGSOLVE_UNSUITED_PRECONDITIONER);
    ck_assert_msg(strstr(error.message, reason), "%s", error.message);
}

START_TEST(what_does_not_suit_is_named)
{
    const struct model wide = band_model(200, 65, 1, 1), indefinite = band_model(200, 3, 1, -0.5);
    assert_unsuited(&wide, "the limit is 64");
    assert_unsuited(&indefinite, "not definite");
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_loop_test(tests, every_width_is_factored_exactly, 0, 65);
    tcase_add_loop_test(tests, auto_takes_it_for_narrow_bands_and_wider_ones_with_no_grid, 0, 5);
    tcase_add_loop_test(tests, a_band_in_disguise_is_reordered, 0, 16);
    tcase_add_loop_test(tests, every_width_gives_the_same_bits, 0, 3 * 64);
    tcase_add_loop_test(tests, long_chunks_give_the_same_bits, 0, 6);
    tcase_add_test(tests, fourth_order_smoothing_takes_three_iterations_at_most);
    tcase_add_loop_test(tests, rounding_is_not_taken_for_a_negative_pivot, 0, 4);
    tcase_add_loop_test(tests, an_inconsistent_band_is_not_handed_to_jacobi, 0, 3);
    tcase_add_loop_test(tests, a_vanishing_pivot_does_not_stop_a_consistent_system, 0, 8);
    tcase_add_test(tests, what_does_not_suit_is_named);
}
