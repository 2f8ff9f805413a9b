/* Whole solves, on the device under test. */
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "command.h"

enum { SLOW_ROWS = 500000 }; /* plain CG takes many seconds, on any device */

START_TEST(writes_x_and_its_history)
{
    run(0, SYSTEM "--preconditioner none --json");
    ck_assert_str_eq(reported_text("status"), "converged");
    ASSERT_HOLDS(reported_text("device"), test_device_name);
    double x[ROWS], history[ROWS + 1];
    ck_assert_int_eq(read_result("x", x, ROWS), ROWS);
    ck_assert_int_eq(read_result("history/residual_norm", history, ROWS + 1), ROWS + 1);
    for (int i = 0; i < ROWS; i++) {
        ck_assert_double_eq_tol(x[i], i + 1, 1e-9);
        ck_assert_double_eq_tol(history[i], (ROWS + 1.0) / (i + 1), 1e-9);
    }
    ck_assert_double_eq_tol(history[ROWS] / history[0], reported_number("relative_residual"),
                            1e-25);
    const double condition = pow(tan(M_PI / 2 / (ROWS + 1)), -2);
    ck_assert_double_eq_tol(reported_number("condition_estimate"), condition, 0.01 * condition);
}
END_TEST

START_TEST(goes_on_from_an_unfinished_result)
{
    run(1, SYSTEM "--preconditioner jacobi --max-iterations 7 --json");
    ck_assert_str_eq(reported_text("status"), "iteration-limit");
    ASSERT_HOLDS(err, "--max-iterations");
    const double left = reported_number("relative_residual") * (ROWS + 1);
    run(0, SYSTEM "--x0 solution.h5 --precision single");
    double history[1000];
    read_result("history/residual_norm", history, COUNT(history));
    ck_assert_double_eq_tol(history[0], left, 1e-12);
}
END_TEST

static void write_points(const char *path, int rows, int columns, const char *last)
{
    FILE *file = fopen(path, "w");
    fprintf(file, "%%%%MatrixMarket matrix array real general\n%d %d\n", rows, columns);
    for (int k = 1; k < rows * columns; k++)
        fprintf(file, "%d\n", k);
    fprintf(file, "%s\n", last);
    fclose(file);
}

START_TEST(takes_coordinates_either_way_round_and_names_a_bad_file)
{
    write_system(400);
    write_points("xy.mtx", _i ? 2 : 200, _i ? 200 : 2, "0");
    run(0, SYSTEM "--preconditioner amg --coordinates xy.mtx --json");
    ASSERT_HOLDS(reported_text("preconditioner_detail"), "2 unknowns a node, with rotations");
    remove("solution.h5");
    refused(SYSTEM "--coordinates xy.mtx -o xy.mtx --force", "xy.mtx");
    write_points("xy.mtx", _i ? 2 : 200, _i ? 200 : 2, "nan");
    refused(SYSTEM "--coordinates xy.mtx", "xy.mtx: the coordinates hold NaN or Inf at point 199");
    write_points("xy.mtx", _i ? 4 : 401, _i ? 200 : 2, "0");
    refused(SYSTEM "--coordinates xy.mtx", "a matrix of 400 rows needs (points, 2 or 3)");
}
END_TEST

START_TEST(compares_with_a_reference)
{
    write_multiples("near.mtx", true, 1, (double[]){1 / (1 + 1e-5)});
    run(4, SYSTEM "--reference near.mtx --json");
    ck_assert_double_eq_tol(reported_number("reference_error"), 1e-5, 1e-9);
    ck_assert(exists("solution.h5"));
    run(0, SYSTEM "--reference near.mtx --reference-rtol 1e-4");
}
END_TEST

START_TEST(compares_vectors_whose_squares_overflow)
{
    write_multiples("b.mtx", false, 2, (double[]){1e-200, 1e200});
    write_multiples("x.mtx", true, 2, (double[]){1e-200, 2e200});
    run(4, "matrix.h5 b.mtx --reference x.mtx --json");
    ck_assert_double_eq_tol(reported_number("reference_error"), 0.5, 1e-9);
}
END_TEST

START_TEST(reports_the_worst_of_several_vectors)
{
    write_multiples("b.mtx", false, 3, (double[]){1, 2, 1});
    write_multiples("guess.mtx", true, 1, (double[]){1});
    run(1, "matrix.h5 b.mtx --x0 guess.mtx --preconditioner none --max-iterations 2 --json");
    ck_assert_str_eq(reported_text("status"), "iteration-limit");
    ASSERT_HOLDS(out, "[\"converged\", \"iteration-limit\", \"converged\"]");
    ASSERT_HOLDS(out, "[0, 2, 0]");
    ASSERT_HOLDS(err, "vector 1: iteration-limit");
    double x[3 * ROWS];
    ck_assert_int_eq(read_result("x", x, COUNT(x)), COUNT(x));
    for (int i = 0; i < ROWS; i++) { /* the guess already solved the first and the last */
        ck_assert_double_eq(x[i], i + 1);
        ck_assert_double_eq(x[2 * ROWS + i], i + 1);
    }
}
END_TEST

/* Reads from a terminal until `words` have appeared on it. Gives up after a minute's silence, or
 * some dozens of lines. */
static bool await_words(int terminal, const char *words)
{
    char seen[4096] = "";
    struct pollfd readable = {.fd = terminal, .events = POLLIN};
    for (size_t length = 0; !strstr(seen, words); length++)
        if (length + 1 == sizeof seen || poll(&readable, 1, 60000) != 1 ||
            read(terminal, seen + length, 1) != 1)
            return false;
    return true;
}

/* Solves with a terminal of so many columns as standard error, and sends a signal once `words`
 * have appeared there. */
static void interrupt_at(const char *words, unsigned short columns, int signal_number)
{
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    ck_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    ck_assert_int_eq(ioctl(terminal, TIOCSWINSZ, &(struct winsize){.ws_col = columns}), 0);
    char arguments[128];
    snprintf(arguments, sizeof arguments, SYSTEM "--preconditioner none --json 2>%s",
             ptsname(terminal));
    const pid_t process = start("", arguments);
    const bool appeared = await_words(terminal, words);
    kill(process, signal_number);
    finish(process, 1);
    close(terminal);
    ck_assert_msg(appeared, "the terminal never showed '%s'", words);
}

START_TEST(cuts_the_progress_line_to_a_narrow_terminal)
{
    write_system(SLOW_ROWS);
    interrupt_at("\riteration\r", sizeof "iteration", SIGTERM);
}
END_TEST

START_TEST(shows_progress_and_keeps_its_work_on_a_signal)
{
    write_system(SLOW_ROWS);
    interrupt_at(" left", 80, (const int[]){SIGINT, SIGTERM, SIGUSR1}[_i]);
    ck_assert(exists("solution.h5"));
    ck_assert_str_eq(reported_text("status"), "interrupted");
    ck_assert_double_eq_tol(reported_number("relative_residual"),
                            1 / (reported_number("iterations") + 1), 1e-9);
}
END_TEST

START_TEST(claims_no_accuracy_for_vectors_that_a_signal_left_untried)
{
    write_system(SLOW_ROWS);
    char vectors[256];
    snprintf(vectors, sizeof vectors,
             "%%%%MatrixMarket matrix coordinate real general\n%d 2 2\n1 1 1\n1 2 1\n", SLOW_ROWS);
    write_text("rhs.h5", vectors);
    interrupt_at("1/2 iteration", 80, SIGINT);
    ASSERT_HOLDS(out, "[\"interrupted\", \"interrupted\"]");
    ck_assert_double_eq(reported_number("relative_residual"), 1);
    ck_assert(json_is_null(json_object_get(report, "energy_error_estimate")));
}
END_TEST

void add_solving_tests(TCase *tests)
{
    tcase_add_test(tests, writes_x_and_its_history);
    tcase_add_test(tests, goes_on_from_an_unfinished_result);
    tcase_add_loop_test(tests, takes_coordinates_either_way_round_and_names_a_bad_file, 0, 2);
    tcase_add_test(tests, compares_with_a_reference);
    tcase_add_test(tests, compares_vectors_whose_squares_overflow);
    tcase_add_test(tests, reports_the_worst_of_several_vectors);
    tcase_add_test(tests, cuts_the_progress_line_to_a_narrow_terminal);
    tcase_add_loop_test(tests, shows_progress_and_keeps_its_work_on_a_signal, 0, 3);
    tcase_add_test(tests, claims_no_accuracy_for_vectors_that_a_signal_left_untried);
}
