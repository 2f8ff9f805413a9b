/* What is written, and what is spared. */
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command.h"

START_TEST(spares_inputs_even_with_force)
{
    ck_assert_int_eq(link("rhs.h5", "link.svg"), 0);
    write_multiples("x.svg", true, 1, (double[]){1});
    refused("matrix.h5:/A rhs.h5 --force -o ./matrix.h5", "input");
    refused(SYSTEM "--force -o link.svg", "input");
    refused(SYSTEM "--force --plot link.svg", "input");
    refused(SYSTEM "--force --x0 x.svg --plot x.svg", "input");
    refused(SYSTEM "--force --reference x.svg -o x.svg", "input");
    run(0, SYSTEM "--reference x.svg");
}
END_TEST

START_TEST(replaces_only_its_own_files_unless_forced)
{
    write_text("notes.h5", "mine");
    write_text("drawing.svg", "<svg/>");
    refused(SYSTEM "-o notes.h5", "--force");
    refused(SYSTEM "--plot drawing.svg", "--force");
    read_text("notes.h5", out);
    ck_assert_str_eq(out, "mine");
    run(0, SYSTEM "-o notes.h5 --plot drawing.svg --force");
    run(0, SYSTEM "-o notes.h5 --plot drawing.svg");
}
END_TEST

START_TEST(exports_under_the_rules_of_the_other_outputs)
{
    write_multiples("b.mtx", false, 1, (double[]){1});
    write_text("notes.txt", "mine");
    refused("matrix.h5 b.mtx --force --export b.mtx", "input");
    refused(SYSTEM "--export notes.txt", "--force");
    refused(SYSTEM "--export x.h5", ".npy");
    refused(SYSTEM "--export x.npy -o ./x.npy", "different names");
    run(0, SYSTEM "--export x.npy --json");
    ck_assert_str_eq(reported_text("export"), "x.npy");
    run(0, SYSTEM "--reference x.npy --reference-rtol 0");
    run(0, SYSTEM "--x0 x.npy --export x.npy -o x.csv");
    ASSERT_HOLDS(err, "x.csv will be HDF5");
}
END_TEST

/* The pipe holds the run up after its outputs have been checked. */
START_TEST(spares_a_file_that_appears_during_the_run_and_the_result_too)
{
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    const pid_t process = start("", "matrix.h5 pipe");
    FILE *pipe = fopen("pipe", "w");
    write_text("solution.h5", "mine");
    for (int i = 1; i <= ROWS; i++)
        fprintf(pipe, "\n%d", i < ROWS ? 0 : ROWS + 1);
    fclose(pipe);
    finish(process, 3);
    ASSERT_HOLDS(err, "warning: pipe: the last line has no end");
    ASSERT_HOLDS(err, "with .1 added");
    read_text("solution.h5", out);
    ck_assert_str_eq(out, "mine");
    run(0, SYSTEM "-o other.h5 --reference solution.h5.1");
}
END_TEST

START_TEST(finds_a_missing_folder_before_reading)
{
    refused("absent.h5 -o nowhere/x.h5", "nowhere");
    refused("absent.h5 --plot nowhere/x.svg", "nowhere");
}
END_TEST

START_TEST(keeps_the_old_result_when_the_disk_is_full)
{
    run(0, SYSTEM);
    double before[ROWS], after[ROWS];
    read_result("x", before, ROWS);
    write_system(20000);
    finish(start("ulimit -f 64", SYSTEM "--max-iterations 1"), 3);
    ck_assert_int_eq(read_result("x", after, ROWS), ROWS);
    ck_assert_mem_eq(after, before, sizeof before);
    glob_t files;
    glob("*", GLOB_PERIOD, NULL, &files);
    ck_assert_int_eq(files.gl_pathc, 7); /* . .. err matrix.h5 out rhs.h5 solution.h5 */
    globfree(&files);
}
END_TEST

START_TEST(fails_if_the_report_is_lost)
{
    run(3, SYSTEM "--json >/dev/full");
    ASSERT_HOLDS(err, "standard output");
}
END_TEST

START_TEST(writes_the_result_when_nobody_reads_the_messages)
{
    const char *broken_pipe = "mkfifo pipe; exec 3<>pipe 4>pipe 3<&-";
    finish(start(broken_pipe, SYSTEM "--max-iterations 0 >&4 2>&4"), 1);
    ck_assert(exists("solution.h5"));
}
END_TEST

START_TEST(solves_on_one_thread_if_no_other_starts)
{
    write_system(500000);
    finish(start("export OMP_STACKSIZE=1000000G", SYSTEM "--threads 2 --rtol 1e-4"), 0);
    ck_assert(exists("solution.h5"));
}
END_TEST

static int occurrences(const char *text, const char *part)
{
    int count = 0;
    while ((text = strstr(text, part)) && text++)
        count++;
    return count;
}

START_TEST(plots_a_curve_for_each_vector)
{
    write_multiples("two.mtx", false, 2, (double[]){1, 1e-3});
    run(0, "matrix.h5 two.mtx --preconditioner none --plot history.svg");
    read_text("history.svg", out);
    ck_assert_int_eq(occurrences(out, "<polyline"), 2);
    ck_assert_int_eq(occurrences(out, ","), 2 * (ROWS + 1) + 1); /* the points, and the title */
    ASSERT_HOLDS(out, ">vector 1</text>");
    ASSERT_HOLDS(out, "</svg>");
}
END_TEST

START_TEST(thins_a_long_history)
{
    write_system(4000);
    run(0, SYSTEM "--preconditioner none --threads 1 --plot history.svg");
    read_text("history.svg", out);
    ck_assert_int_lt(occurrences(out, ","), 1500);
    ASSERT_HOLDS(out, ">4000</text>");
}
END_TEST

void add_output_tests(TCase *tests)
{
    tcase_add_test(tests, spares_inputs_even_with_force);
    tcase_add_test(tests, replaces_only_its_own_files_unless_forced);
    tcase_add_test(tests, exports_under_the_rules_of_the_other_outputs);
    tcase_add_test(tests, spares_a_file_that_appears_during_the_run_and_the_result_too);
    tcase_add_test(tests, finds_a_missing_folder_before_reading);
    tcase_add_test(tests, keeps_the_old_result_when_the_disk_is_full);
    tcase_add_test(tests, fails_if_the_report_is_lost);
    tcase_add_test(tests, writes_the_result_when_nobody_reads_the_messages);
    tcase_add_test(tests, solves_on_one_thread_if_no_other_starts);
    tcase_add_test(tests, plots_a_curve_for_each_vector);
    tcase_add_test(tests, thins_a_long_history);
}
