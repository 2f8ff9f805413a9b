/* The same numbers give the same bits, whatever the layout, the device or the thread count. */
#include <fenv.h>

#include "solving.h"

static struct model random_model(void)
{
    const int n = 1 + below(400);
    switch (below(3)) {
    case 0:
        return band_model(n, 1 + below(40), uniform(), 0.01);
    case 1:
        return lattice_model(
            (struct lattice){{2 + below(9), 2 + below(9), 1 + below(6)}, .box = below(2)});
    default:
        return scattered_model(n, 1 + below(5));
    }
}

/* So that float values hold the same numbers. */
static void round_to_float(struct model *model)
{
    for (int i = 0; i < model->n; i++)
        model->diagonal[i] = (float)(model->diagonal[i] * 1.001);
    for (int k = 0; k < model->count; k++)
        model->pairs[k].value = (float)model->pairs[k].value;
}

START_TEST(from_every_layout)
{
    seed_random(_i);
    struct model model = random_model();
    round_to_float(&model);
    struct request request = {below(CGSOLVE_JACOBI + 1), below(2)};
    const struct outcome first = solve(&model, request);
    assert_converges(&first, 10000);

    for (int format = CGSOLVE_DIAGONALS; format <= CGSOLVE_COO; format++) {
        cgsolve_matrix matrix = describe(&model, (cgsolve_matrix){.format = format,
                                                                  .triangle = below(3),
                                                                  .value_type = below(2),
                                                                  .index_base = below(2),
                                                                  .pointer_type = below(2),
                                                                  .index_type = below(2)});
        if (below(2))
            matrix = moved_to_device(matrix);
        request.matrix = &matrix;
        const struct outcome outcome = solve(&model, request);
        assert_same_bits(&model, &first, &outcome);
    }
}
END_TEST

START_TEST(from_unsorted_rows_with_repeats)
{
    struct model model = empty_model(3, 2);
    couple(&model, 0, 1, 1);
    couple(&model, 1, 2, 2);
    shift(&model, 1);
    const int32_t pointers[] = {0, 3, 7, 10}, columns[] = {1, 0, 0, 2, 0, 1, 2, 2, 0, 1};
    const double values[] = {-1, 0.5, 1.5, -1.5, -1, 4, -0.5, 3, 0, -2};
    const cgsolve_matrix untidy = moved_to_device((cgsolve_matrix){
        sizeof untidy, CGSOLVE_CSR, .n = 3, .values = values, .entries = 10,
        .pointers = memcpy(scratch(4, 8), pointers, sizeof pointers), .rows = values,
        .columns = memcpy(scratch(10, 8), columns, sizeof columns)});
    const struct outcome tidy = solve(&model, (struct request){0});
    const struct outcome outcome = solve(&model, (struct request){.matrix = &untidy});
    assert_same_bits(&model, &tidy, &outcome);
}
END_TEST

static struct outcome solve_on_cpu(const struct model *model, struct request request, int threads)
{
    const cgsolve_device_options options = {sizeof options, .threads = threads};
    MUST(cgsolve_device_open("cpu", &options, &request.device, &error));
    const struct outcome outcome = solve(model, request);
    cgsolve_device_close(request.device);
    return outcome;
}

/* The sizes reach a GPU's persistent kernel with several tiles a block, and a third level of sums.
 */
START_TEST(on_every_device_and_thread_count)
{
    static const struct lattice lattices[] = {{{71, 64, 61}}, {{1031, 1021, 1}}};
    const struct model model = lattice_model(lattices[_i / 2]);
    const cgsolve_matrix matrix = as_csr(&model);
    const struct request request = {_i % 2 ? CGSOLVE_MULTIGRID : CGSOLVE_JACOBI,
                                    .max_iterations = 3, .matrix = &matrix};
    const struct outcome here = solve(&model, request), there = solve_on_cpu(&model, request, 3);
    assert_same_bits(&model, &here, &there);
}
END_TEST

/* Hundreds of closed parts of all sizes, among lone rows and penalty rows. */
static struct model porous_model(bool rounded)
{
    const struct model whole = lattice_model((struct lattice){{300, 200, 1}, .closed = true});
    struct model model = empty_model(whole.n, whole.count);
    for (const struct pair *p = whole.pairs; p < whole.pairs + whole.count; p++)
        if (uniform() < (p->i % 300 < 150 ? 0.4 : 0.9))
            couple(&model, p->i, p->j, rounded ? (float)-p->value : -p->value);
    for (int i = 0; i < model.n; i++) {
        model.diagonal[i] = model.diagonal[i] == 0 ? -1 : i % 9001 ? model.diagonal[i] : 1e20;
        model.diagonal[i] = rounded ? (float)model.diagonal[i] : model.diagonal[i];
    }
    return model;
}

START_TEST(with_known_values_and_a_null_space)
{
    struct model model = porous_model(_i % 2);
    if (_i / 2 % 2)
        model = shuffled(&model);
    const struct request request = {_i / 4 ? CGSOLVE_AUTO : CGSOLVE_AMG, .max_iterations = 500};
    const struct outcome here = solve(&model, request), there = solve_on_cpu(&model, request, 3);
    ck_assert_double_gt(here.result.imbalance, 1);
    ck_assert_double_eq(here.result.imbalance, there.result.imbalance);
    assert_same_bits(&model, &here, &there);
}
END_TEST

START_TEST(in_any_units)
{
    static const int exponents[][2] = {{0, 900}, {-900, -900}, {900, 0}, {7, -950}};
    struct model model = lattice_model((struct lattice){{37, 9, 1}});
    const struct request request = {_i % 5, _i / 5 % 2};
    const struct outcome plain = solve(&model, request);

    const int *exponent = exponents[_i / 10];
    scale_matrix(&model, -ldexp(1, exponent[0]));
    for (int i = 0; i < model.n; i++)
        model.b[i] = ldexp(model.b[i], exponent[1]);
    const struct outcome other = solve(&model, request);
    ck_assert_int_eq(plain.result.iterations, other.result.iterations);
    for (int i = 0; i < model.n; i++)
        ck_assert_double_eq(other.x[i], -ldexp(plain.x[i], exponent[1] - exponent[0]));
}
END_TEST

START_TEST(whatever_rounding_the_caller_has_set)
{
    const struct model model = lattice_model((struct lattice){{150, 100, 1}});
    const struct outcome plain = solve(&model, (struct request){CGSOLVE_JACOBI});
    cgsolve_solver *solver = solver_for(&model, (struct request){CGSOLVE_JACOBI});
    double *x = scratch(model.n, sizeof *x);

#pragma omp parallel
    fesetround(FE_UPWARD);
    const cgsolve_status status = cgsolve_solve(solver, model.b, x, NULL, NULL, NULL);
    const int afterwards = fegetround();
#pragma omp parallel
    fesetround(FE_TONEAREST);

    cgsolve_solver_destroy(solver);
    ck_assert_int_eq(status, CGSOLVE_OK);
    ck_assert_int_eq(afterwards, FE_UPWARD);
    assert_same_values(x, plain.x, model.n);
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_loop_test(tests, from_every_layout, 0, 60);
    tcase_add_test(tests, from_unsorted_rows_with_repeats);
    tcase_add_loop_test(tests, on_every_device_and_thread_count, 0, 4);
    tcase_add_loop_test(tests, with_known_values_and_a_null_space, 0, 8);
    tcase_add_loop_test(tests, in_any_units, 0, 40);
    tcase_add_test(tests, whatever_rounding_the_caller_has_set);
}
