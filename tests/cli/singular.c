/* Singular systems, and right-hand sides that are not balanced. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

#define ROD "rod.mtx b.mtx "

/* The pure Neumann matrix of a rod. A negative `link`, between its middle cells, makes it
 * indefinite. */
static void write_rod(double link)
{
    FILE *file = fopen("rod.mtx", "w");
    fprintf(file, "%%%%MatrixMarket matrix coordinate real symmetric\n%d %d %d\n", ROWS, ROWS,
            2 * ROWS - 1);
    double before = 0;
    for (int i = 1; i <= ROWS; i++) {
        const double after = i == ROWS ? 0 : i == ROWS / 2 ? link : 1;
        fprintf(file, "%d %d %g\n", i, i, before + after);
        if (i < ROWS)
            fprintf(file, "%d %d %g\n", i + 1, i, -after);
        before = after;
    }
    ck_assert_int_eq(fclose(file), 0);
}

/* Vector v is a unit source at one end and a unit sink at the other, plus means[v] everywhere. */
static void write_sources(int count, const double *means)
{
    FILE *file = fopen("b.mtx", "w");
    fprintf(file, "%%%%MatrixMarket matrix array real general\n%d %d\n", ROWS, count);
    for (int v = 0; v < count; v++)
        for (int i = 1; i <= ROWS; i++)
            fprintf(file, "%.17g\n", means[v] + (i == 1) - (i == ROWS));
    ck_assert_int_eq(fclose(file), 0);
}

/* The imbalance is then sqrt(10), and |b| is sqrt(12). */
static void write_unbalanced_rod(double link)
{
    write_rod(link);
    write_sources(1, (double[]){0.5});
}

static void expect_a_unit_flux(void)
{
    double x[ROWS];
    read_result("x", x, ROWS);
    for (int i = 1; i < ROWS; i++)
        ck_assert_double_eq_tol(x[i - 1] - x[i], 1, 1e-6);
}

START_TEST(projects_and_tells_what_it_removed)
{
    write_unbalanced_rod(1);
    run(0, ROD "--project-rhs");
    ASSERT_HOLDS(out, "imbalance       9.13e-01 of |b|, or 3.16e+00, removed from b\n");
    expect_a_unit_flux();
    run(0, ROD "--project-rhs --json");
    ck_assert(json_is_true(json_object_get(report, "project_rhs")));
    ck_assert_double_eq_tol(reported_number("imbalance"), sqrt(10), 1e-12);
    ck_assert_double_eq(result_attribute("imbalance"), reported_number("imbalance"));
    ck_assert_double_eq(result_attribute("project_rhs"), 1);
}
END_TEST

START_TEST(measures_an_imbalance_and_names_the_option)
{
    write_unbalanced_rod(1);
    run(1, ROD);
    ASSERT_HOLDS(err, "not-positive-definite");
    ASSERT_HOLDS(err, "the imbalance is 9.13e-01 of |b|, or 3.16e+00\n");
    ASSERT_HOLDS(err, "least-squares");
    ASSERT_HOLDS(err, "--project-rhs");
    ASSERT_HOLDS(out, "3.16e+00, left in the residual");
    expect_a_unit_flux();
    ck_assert_double_eq(result_attribute("project_rhs"), 0);
    ck_assert_double_eq_tol(result_attribute("imbalance"), sqrt(10), 1e-6);
}
END_TEST

START_TEST(gives_the_imbalance_of_each_vector)
{
    write_rod(1);
    write_sources(3, (double[]){0, 0.5, 1});
    run(1, ROD "--json");
    ASSERT_HOLDS(err, "vector 1: not-positive-definite");
    ASSERT_HOLDS(err, "3.16e+00");
    ck_assert_double_eq_tol(reported_number("imbalance"), sqrt(40), 1e-6);
    const json_t *reported = json_object_get(json_object_get(report, "each"), "imbalance");
    double stored[3];
    ck_assert_int_eq(read_result("each/imbalance", stored, 3), 3);
    for (int v = 0; v < 3; v++) {
        ck_assert_double_eq_tol(stored[v], v * sqrt(10), 1e-6);
        ck_assert_double_eq(json_number_value(json_array_get(reported, v)), stored[v]);
    }
}
END_TEST

START_TEST(does_not_blame_an_imbalance_that_it_removed)
{
    write_unbalanced_rod(-0.25);
    run(1, ROD "--project-rhs --preconditioner jacobi");
    ASSERT_HOLDS(err, "not-positive-definite");
    ck_assert(!strstr(err, "--project-rhs") && !strstr(err, "least-squares"));
}
END_TEST

START_TEST(a_definite_system_has_no_imbalance)
{
    run(0, SYSTEM);
    ck_assert(!strstr(out, "imbalance"));
    run(0, SYSTEM "--json");
    ck_assert(json_is_false(json_object_get(report, "project_rhs")));
    ck_assert_double_eq(reported_number("imbalance"), 0);
    run(0, SYSTEM "--project-rhs");
    ASSERT_HOLDS(out, "0.00e+00 of |b|, or 0.00e+00, removed from b");
}
END_TEST

/* The iteration's residual leaves the imbalance out, and the last value, the true one, has it. */
START_TEST(plots_a_history_that_ends_in_a_jump)
{
    write_unbalanced_rod(1);
    run(1, ROD "--preconditioner jacobi --plot history.svg");
    static char svg[MAX_TEXT];
    read_text("history.svg", svg);
    char *next = strstr(svg, "points=\"");
    ck_assert(next);
    next += strlen("points=");
    int points = 0;
    for (; *next != '"' || points == 0; points++) {
        const double x = strtod(next + 1, &next), y = strtod(next + 1, &next);
        ck_assert_msg(x > 0 && x < 720 && y > 0 && y < 440, "(%g, %g) is off the plot", x, y);
    }
    ck_assert_int_eq(points, (int)result_attribute("iterations") + 1);
}
END_TEST

void add_singular_tests(TCase *tests)
{
    tcase_add_test(tests, projects_and_tells_what_it_removed);
    tcase_add_test(tests, measures_an_imbalance_and_names_the_option);
    tcase_add_test(tests, gives_the_imbalance_of_each_vector);
    tcase_add_test(tests, does_not_blame_an_imbalance_that_it_removed);
    tcase_add_test(tests, a_definite_system_has_no_imbalance);
    tcase_add_test(tests, plots_a_history_that_ends_in_a_jump);
}
