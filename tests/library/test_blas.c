/* The building blocks give the very bits that the header describes, worked out here naively. */
#include "systems.h"

static const int sizes[] = {1, 2, 1023, 1024, 1025, 70001, 1024 * 1024 + 1};

/* Past this many tiles, a GPU folds one more level in its own memory. */
enum { MANY_TILES = 32768 };

static double folded(double *terms, int count)
{
    do {
        const int tiles = (count + 1023) / 1024;
        for (int tile = 0; tile < tiles; tile++) {
            double w[1024] = {0};
            for (int i = 0; i < 1024 && tile * 1024 + i < count; i++)
                w[i] = terms[tile * 1024 + i];
            for (int half = 512; half > 0; half /= 2)
                for (int i = 0; i < half; i++)
                    w[i] += w[i + half];
            terms[tile] = w[0];
        }
        count = tiles;
    } while (count > 1);
    return terms[0];
}

/* Rounds the values to the precision, and returns them in device memory. */
static void *in_precision(double *values, int n, cgsolve_precision precision)
{
    if (precision == CGSOLVE_DOUBLE)
        return device_copy(values, n * sizeof *values);
    float *in_f32 = scratch(n, sizeof *in_f32);
    for (int i = 0; i < n; i++)
        values[i] = in_f32[i] = (float)values[i];
    return device_copy(in_f32, n * sizeof *in_f32);
}

static void assert_holds(const void *vector, const double *expected, int n,
                         cgsolve_precision precision)
{
    const bool single = precision == CGSOLVE_SINGLE;
    const void *got = host_copy(vector, n * (single ? sizeof(float) : sizeof(double)));
    int wrong = 0;
    for (int i = 0; i < n; i++)
        wrong += expected[i] != (single ? ((const float *)got)[i] : ((const double *)got)[i]);
    ck_assert_int_eq(wrong, 0);
}

static double fma_in(cgsolve_precision precision, double a, double b, double c)
{
    return precision == CGSOLVE_SINGLE ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
}

START_TEST(sums_fold_tiles_by_halves)
{
    const int n = sizes[_i / 2];
    const cgsolve_precision precision = _i % 2;
    double *x = random_vector(n), *y = random_vector(n), dot = NAN;
    const void *device_x = in_precision(x, n, precision), *device_y = in_precision(y, n, precision);
    double *sum = device_copy(&dot, sizeof dot);
    MUST(cgsolve_dot(test_device, precision, n, device_x, device_y, &dot, &error));
    MUST(cgsolve_sum(test_device, precision, n, device_x, sum, &error));

    for (int i = 0; i < n; i++)
        y[i] *= x[i];
    ck_assert_double_eq(dot, folded(y, n));
    ck_assert_double_eq(*(double *)host_copy(sum, sizeof *sum), folded(x, n));
}
END_TEST

START_TEST(so_do_sums_of_very_many_tiles)
{
    const int n = (MANY_TILES + 1025) * 1024 + 1;
    double *x = random_vector(n), sum = NAN;
    MUST(cgsolve_sum(test_device, CGSOLVE_DOUBLE, n, device_copy(x, n * sizeof *x), &sum, &error));
    ck_assert_double_eq(sum, folded(x, n));
}
END_TEST

START_TEST(axpy_is_one_fma)
{
    const int n = sizes[_i / 2];
    const cgsolve_precision precision = _i % 2;
    double *x = random_vector(n), *y = random_vector(n);
    /* Through double, a float fma would round this sum twice, and down. */
    const double alpha = 0x1.001p0;
    x[0] = 0x1.001p0;
    y[0] = 0x1p-60;
    void *device_x = in_precision(x, n, precision), *device_y = in_precision(y, n, precision);
    MUST(cgsolve_axpy(test_device, precision, n, alpha, device_x, device_y, &error));
    for (int i = 0; i < n; i++)
        y[i] = fma_in(precision, alpha, x[i], y[i]);
    assert_holds(device_y, y, n, precision);
}
END_TEST

static struct model model_number(int number)
{
    static const struct lattice lattices[] = {{{1, 1, 1}},
                                              {{1025, 1, 1}},
                                              {{33, 131, 1}},
                                              {{70, 71, 1}, .box = true},
                                              {{17, 18, 19}},
                                              {{17, 18, 19}, .box = true},
                                              {{17, 18, 19}, .periodic = {true, true, true}}};
    if (number < COUNT(lattices))
        return lattice_model(lattices[number]);
    return number == COUNT(lattices) ? band_model(3001, 21, 1, -30) : scattered_model(2000, 4);
}

START_TEST(spmv_is_a_chain_of_fma_in_column_order)
{
    const cgsolve_precision precision = _i % 2;
    const struct model model = model_number(_i / 2);
    const cgsolve_matrix a = as_csr(&model);
    double *x = random_vector(model.n), *y = random_vector(model.n);
    void *device_x = in_precision(x, model.n, precision);
    void *device_y = in_precision(y, model.n, precision);
    cgsolve_operator *stored = NULL;
    MUST(cgsolve_operator_create(test_device, &a, precision, &stored, &error));
    MUST(cgsolve_spmv(stored, device_x, device_y, &error));
    ck_assert_int_eq(cgsolve_spmv(stored, device_x, device_x, NULL), CGSOLVE_INVALID_ARGUMENT);
    cgsolve_operator_destroy(stored);

    const int32_t *pointers = a.pointers, *columns = a.columns;
    for (int i = 0; i < model.n; i++) {
        y[i] = 0;
        for (int k = pointers[i]; k < pointers[i + 1]; k++)
            y[i] = fma_in(precision, ((const double *)a.values)[k], x[columns[k]], y[i]);
    }
    assert_holds(device_y, y, model.n, precision);
}
END_TEST

START_TEST(no_values_sum_to_zero_and_too_many_are_refused)
{
    double sum = NAN;
    MUST(cgsolve_sum(test_device, CGSOLVE_DOUBLE, 0, NULL, &sum, &error));
    ck_assert_double_eq(sum, 0);
    ck_assert_int_eq(cgsolve_sum(test_device, CGSOLVE_DOUBLE, CGSOLVE_MAX_ROWS + 1,
                                 device_copy(&sum, sizeof sum), &sum, NULL),
                     CGSOLVE_INVALID_ARGUMENT);
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_loop_test(tests, sums_fold_tiles_by_halves, 0, 2 * COUNT(sizes));
    tcase_add_test(tests, so_do_sums_of_very_many_tiles);
    tcase_add_loop_test(tests, axpy_is_one_fma, 0, 2 * COUNT(sizes));
    tcase_add_loop_test(tests, spmv_is_a_chain_of_fma_in_column_order, 0, 2 * 9);
    tcase_add_test(tests, no_values_sum_to_zero_and_too_many_are_refused);
}
