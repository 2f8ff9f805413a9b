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
    double x[3 * ROWS];
    ck_assert_int_eq(read_result("x", x, COUNT(x)), COUNT(x));
    ck_assert_double_eq(x[3 * ROWS - 1], ROWS);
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

/* Starts a solve of many seconds, whose standard error is a terminal with so many columns. */
static pid_t start_on_terminal(unsigned short columns, int *terminal)
{
    write_system(500000);
    *terminal = posix_openpt(O_RDWR | O_NOCTTY);
    ck_assert(*terminal >= 0 && grantpt(*terminal) == 0 && unlockpt(*terminal) == 0);
    ck_assert_int_eq(ioctl(*terminal, TIOCSWINSZ, &(struct winsize){.ws_col = columns}), 0);
    char arguments[128];
    snprintf(arguments, sizeof arguments, SYSTEM "--preconditioner none --json 2>%s",
             ptsname(*terminal));
    return start("", arguments);
}

START_TEST(cuts_the_progress_line_to_a_narrow_terminal)
{
    int terminal;
    const pid_t process = start_on_terminal(sizeof "iteration", &terminal);
    const bool was_cut = await_words(terminal, "\riteration\r");
    kill(process, SIGTERM);
    finish(process, 1);
    close(terminal);
    ck_assert(was_cut);
}
END_TEST

START_TEST(shows_progress_and_keeps_its_work_on_a_signal)
{
    int terminal;
    const pid_t process = start_on_terminal(80, &terminal);
    const bool showed_progress = await_words(terminal, " left");
    kill(process, _i ? SIGTERM : SIGINT);
    finish(process, 1);
    close(terminal);

    ck_assert(showed_progress && exists("solution.h5"));
    ck_assert_str_eq(reported_text("status"), "interrupted");
    ck_assert_double_eq_tol(reported_number("relative_residual"),
                            1 / (reported_number("iterations") + 1), 1e-9);
}
END_TEST

void add_solving_tests(TCase *tests)
{
    tcase_add_test(tests, writes_x_and_its_history);
    tcase_add_test(tests, goes_on_from_an_unfinished_result);
    tcase_add_test(tests, compares_with_a_reference);
    tcase_add_test(tests, compares_vectors_whose_squares_overflow);
    tcase_add_test(tests, reports_the_worst_of_several_vectors);
    tcase_add_test(tests, cuts_the_progress_line_to_a_narrow_terminal);
    tcase_add_loop_test(tests, shows_progress_and_keeps_its_work_on_a_signal, 0, 2);
}
