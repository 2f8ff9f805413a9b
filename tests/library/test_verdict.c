/* The verdict on a restart, on both sides of each of its thresholds. */
#include <math.h>
#include <string.h>

#include "solver/cg/verdict.h"
#include "support/main.h"

/* |b| = 1 and the tolerance is 1e-8. Unless a case says otherwise, the restart gained nothing. */
static const struct {
    const char *what;
    struct cg_state state;
    struct circumstances circumstances;
    struct verdict expected; /* its explanation is a part of the real one */
} cases[] = {
    {"the tolerance is met, however the restart ended",
     {.best_norm = 1e-8, .stop = INDEFINITE},
     {.interrupted = true},
     {FINISH, .reason = CGSOLVE_CONVERGED}},
    {"a request to stop comes before the limit",
     {.best_norm = 0.1, .iterations = 100},
     {.interrupted = true},
     {FINISH, .reason = CGSOLVE_INTERRUPTED}},
    {"the limit comes before another restart",
     {.best_norm = 0.1, .stop = PASSED, .iterations = 100},
     {.start_norm = 1},
     {FINISH, .reason = CGSOLVE_ITERATION_LIMIT}},

    {"double gains enough, and aims little further",
     {.best_norm = 0.875, .stop = PASSED},
     {.start_norm = 1},
     {RESTART, 0.875 * 0.875 / 64}},
    {"double gains too little",
     {.best_norm = 0.91, .stop = PASSED},
     {.start_norm = 1},
     {FINISH, .reason = CGSOLVE_STAGNATED, "far out of reach"}},
    {"a near miss aims below the tolerance",
     {.best_norm = 2e-8, .stop = PASSED},
     {.start_norm = 1},
     {RESTART, 2e-8 / 4}},
    {"a wider miss aims at the tolerance",
     {.best_norm = 1e-6, .stop = PASSED},
     {.start_norm = 1},
     {RESTART, 1e-8}},
    {"float gains enough",
     {.best_norm = 0.4375, .stop = PASSED},
     {.start_norm = 1, .in_f32 = true},
     {RESTART, 0.4375 * 0.4375 / 64}},
    {"float gains too little",
     {.best_norm = 0.5, .stop = PASSED},
     {.start_norm = 1, .in_f32 = true},
     {FALL_BACK, 1e-8}},

    {"the iterates passed far below the best",
     {.best_norm = 1, .stop = SINGULAR, .skip_accept = 1, .lowest_norm = 0.015},
     {0},
     {RETRACE, 0.015}},
    {"they did not pass far enough",
     {.best_norm = 1, .stop = SINGULAR, .skip_accept = 1, .lowest_norm = 0.016},
     {0},
     {FINISH, .reason = CGSOLVE_NOT_POSITIVE_DEFINITE, "singular"}},
    {"nothing is retraced twice",
     {.best_norm = 1, .stop = INDEFINITE, .skip_accept = 1, .lowest_norm = 0.015},
     {.retraced = true},
     {FINISH, .reason = CGSOLVE_NOT_POSITIVE_DEFINITE, "both signs"}},

    {"a preconditioner fails above the floor",
     {.best_norm = 4.1e-6, .stop = BROKE_DOWN, .accepted.floor = 1e-6},
     {.has_fallback = true},
     {START_OVER}},
    {"at the floor, near the tolerance",
     {.best_norm = 3.9e-8, .stop = PASSED, .accepted.floor = 1e-8},
     {.has_fallback = true},
     {FALL_BACK, 3.9e-8 / 4}},
    {"at the floor, far from the tolerance",
     {.best_norm = 4.1e-8, .stop = PASSED, .accepted.floor = 2e-8},
     {.has_fallback = true},
     {FINISH, .reason = CGSOLVE_STAGNATED, "best that was found"}},

    {"Jacobi has gone on from there, and luck may yet do it",
     {.best_norm = 1.9e-8, .stop = PASSED, .accepted.floor = 1e-8},
     {.n = 4096, .may_start_over = true},
     {START_OVER}},
    {"but not over so many rows",
     {.best_norm = 1.9e-8, .stop = PASSED, .accepted.floor = 1e-8},
     {.n = 8192, .may_start_over = true},
     {FINISH, .reason = CGSOLVE_STAGNATED, "best that was found"}},
    {"auto has a next choice",
     {.best_norm = 1, .stop = NO_HEADWAY},
     {.has_fallback = true, .has_successor = true},
     {SUCCEED, 1e-8}},
    {"which an indefinite matrix does not get",
     {.best_norm = 1, .stop = INDEFINITE},
     {.has_fallback = true, .has_successor = true},
     {START_OVER}},
    {"a kept preconditioner is rebuilt before float is given up",
     {.best_norm = 1, .stop = NO_HEADWAY},
     {.in_f32 = true, .kept = true},
     {REBUILD, 1e-8}},
    {"but not at the floor",
     {.best_norm = 1e-7, .stop = PASSED, .accepted.floor = 1e-7},
     {.kept = true},
     {FINISH, .reason = CGSOLVE_STAGNATED, "best that was found"}},

    {"b is out of balance",
     {.best_norm = 1e-9, .imbalance = 1.1e-8, .accepted.null_norm = 1.1e-8},
     {0},
     {FINISH, .reason = CGSOLVE_NOT_POSITIVE_DEFINITE, "sum to zero"}},
    {"within the tolerance",
     {.best_norm = 1e-9, .imbalance = 0.9e-8, .accepted.null_norm = 0.9e-8},
     {0},
     {FINISH, .reason = CGSOLVE_CONVERGED}},
    {"the rounding of the matrix may be what unbalances the residual",
     {.accepted = {.null_norm = 6e-6, .largest_x = 1}},
     {.leak = 1e-7, .may_balance = true},
     {BALANCE_X}},
    {"it cannot do so much",
     {.imbalance = 7e-6, .accepted = {.null_norm = 7e-6, .largest_x = 1}},
     {.leak = 1e-7, .may_balance = true},
     {FINISH, .reason = CGSOLVE_NOT_POSITIVE_DEFINITE, "sum to zero"}},
    {"the level of x raises the floor",
     {.best_norm = 2e-8, .stop = PASSED, .accepted.floor = 0.3e-8},
     {.start_norm = 1, .may_centre = true},
     {CENTRE_X}},
    {"an M-matrix is not called indefinite",
     {.best_norm = 1, .stop = INDEFINITE},
     {.m_matrix = true},
     {FINISH, .reason = CGSOLVE_STAGNATED, "far out of reach"}},
    {"the known rows are what misses the tolerance",
     {.known_norm = 2e-8},
     {0},
     {FINISH, .reason = CGSOLVE_STAGNATED, "best that was found"}},
    {"the other rows miss only their own",
     {.best_norm = 1e-12, .stop = PASSED, .tolerance = 1e-20, .allowed = 1e-8},
     {0},
     {FINISH, .reason = CGSOLVE_CONVERGED}},

    {"set-up found a negative pivot",
     {.best_norm = 1, .stop = NO_HEADWAY},
     {.found_indefinite = true},
     {FINISH, .reason = CGSOLVE_NOT_POSITIVE_DEFINITE, "both signs"}},
    {"r.z was not positive",
     {.best_norm = 1, .stop = BROKE_DOWN},
     {0},
     {FINISH, .reason = CGSOLVE_PRECONDITIONER_FAILED, "not to be positive"}},
    {"the candidate overflowed",
     {.best_norm = 1, .stop = PASSED, .checked_norm = INFINITY},
     {0},
     {FINISH, .reason = CGSOLVE_OVERFLOW}},
    {"the residual stood still",
     {.best_norm = 1, .stop = NO_HEADWAY},
     {0},
     {FINISH, .reason = CGSOLVE_STAGNATED, "stopped falling"}},
    {"six digits are not suspect",
     {.best_norm = 0x1p-20, .stop = PASSED},
     {0},
     {FINISH, .reason = CGSOLVE_STAGNATED, "best that was found"}},
    {"fewer are",
     {.best_norm = 0x1.1p-20, .stop = PASSED},
     {0},
     {FINISH, .reason = CGSOLVE_STAGNATED, "far out of reach"}},
    {"only rounding is left of b",
     {.best_norm = 0x1p-40, .stop = SINGULAR, .tolerance = 1e-20},
     {0},
     {FINISH, .reason = CGSOLVE_STAGNATED, "best that was found"}},
    {"more than rounding is left",
     {.best_norm = 0x1.1p-40, .stop = SINGULAR, .tolerance = 1e-20},
     {0},
     {FINISH, .reason = CGSOLVE_NOT_POSITIVE_DEFINITE, "singular"}},
};

START_TEST(each_case_gets_its_verdict)
{
    struct cg_state state = cases[_i].state;
    state.b_norm = state.given_norm = 1;
    state.tolerance = state.tolerance > 0 ? state.tolerance : 1e-8;
    state.max_iterations = 100;
    state.accepted.means_norm = state.accepted.null_norm;
    state.always_positive = !cases[_i].circumstances.has_successor;
    state.allowed = state.allowed > 0 ? state.allowed : state.tolerance;
    state.own_allowed = state.tolerance;
    state.r_out = state.to_whole = state.from_whole = power_of_two(1, 0);
    struct circumstances c = cases[_i].circumstances;
    c.n = c.n > 0 ? c.n : 1000;
    c.start_norm = c.start_norm > 0 ? c.start_norm : state.best_norm;

    const struct verdict got = verdict_on(&state, &c), expected = cases[_i].expected;
    ck_assert_msg(
        got.next == expected.next && got.reason == expected.reason && got.goal == expected.goal,
        "%s: next %d, reason %d, goal %g", cases[_i].what, got.next, got.reason, got.goal);
    if (expected.explanation)
        ck_assert_msg(strstr(got.explanation, expected.explanation), "%s: %s", cases[_i].what,
                      got.explanation);
}
END_TEST

static double error_expected_at(double residual)
{
    return expected_error(
        &(struct cg_state){.b_norm = 1, .best_norm = residual, .accepted.largest_x = 2});
}

START_TEST(warnings_begin_at_their_thresholds)
{
    ck_assert_double_eq(error_expected_at(1e-8), 0x1p-9);
    ck_assert_double_eq(error_expected_at(0x1p-12), 0.5);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_case_gets_its_verdict, 0, COUNT(cases));
    tcase_add_test(tests, warnings_begin_at_their_thresholds);
}
