/* cgsolve-mpi beside cgsolve. */
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command.h"
#include "layouts.h"

#define PROGRAM "\"$0/../cgsolve-mpi\" --device \"$1\" --threads 1 "
#define RANK "\"$CHECKOUT/tests/cli/rank.sh\" " PROGRAM
#define LAUNCH "exec >out 2>err \"$CHECKOUT/tests/mpi/launch.sh\" "
#define INPUTS "\"$CHECKOUT\"/data/inputs/"
#define BRIEFLY "--preconditioner jacobi --rtol 1e-3 --json "

enum { MOST_RANKS = 5, MOST_VALUES = 3 * WIDE_ROWS };

static void finish_ranks(pid_t launcher, int ranks, int exit_code)
{
    static char codes[MAX_TEXT];
    finish(launcher, 0);
    read_text("codes", codes);
    ck_assert_msg(strlen(codes) == 2U * ranks, "the exit codes are %s: %.1000s", codes, err);
    for (int rank = 0; rank < ranks; rank++)
        ck_assert_msg(codes[2 * rank] == '0' + exit_code, "exit codes %s: %.1000s", codes, err);
    ck_assert(unlink("codes") == 0);
}

static void run_on(int ranks, int exit_code, const char *arguments)
{
    finish_ranks(start_script(LAUNCH "%d " RANK "%s", ranks, arguments), ranks, exit_code);
}

/* All that must not depend on the count of ranks. */
struct outcome {
    double x[MOST_VALUES], history[MOST_VALUES];
    char err[MAX_TEXT], report[MAX_TEXT];
};

static void take_outcome(struct outcome *outcome)
{
    const char *const others[] = {"ranks",   "transport",    "hardware",      "device_bytes",
                                  "storage", "read_seconds", "setup_seconds", "solve_seconds"};
    memset(outcome, 0, sizeof *outcome);
    ck_assert_msg(report, "no report, but: %.1000s", out);
    json_t *common = json_copy(report);
    for (int k = 0; k < COUNT(others); k++)
        json_object_del(common, others[k]);
    json_dumpb(common, outcome->report, MAX_TEXT - 1, JSON_SORT_KEYS);
    json_decref(common);
    memcpy(outcome->err, err, strlen(err));
    if (exists("solution.h5")) {
        read_result("x", outcome->x, MOST_VALUES);
        read_result("history/residual_norm", outcome->history, MOST_VALUES);
        ck_assert(unlink("solution.h5") == 0);
    }
}

static void expect_as_alone(int ranks, int exit_code, const char *arguments)
{
    static struct outcome alone, shared;
    run(exit_code, arguments);
    take_outcome(&alone);
    run_on(ranks, exit_code, arguments);
    take_outcome(&shared);
    ck_assert_str_eq(shared.err, alone.err);
    ck_assert_str_eq(shared.report, alone.report);
    ck_assert_mem_eq(shared.x, alone.x, sizeof alone.x);
    ck_assert_mem_eq(shared.history, alone.history, sizeof alone.history);
}

static void write_wide_system(enum layout layout)
{
    write_hdf5_matrix("matrix.h5", layout);
    write_table("rhs.h5", "b", 50, WIDE_ROWS / 50, 0);
}

START_TEST(reads_slabs_with_the_bits_of_one_process)
{
    write_wide_system(_i);
    expect_as_alone(2 + _i % 3, 0, SYSTEM BRIEFLY);
    ck_assert_double_eq(reported_number("ranks"), 2 + _i % 3);
}
END_TEST

static const enum layout archived[] = {CSR, CSR_FROM_ONE, CSC, DIAGONALS, BAND_BY_COLUMNS};

START_TEST(sends_on_what_has_no_slabs)
{
    write_wide_system(CSR);
    write_archived_matrix("matrix.tar", archived[_i]);
    expect_as_alone(4 - _i % 3, 0, "matrix.tar rhs.h5 " BRIEFLY);
}
END_TEST

static const struct {
    const char *arguments;
    int exit_code;
} samples[] = {
    {INPUTS "ok/v73_problem.mat --json", 0},
    {INPUTS "ok/julia_symmetric_lower.jld2 " INPUTS "ok/b_xarray_packed.nc --json", 0},
    {INPUTS "ok/symmetric.mtx.gz " INPUTS "ok/b_multi.mtx --json", 0},
    {"rhs.h5 matrix.h5 --json", 2},
    {SYSTEM "--rtol much --json", 2},
    {SYSTEM "--json -o matrix.h5", 2},
    {SYSTEM "--json --x0 absent.h5", 2},
    {SYSTEM "--json --preconditioner none --max-iterations 3", 1},
};

START_TEST(answers_once_and_as_one_process_does)
{
    expect_as_alone(3, samples[_i].exit_code, samples[_i].arguments);
}
END_TEST

START_TEST(takes_more_ranks_than_rows)
{
    write_system(2);
    expect_as_alone(MOST_RANKS, 0, SYSTEM "--json");
}
END_TEST

START_TEST(takes_every_input_and_writes_every_output)
{
    write_hdf5_matrix("matrix.h5", CSR);
    write_table("rhs.h5", "b", WIDE_ROWS, 3, 0);
    write_table("guess.h5", "x0", 1, WIDE_ROWS, 1);
    write_table("known.h5", "x_ref", 3, WIDE_ROWS, 2);
    write_table("points.h5", "coordinates", WIDE_ROWS, 2, 3);
    run(0, SYSTEM BRIEFLY "--x0 guess.h5 --export alone.csv --plot alone.svg");
    expect_as_alone(3, 4,
                    SYSTEM BRIEFLY "--x0 guess.h5 --reference known.h5 --coordinates points.h5 "
                                   "--export x.csv --plot history.svg");
    finish(start_script("cmp x.csv alone.csv && cmp history.svg alone.svg"), 0);
}
END_TEST

START_TEST(cuts_vectors_that_come_through_a_pipe)
{
    write_hdf5_matrix("matrix.h5", DIAGONALS);
    write_table("rhs.h5", "b", 2, WIDE_ROWS, 0);
    run(0, SYSTEM BRIEFLY "--export b.npy");
    run(0, "matrix.h5 b.npy " BRIEFLY "-o alone.h5");
    const pid_t launcher =
        start_script("mkfifo pipe; cat b.npy >pipe &\n" LAUNCH "3 " RANK "matrix.h5 pipe " BRIEFLY
                     "--reference alone.h5 --reference-rtol 0");
    finish_ranks(launcher, 3, 0);
    ck_assert_double_eq(reported_number("reference_error"), 0);
}
END_TEST

START_TEST(reports_in_words_and_gives_the_launcher_its_code)
{
    finish(start_script(LAUNCH "2 " PROGRAM SYSTEM "--preconditioner none --max-iterations 3"), 1);
    const char *line = strstr(out, "\nranks           2, joined by ");
    ck_assert_msg(line && !strstr(line + 1, "\nranks"), "%s", out);
}
END_TEST

static void expect_one_error(const char *words)
{
    ASSERT_HOLDS(err, words);
    ck_assert_msg(strstr(err, "cgsolve: ") == err && !strstr(err + 1, "cgsolve: "), "%s", err);
    ck_assert(!exists("solution.h5"));
}

START_TEST(names_a_flaw_in_one_slab)
{
    write_wide_system(BAD_POINTER);
    write_archived_matrix("matrix.tar", BAD_POINTER);
    run_on(3, 2, _i ? "matrix.tar rhs.h5" : SYSTEM);
    expect_one_error("the pointers decrease at position 2490");
}
END_TEST

static const struct {
    const char *arguments, *words;
} strays[] = {
    {"absent.h5 rhs.h5", "rank 2: absent.h5: No such file"},
    {"other.h5 rhs.h5", "rank 2: matrix.h5:/A: this rank finds something else"},
    {SYSTEM "--fast", "rank 2: unknown option"},
    {SYSTEM "--x0 rhs.h5", "rank 2: the options differ"},
};

START_TEST(ends_all_ranks_when_one_goes_astray)
{
    write_hdf5_matrix("other.h5", CSR);
    finish_ranks(start_script(LAUNCH "2 " RANK SYSTEM ": -n 1 " RANK "%s", strays[_i].arguments), 3,
                 2);
    expect_one_error(strays[_i].words);
}
END_TEST

/* Waits until all ranks catch SIGINT and SIGUSR1, as they do once they solve. Returns one. */
static pid_t await_solving(int ranks)
{
    const pid_t watcher = start_script(
        "caught() { for p in $(cat processes); do grep SigCgt /proc/$p/status; done; }\n"
        "for try in $(seq 1200); do\n"
        "  [ $(caught 2>&1 | grep -c '[2367abef].[2367abef]$') = %d ] && exit\n"
        "  sleep 0.05\n"
        "done; exit 1",
        ranks);
    finish(watcher, 0);
    static char processes[MAX_TEXT];
    read_text("processes", processes);
    return (pid_t)strtol(strchr(processes, '\n'), NULL, 10);
}

START_TEST(stops_with_a_result_when_one_rank_gets_sigusr1)
{
    write_system(1000000); /* as many iterations, which would take hours */
    write_text("out", "");
    write_text("err", "");
    const pid_t launcher = start_script(LAUNCH "2 " RANK SYSTEM "--preconditioner none --json");
    kill(await_solving(2), SIGUSR1);
    finish_ranks(launcher, 2, 1);
    ck_assert_str_eq(reported_text("status"), "interrupted");
    ck_assert_double_eq_tol(result_attribute("relative_residual"),
                            1 / (reported_number("iterations") + 1), 1e-9);
}
END_TEST

/* MPI needs large files of its own, so the limit falls only when rank 0 opens the pipe. */
START_TEST(leaves_no_file_when_the_write_fails)
{
    write_wide_system(CSR);
    write_archived_matrix("matrix.tar", CSR);
    const pid_t launcher = start_script(
        "mkfifo pipe\n"
        "{ for p in $(cat processes); do prlimit --pid $p --fsize=15000; done; cat matrix.tar; } "
        ">pipe &\n" LAUNCH "3 " RANK "pipe rhs.h5 " BRIEFLY);
    finish_ranks(launcher, 3, 3);
    expect_one_error("solution.h5: it could not be written: File too large");
}
END_TEST

void add_tests(TCase *tests)
{
    char checkout[PATH_MAX];
    if (getcwd(checkout, sizeof checkout))
        setenv("CHECKOUT", checkout, true);
    give_each_a_folder(tests);
    tcase_add_loop_test(tests, reads_slabs_with_the_bits_of_one_process, 0, BAD_POINTER);
    tcase_add_loop_test(tests, sends_on_what_has_no_slabs, 0, COUNT(archived));
    tcase_add_loop_test(tests, answers_once_and_as_one_process_does, 0, COUNT(samples));
    tcase_add_test(tests, takes_more_ranks_than_rows);
    tcase_add_test(tests, takes_every_input_and_writes_every_output);
    tcase_add_test(tests, cuts_vectors_that_come_through_a_pipe);
    tcase_add_test(tests, reports_in_words_and_gives_the_launcher_its_code);
    tcase_add_loop_test(tests, names_a_flaw_in_one_slab, 0, 2);
    tcase_add_loop_test(tests, ends_all_ranks_when_one_goes_astray, 0, COUNT(strays));
    tcase_add_test(tests, stops_with_a_result_when_one_rank_gets_sigusr1);
    tcase_add_test(tests, leaves_no_file_when_the_write_fails);
}
