/* Any count of ranks, at any cuts, gives the bits of one process. */
#include <stdlib.h>

#include "amg_models.h"
#include "kernels/runtime/backend.h"
#include "on_ranks.h"

static cgsolve_matrix random_form(int first_format)
{
    return (cgsolve_matrix){.format = first_format + below(CGSOLVE_COO - first_format + 1),
                            .triangle = below(3),
                            .value_type = below(4) == 0,
                            .index_base = below(2),
                            .pointer_type = below(2),
                            .index_type = below(2)};
}

/* A band's storage would be too large. */
static cgsolve_matrix form_for_grid(void)
{
    cgsolve_matrix form = random_form(CGSOLVE_BAND);
    form.format = form.format == CGSOLVE_BAND ? CGSOLVE_DIAGONALS : form.format;
    form.value_type = CGSOLVE_DOUBLE;
    return form;
}

static struct model with_other_values(const struct model *model)
{
    struct model next = empty_model(model->n, model->count);
    for (const struct pair *pair = model->pairs; pair < model->pairs + model->count; pair++)
        next.pairs[next.count++] = (struct pair){pair->i, pair->j, 1.25 * pair->value};
    for (int i = 0; i < model->n; i++)
        next.diagonal[i] = model->diagonal[i] * (1.25 + uniform() / 256);
    next.b = model->b;
    return next;
}

static void vary(struct life *life)
{
    life->guess = below(4) == 0 ? random_vector(life->model->n) : NULL;
    life->observed = below(4) == 0 ? 1 + below(12) : 0;
    life->preconditions = below(2);
    life->on_device = below(2);
    life->precision = below(3) == 0;
}

START_TEST(without_a_hierarchy_from_every_layout)
{
    seed_random(_i);
    const int n = 1 + below(_i % 4 ? 9000 : 30);
    const bool banded = below(2);
    const struct model model =
        banded ? band_model(n, 1 + below(40), uniform(), 0.01) : scattered_model(n, 1 + below(4));
    const struct model next = with_other_values(&model);
    struct life life = {&model, below(3) ? NULL : &next,
                        random_form(banded ? CGSOLVE_DIAGONALS : CGSOLVE_CSR),
                        .preconditioner = banded && below(2) ? CGSOLVE_CHOLESKY : 1 + below(2),
                        .max_iterations = 60};
    vary(&life);
    ck_assert_int_eq(assert_alike(life, random_party()).status, CGSOLVE_OK);
}
END_TEST

/* The ranks' tiles then lie in several blocks, of which some are cut. */
START_TEST(with_sums_of_several_blocks)
{
    const int n = 3 * TILE * TILE + 5000;
    const struct model model = band_model(n, 1, 1, 0.01);
    const struct life life = {&model, .form.format = CGSOLVE_DIAGONALS,
                              .preconditioner = CGSOLVE_JACOBI, .max_iterations = 4};
    const struct party party = {4, {0, 300000, 2 * TILE * TILE, n - 2500, n}};
    ck_assert_int_eq(assert_alike(life, party).result.iterations, 4);
}
END_TEST

static double rough(int i, UNUSED int j)
{
    return i / 700 % 3 ? 1 : 1e4;
}

static double flat(int i, int j)
{
    return j - i == 1 ? 100 : 1;
}

static struct model random_grid(void)
{
    const bool is_flat = below(3) == 0;
    struct lattice lattice = {
        .box = below(4) == 0, .constant = below(3) == 0, .closed = below(4) == 0};
    lattice.side[0] = is_flat ? 5 + below(120) : 5 + below(30);
    lattice.side[1] = is_flat ? 20 + below(400) : 3 + below(16);
    lattice.side[2] = is_flat ? 1 : 3 + below(100);
    for (int axis = 0; axis < 3; axis++)
        lattice.periodic[axis] = lattice.side[axis] > 2 && below(5) == 0;
    const int kind = below(4);
    struct model model =
        kind < 2 ? lattice_model(lattice) : reweighted(lattice, kind == 2 ? rough : flat, 0);
    if (kind == 0 && below(2)) {
        bool *solid = scratch(model.n, sizeof *solid);
        for (int i = 0; i < model.n; i++)
            solid[i] = i / 3000 % 4 == 1 ? i % 1500 < 1400 : below(9) == 0;
        cut_out(&model, solid);
    }
    balance(&model);
    return model;
}

START_TEST(under_structured_multigrid)
{
    seed_random(_i);
    const struct model model = random_grid(), next = with_other_values(&model);
    struct life life = {&model, below(3) ? NULL : &next, form_for_grid(), CGSOLVE_MULTIGRID,
                        .max_iterations = 30};
    vary(&life);
    ck_assert_int_eq(assert_alike(life, random_party()).status, CGSOLVE_OK);
}
END_TEST

/* Planes are whole tiles here, so the matrix is loaded where it lies. */
START_TEST(where_the_cuts_of_rows_and_planes_agree)
{
    seed_random(_i);
    const struct model model =
        lattice_model((struct lattice){{32, 32, 40}, .box = _i % 2, .constant = _i / 2});
    struct party party = random_party();
    party.ranks = 3;
    memcpy(party.cuts, (int[]){0, 8 * TILE, 24 * TILE, model.n}, 4 * sizeof(int));
    const struct life life = {&model, &model, form_for_grid()};
    ck_assert_int_eq(assert_alike(life, party).result.preconditioner, CGSOLVE_MULTIGRID);
}
END_TEST

static struct model (*const amg_models[])(void) = {
    shuffled_cube,      large_square, jumps, islands,     hubs,       no_geometry,
    positive_couplings, mixed_units,  beam,  unseen_beam, free_sheet, on_rollers,
    unseen_on_rollers,  on_penalties, tiny};

START_TEST(under_algebraic_multigrid)
{
    seed_random(_i);
    const struct model model = amg_models[_i % COUNT(amg_models)](),
                       next = with_other_values(&model);
    struct life life = {&model, below(2) ? NULL : &next, random_form(CGSOLVE_CSR),
                        _i / COUNT(amg_models) % 2 ? CGSOLVE_AUTO : CGSOLVE_AMG,
                        .max_iterations = 25};
    life.form.value_type = CGSOLVE_DOUBLE;
    vary(&life);
    ck_assert_int_eq(assert_alike(life, random_party()).status, CGSOLVE_OK);
}
END_TEST

/* Such a diagonal leaves algebraic multigrid nothing to coarsen. */
START_TEST(with_a_diagonal_that_dominates)
{
    seed_random(_i);
    struct model model = _i % 2 ? beam() : lattice_model((struct lattice){{70, 90, 1}});
    for (int i = 0; i < model.n; i++)
        model.diagonal[i] *= 100;
    struct life life = {&model, .preconditioner = _i == 0 ? CGSOLVE_MULTIGRID : CGSOLVE_AMG};
    vary(&life);
    const struct account account = assert_alike(life, random_party());
    ck_assert_int_eq(account.result.reason, CGSOLVE_CONVERGED);
    ck_assert_msg(_i == 0 || strncmp(account.detail, "1 level", 7) == 0, "%s", account.detail);
}
END_TEST

START_TEST(with_a_band_in_disguise)
{
    seed_random(_i);
    const struct model band = band_model(5000, 3, 1, 1e-4), model = shuffled(&band);
    const struct account account = assert_alike((struct life){&model}, random_party());
    ck_assert_int_eq(account.result.preconditioner, CGSOLVE_CHOLESKY);
}
END_TEST

START_TEST(with_known_values)
{
    seed_random(_i);
    struct model model = lattice_model((struct lattice){{17 + below(20), 9, 40}});
    for (int i = 0; i < model.n; i++)
        if (i % 1024 < 2 || i % 1024 > 1021 || below(40) == 0)
            model.diagonal[i] = 1e30, model.b[i] *= 1e30;
    struct life life = {&model, .form = form_for_grid(), below(2) ? CGSOLVE_AUTO : CGSOLVE_JACOBI};
    vary(&life);
    ck_assert_int_eq(assert_alike(life, random_party()).result.reason, CGSOLVE_CONVERGED);
}
END_TEST

/* Chains that interleave, of which some are closed, some tied down, and some weakly linked. */
static struct model chains(bool rounded)
{
    const int n = 6000, count = 1 + below(6);
    struct model model = empty_model(n, 2 * n);
    for (int i = 0; i + count < n; i++)
        if (below(900) > 0)
            couple(&model, i, i + count, below(700) ? 1 + uniform() : 1e-9);
    for (int i = 0; i < n; i++)
        model.diagonal[i] += below(2500) == 0;
    balance(&model);
    for (int i = 0; rounded && i < n; i++)
        model.diagonal[i] = (float)model.diagonal[i];
    return model;
}

START_TEST(with_null_spaces_and_weak_links)
{
    seed_random(_i);
    struct model model = chains(below(3) == 0);
    if (below(2))
        model = shuffled(&model);
    if (below(2))
        model.b = random_vector(model.n);
    const struct life life = {&model, .preconditioner = below(2) ? CGSOLVE_AUTO : CGSOLVE_AMG,
                              .max_iterations = 80, .projects = below(2)};
    assert_alike(life, random_party());
}
END_TEST

START_TEST(with_the_callers_preconditioner)
{
    seed_random(_i);
    const struct model model = lattice_model((struct lattice){{12, 12, 30}});
    const struct life life = {&model, .calls_back = true};
    ck_assert_int_eq(assert_alike(life, random_party()).result.preconditioner, CGSOLVE_CALLBACK);
}
END_TEST

/* The preconditioner cannot be kept then, so the bits are those of a new solver. */
START_TEST(after_an_update_that_reaches_further)
{
    seed_random(_i);
    const struct model first = band_model(7000, 2, 1, 0.1), next = scattered_model(first.n, 3);
    const struct story updated =
        live_on_ranks((struct life){&first, &next, .preconditioner = CGSOLVE_AMG},
                      (struct party){3, {0, 2000, 5000, first.n}});
    const struct story fresh = live_alone((struct life){&next, .preconditioner = CGSOLVE_AMG});
    ck_assert_int_eq(updated.accounts->status, CGSOLVE_OK);
    assert_same_values(fresh.x, updated.x, first.n);
}
END_TEST

START_TEST(one_rank_stops_them_all)
{
    seed_random(_i);
    const struct model model = lattice_model((struct lattice){{20, 20, 30}});
    const struct life life = {&model, .preconditioner = _i ? CGSOLVE_JACOBI : CGSOLVE_AUTO,
                              .last_iteration = 3};
    const struct account account = assert_alike(life, random_party());
    ck_assert_int_eq(account.result.reason, CGSOLVE_INTERRUPTED);
    ck_assert_int_eq(account.result.iterations, 3);
}
END_TEST

START_TEST(a_refusal_has_the_words_of_one_process)
{
    seed_random(_i);
    struct model model = lattice_model((struct lattice){{70, 90, 1}});
    double *guess = random_vector(model.n);
    const int row = below(model.n);
    double *const spoiled[] = {&model.b[row], &guess[row], &model.diagonal[row],
                               &model.pairs[below(model.count)].value};
    if (_i % 6 < COUNT(spoiled))
        *spoiled[_i % 6] = NAN;
    else
        model.diagonal[row] = _i % 6 == COUNT(spoiled) ? -1 : 0;
    const struct life life = {&model, .form = form_for_grid(), .guess = guess};
    ck_assert_int_ne(assert_alike(life, random_party()).status, CGSOLVE_OK);
}
END_TEST

static struct model small_system(int kind)
{
    const struct model cube =
        lattice_model((struct lattice){{16, 9, kind == 0 ? 60 : 20}, .closed = kind == 1});
    struct model model = kind == 0   ? cube
                         : kind == 1 ? shuffled(&cube)
                         : kind == 2 ? truss_model((int[]){40, 5, 4}, true)
                                     : band_model(3000, 2, 1, 0.01);
    balance(&model);
    return model;
}

/* The threads' transport would abort or hang if the ranks parted ways. */
START_TEST(any_allocation_may_fail_on_any_rank)
{
    seed_random(_i);
    const struct model model = small_system(_i);
    const struct life life = {&model, &model, .max_iterations = 2};
    struct party party = {
        3, {0, model.n / 3, 2 * model.n / 3, model.n}, .forbidden = USE_GATHERING};
    const int allocations = live_on_ranks(life, party).accounts[1].allocations;
    const int stride = getenv("CGSOLVE_EVERY_ALLOCATION") ? 1 : 1 + allocations / 40;
    const void *mark = mark_scratch();
    int failures = 0;
    for (party.doomed = 1 + below(stride); party.doomed <= allocations; party.doomed += stride) {
        party.doomed_rank = below(party.ranks);
        const struct account told = live_on_ranks(life, party).accounts[0];
        ck_assert_msg(told.status == CGSOLVE_OK || told.status == CGSOLVE_NO_MEMORY ||
                          told.status == CGSOLVE_NO_MEMORY_FOR_PRECONDITIONER,
                      "allocation %d: %s", party.doomed, told.error.message);
        failures += told.status != CGSOLVE_OK;
        free_scratch_since(mark);
    }
    ck_assert_int_gt(failures, 0);
}
END_TEST

/* For a longer search than CI can afford. */
static int rounds(int usual)
{
    const char *factor = getenv("CGSOLVE_ROUNDS");
    return usual * (factor ? (int)strtol(factor, NULL, 10) : 1);
}

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_loop_test(tests, without_a_hierarchy_from_every_layout, 0, rounds(30));
    tcase_add_test(tests, with_sums_of_several_blocks);
    tcase_add_loop_test(tests, under_structured_multigrid, 0, rounds(30));
    tcase_add_loop_test(tests, where_the_cuts_of_rows_and_planes_agree, 0, 4);
    tcase_add_loop_test(tests, under_algebraic_multigrid, 0, rounds(2 * COUNT(amg_models)));
    tcase_add_loop_test(tests, with_a_diagonal_that_dominates, 0, rounds(5));
    tcase_add_loop_test(tests, with_a_band_in_disguise, 0, rounds(2));
    tcase_add_loop_test(tests, with_known_values, 0, rounds(6));
    tcase_add_loop_test(tests, with_null_spaces_and_weak_links, 0, rounds(12));
    tcase_add_loop_test(tests, with_the_callers_preconditioner, 0, rounds(2));
    tcase_add_test(tests, after_an_update_that_reaches_further);
    tcase_add_loop_test(tests, one_rank_stops_them_all, 0, 2);
    tcase_add_loop_test(tests, a_refusal_has_the_words_of_one_process, 0, rounds(12));
    tcase_add_loop_test(tests, any_allocation_may_fail_on_any_rank, 0, 4);
}
