/* The one pass stores and learns just what the careful passes do, or leaves the matrix to them. */
#include "solver/matrix/stored.h"
#include "solving.h"

struct stored {
    cgsolve_status status;
    cgsolve_error error;
    bool in_one_pass;
    struct stored_matrix a;
    double *values, *pivots; /* on the host */
};

/* Adding 0 drops the sign of a zero, which counts for nothing. */
static double *values_on_host(const void *values, int64_t count)
{
    double *copy = values ? host_copy(values, count * sizeof *copy) : NULL;
    for (int64_t k = 0; copy && k < count; k++)
        copy[k] += 0.0;
    return copy;
}

static struct stored stored_without(unsigned variants, const cgsolve_matrix *matrix)
{
    struct queue *queue = &test_device->queue;
    _Atomic int64_t *uses = &test_device->uses[__builtin_ctz(USE_ONE_PASS)];
    struct stored s = {0};
    *uses = 0;
    test_device->forbidden = variants;
    queue_enter(queue);
    store_matrix(queue, matrix, FOR_SOLVING, NULL, &s.a);
    if (queue_ok(queue)) {
        s.values = values_on_host(s.a.reference.values, s.a.values);
        s.pivots = values_on_host(s.a.known.values.pivots, s.a.n);
    }
    arena_free(&s.a.memory);
    s.status = queue_leave(queue, &s.error);
    test_device->forbidden = 0;
    s.in_one_pass = *uses > 0;
    return s;
}

#define ASSERT_SAME(member) ck_assert_double_eq((double)one->a.member, (double)other->a.member)

static void assert_same(const struct stored *one, const struct stored *other)
{
    ck_assert_int_eq(one->status, other->status);
    ck_assert_str_eq(one->error.message, other->error.message);
    if (one->status != CGSOLVE_OK)
        return;
    ASSERT_SAME(values);
    ASSERT_SAME(given.nonzeros);
    ASSERT_SAME(given.diagonals);
    ASSERT_SAME(given.half_bandwidth);
    ASSERT_SAME(nonzeros);
    ASSERT_SAME(known_rows);
    ASSERT_SAME(uppers);
    ASSERT_SAME(half_bandwidth);
    ASSERT_SAME(warnings);
    ASSERT_SAME(known.sign);
    ASSERT_SAME(known.exponent);
    ASSERT_SAME(known.least_diagonal);
    ASSERT_SAME(known.largest_entry);
    ASSERT_SAME(known.stiff);
    ASSERT_SAME(known.has_empty_rows);
    ASSERT_SAME(known.m_matrix);
    ASSERT_SAME(known.some_deficit);
    ASSERT_SAME(known.mixed_units);
    ASSERT_SAME(known.some_mixed_units);
    ASSERT_SAME(known.coupling);
    ASSERT_SAME(known.coupling_exponent);
    ASSERT_SAME(known.bottleneck);
    ASSERT_SAME(known.null_space.parts.count);
    assert_same_values(one->values, other->values, (int)one->a.values);
    ck_assert_int_eq(!one->pivots, !other->pivots);
    if (one->pivots)
        assert_same_values(one->pivots, other->pivots, one->a.n);
}

/* Returns whether the one pass took it. */
static bool compare(cgsolve_matrix matrix)
{
    const struct stored careful = stored_without(USE_ONE_PASS, &matrix);
    const unsigned loops[] = {0, USE_AVX512, USE_FMA};
    struct stored quick = careful;
    for (int k = 0; k < (test_device->gpu < 0 ? COUNT(loops) : 1); k++) {
        quick = stored_without(loops[k], &matrix);
        assert_same(&quick, &careful);
    }
    ck_assert(!careful.in_one_pass);
    return quick.in_one_pass;
}

/* Without the diagonals that hold no pair. */
static cgsolve_matrix as_full_diagonals(const struct model *model, cgsolve_matrix form)
{
    form.format = CGSOLVE_DIAGONALS;
    cgsolve_matrix m = describe(model, form);
    bool *used = scratch(model->n, sizeof *used);
    used[0] = true;
    for (const struct pair *p = model->pairs; p < model->pairs + model->count; p++)
        used[p->j - p->i] = true;
    const size_t bytes = m.stride * size_of(scalar_of(m.value_type));
    int64_t *offsets = (int64_t *)m.offsets, kept = 0;
    for (int64_t k = 0; k < m.diagonals; k++)
        if (used[offsets[k] < 0 ? -offsets[k] : offsets[k]]) {
            memmove((char *)m.values + kept * bytes, (const char *)m.values + k * bytes, bytes);
            offsets[kept++] = offsets[k];
        }
    m.diagonals = kept;
    return m;
}

/* Takes the row's couplings away, and leaves it this diagonal entry. */
static void isolate(struct model *model, int i, double diagonal)
{
    for (struct pair *p = model->pairs; p < model->pairs + model->count; p++)
        if (p->i == i || p->j == i) {
            model->diagonal[p->i + p->j - i] += p->value;
            p->value = 0;
        }
    model->diagonal[i] = diagonal;
}

static struct model usual_model(int number)
{
    static const struct lattice lattices[] = {
        {{2, 1, 1}},
        {{4099, 1, 1}},
        {{67, 69, 1}},
        {{67, 31, 1}, .box = true, .closed = true},
        {{13, 9, 29}},
        {{7, 9, 41}, .box = true},
        {{12, 9, 23}, .periodic = {false, true, false}, .closed = true},
        {{7, 6, 5}, .periodic = {true, true, true}},
    };
    static const int widths[] = {8, 9, 32, MOST_TAKEN_UPPERS};
    number %= COUNT(lattices) + COUNT(widths);
    return number < COUNT(lattices) ? lattice_model(lattices[number])
                                    : band_model(1111, widths[number - COUNT(lattices)], 0.9, 0.1);
}

START_TEST(usual_matrices_take_one_pass_from_any_layout)
{
    seed_random(_i);
    struct model model = usual_model(_i);
    const bool plain = _i < 12;
    if (!plain)
        scale_matrix(&model, ldexp(below(2) ? 1 : -1, below(100) - 50));
    for (int k = plain || model.n < 100 ? 0 : below(3) * below(20); k > 0; k--)
        isolate(&model, 1 + below(model.n - 1), below(4) - 1);
    const cgsolve_matrix form = {.format = CGSOLVE_CSR + (plain ? 0 : below(2)),
                                 .triangle = plain ? 0 : below(3),
                                 .value_type = !plain && below(3) == 0,
                                 .index_base = !plain && below(2),
                                 .pointer_type = !plain && below(2)};
    ck_assert(compare(moved_to_device(as_full_diagonals(&model, form))));
    ck_assert(compare(describe(&model, form)));
    if (_i % 12 >= 8)
        ck_assert(
            compare(describe(&model, (cgsolve_matrix){.format = CGSOLVE_BAND, form.triangle})));
}
END_TEST

/* The sample has one row in eight here, so most of these changes come as a surprise. */
START_TEST(a_row_that_the_sample_misses_changes_nothing)
{
    enum {
        HEAVY,
        LIGHT,
        LONE,
        LAST_USUAL = LONE,
        PENALTY,
        OTHER_SIGN,
        ZERO_DIAGONAL,
        INFINITE,
        LONE_NAN,
        INFINITE_PAIR,
        NAN_PAIR,
        UNDERFLOWING_PAIR,
        OTHER_OFFSET
    };
    seed_random(_i);
    struct model model = lattice_model((struct lattice){{9, 8, 101}});
    const int i = below(model.n - 5), change = _i / 3;
    struct pair *pair = &model.pairs[below(model.count)];
    const double factors[] = {
        [HEAVY] = 1e6, [PENALTY] = 1e30, [OTHER_SIGN] = -1, [INFINITE] = INFINITY};
    if (change == LIGHT) {
        model.diagonal[i] /= 64;
    } else if (change == LONE || change == LONE_NAN) {
        isolate(&model, i, change == LONE ? -1e300 : NAN);
    } else if (change == INFINITE_PAIR || change == NAN_PAIR) {
        pair->value = change == NAN_PAIR ? -NAN : INFINITY;
    } else if (change == UNDERFLOWING_PAIR) {
        pair->value = DBL_TRUE_MIN;
    } else if (change == OTHER_OFFSET) {
        couple(&model, i, i + 5, 1);
    } else {
        model.diagonal[i] *= factors[change];
    }
    const bool from_diagonals = compare(as_full_diagonals(&model, (cgsolve_matrix){0}));
    const bool from_rows = compare(as_csr(&model));
    if (change != OTHER_OFFSET) { /* which the sample may see */
        ck_assert_int_eq(from_diagonals, change <= LAST_USUAL);
        ck_assert_int_eq(from_rows, change <= LAST_USUAL);
    }
}
END_TEST

START_TEST(flaws_in_the_arrays_are_left_to_the_careful_passes)
{
    seed_random(_i);
    const struct model model = lattice_model((struct lattice){{9, 8, 101}});
    const int i = 100 + below(model.n - 200);
    const cgsolve_matrix diagonals = as_full_diagonals(&model, (cgsolve_matrix){0});
    double *entry = (double *)diagonals.values + (_i % 2 ? 0 : 6) * diagonals.stride + i;
    const double flawed[] = {*entry * (1 + 0x1p-50), *entry * 2, 0, NAN, -NAN};
    *entry = flawed[_i % COUNT(flawed)];
    ck_assert(!compare(diagonals));

    const cgsolve_matrix rows = as_csr(&model);
    int32_t *pointers = (int32_t *)rows.pointers, *columns = (int32_t *)rows.columns;
    const int32_t wrong[] = {-1, INT32_MAX, columns[pointers[i] + 1]};
    if (_i % 6 < 3)
        columns[pointers[i]] = wrong[_i % 3];
    else if (_i % 6 < 5)
        pointers[i] = wrong[_i % 3];
    else
        ((double *)rows.values)[pointers[i]] *= 1 + 0x1p-50;
    ck_assert(!compare(rows));
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_loop_test(tests, usual_matrices_take_one_pass_from_any_layout, 0, 72);
    tcase_add_loop_test(tests, a_row_that_the_sample_misses_changes_nothing, 0, 36);
    tcase_add_loop_test(tests, flaws_in_the_arrays_are_left_to_the_careful_passes, 0, 30);
}
