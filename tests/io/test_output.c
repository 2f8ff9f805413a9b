/* No file is lost or half written. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io_tests.h"

START_TEST(spares_inputs_under_any_name)
{
    save_text("input", "precious");
    ck_assert(link("input", "hard") == 0 && symlink("input", "soft") == 0);
    const cgsolve_output_rules rules = {
        .size = sizeof rules, .inputs = (const char *[]){"absent", "input:/A", NULL}, .force = 1};
    const char *const outputs[] = {"input", "./input", "hard", "soft"};
    for (int k = 0; k < COUNT(outputs); k++)
        MUST_FAIL(cgsolve_check_output(outputs[k], &rules, &error), CGSOLVE_INVALID_ARGUMENT,
                  "same file as the input input:/A");
}
END_TEST

START_TEST(spares_other_files_unless_forced)
{
    save_text("notes", "precious");
    sketch("data.h5", "x = 1; @format = 'cgsolve solutions'");
    const cgsolve_output_rules force = {.size = sizeof force, .force = 1};
    const char *const outputs[] = {"notes", "data.h5"};
    for (int k = 0; k < COUNT(outputs); k++) {
        MUST_FAIL(cgsolve_check_output(outputs[k], NULL, &error), CGSOLVE_FOREIGN_FILE,
                  "did not write");
        MUST(cgsolve_check_output(outputs[k], &force, &error));
    }
    expect_text("notes", "precious");
}
END_TEST

START_TEST(knows_its_own_files)
{
    sketch("result.h5", "@format = 'cgsolve solution'");
    MUST(cgsolve_check_output("result.h5", NULL, &error));
    MUST(cgsolve_check_output("new.h5", NULL, &error));
    ck_assert_int_eq(files_in_scratch(), 1);
    ck_assert(chmod("result.h5", 0444) == 0);
    MUST_FAIL(cgsolve_check_output("result.h5", NULL, &error), CGSOLVE_FOREIGN_FILE, "protected");

    const cgsolve_output_rules rules = {.size = sizeof rules, .signature = "<ours>"};
    save_text("plot", "<ours> and more");
    MUST(cgsolve_check_output("plot", &rules, &error));
    save_text("plot", "<our");
    MUST_FAIL(cgsolve_check_output("plot", &rules, &error), CGSOLVE_FOREIGN_FILE, "did not write");
}
END_TEST

START_TEST(refuses_what_cannot_be_a_file)
{
    ck_assert(mkfifo("pipe", 0600) == 0);
    const cgsolve_output_rules force = {.size = sizeof force, .force = 1};
    const struct refusal outputs[] = {{".", "not a folder"},
                                      {"pipe", "device or pipe"},
                                      {"absent/x.h5", "folder cannot be written"},
                                      {"pipe/x.h5", "cannot be written"},
                                      {"", "empty"}};
    for (int k = 0; k < COUNT(outputs); k++)
        MUST_FAIL(cgsolve_check_output(outputs[k].content, &force, &error),
                  CGSOLVE_INVALID_ARGUMENT, outputs[k].pattern);
    MUST_FAIL(cgsolve_write_bytes("pipe", "x", 1, &error), CGSOLVE_INVALID_ARGUMENT, "pipe");
}
END_TEST

START_TEST(keeps_links_and_permissions)
{
    save_text("file", "old");
    ck_assert(chmod("file", 0640) == 0 && symlink("file", "link") == 0);
    MUST(cgsolve_write_bytes("link", "new", 3, &error));
    expect_text("file", "new");
    struct stat status;
    ck_assert(lstat("link", &status) == 0 && S_ISLNK(status.st_mode));
    ck_assert(stat("file", &status) == 0 && (status.st_mode & 0777) == 0640);
}
END_TEST

START_TEST(follows_links_to_a_file_not_yet_made)
{
    ck_assert(mkdir("runs", 0700) == 0 && symlink("runs/latest", "link") == 0 &&
              symlink("first", "runs/latest") == 0 && symlink("loop", "loop") == 0);
    MUST(cgsolve_check_output("link", NULL, &error));
    MUST(cgsolve_write_bytes("link", "new", 3, &error));
    expect_text("runs/first", "new");
    MUST_FAIL(cgsolve_write_bytes("loop", "new", 3, &error), CGSOLVE_WRITE_FAILED,
              "symbolic links");
}
END_TEST

START_TEST(spares_a_file_that_has_appeared_meanwhile)
{
    cgsolve_solution solution = sample_solution;
    solution.rules = &(cgsolve_output_rules){.size = sizeof(cgsolve_output_rules)};
    save_text("x.h5", "precious");
    MUST_FAIL(cgsolve_write_solution("x.h5", &solution, &error), CGSOLVE_FOREIGN_FILE,
              "did not write");
    expect_text("x.h5", "precious");
    ck_assert_int_eq(files_in_scratch(), 1);
}
END_TEST

/* Only root can play two users. */
START_TEST(spares_another_users_result)
{
    enum { NOBODY = 65534 };
    const mode_t folders[] = {0777, 01777}, files[] = {0644, 0666};
    sketch("result.h5", "@format = 'cgsolve solution'");
    ck_assert(chmod(".", folders[_i]) == 0 && chmod("result.h5", files[_i]) == 0 &&
              seteuid(NOBODY) == 0);
    const cgsolve_output_rules rules = {.size = sizeof rules, .force = _i};
    cgsolve_error error;
    const cgsolve_status status = cgsolve_check_output("result.h5", &rules, &error);
    ck_assert(seteuid(0) == 0);
    expect_failure(status, _i ? CGSOLVE_INVALID_ARGUMENT : CGSOLVE_FOREIGN_FILE, &error,
                   _i ? "another user's" : "protected");
}
END_TEST

START_TEST(leaves_no_draft_when_memory_is_short)
{
    struct rlimit original;
    getrlimit(RLIMIT_AS, &original);
    cgsolve_error error;
    setrlimit(RLIMIT_AS, &(struct rlimit){0, original.rlim_max});
    const cgsolve_status status = cgsolve_write_solution("x.h5", &sample_solution, &error);
    setrlimit(RLIMIT_AS, &original);
    expect_failure(status, CGSOLVE_NO_MEMORY, &error, "no memory");
    ck_assert_int_eq(files_in_scratch(), 0);
}
END_TEST

/* A limit on file size stands for the disk, and fills it at each stage of the writing. */
START_TEST(a_full_disk_changes_nothing)
{
    static const double zeros[20000];
    const rlim_t room[] = {0, 1000, 3000, 100000};
    save_text("result", "earlier");
    struct rlimit original;
    getrlimit(RLIMIT_FSIZE, &original);
    signal(SIGXFSZ, SIG_IGN);
    cgsolve_error errors[3];
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){room[_i], original.rlim_max});
    const cgsolve_status statuses[] = {
        cgsolve_write_bytes("result", zeros, sizeof zeros, &errors[0]),
        cgsolve_write_vector("result", "b", COUNT(zeros), zeros, &errors[1]),
        cgsolve_write_vector("result", "b", (int64_t)room[_i] / 8 + 1, zeros, &errors[2])};
    setrlimit(RLIMIT_FSIZE, &original);

    for (int k = 0; k < COUNT(statuses); k++)
        expect_failure(statuses[k], CGSOLVE_WRITE_FAILED, &errors[k], "^result: .*File too large");
    expect_text("result", "earlier");
    ck_assert_int_eq(files_in_scratch(), 1);
    MUST(cgsolve_write_vector("result", "b", 3, (double[]){1, 2, 3}, &error));
    expect_counting_rhs("result", 1);
}
END_TEST

void add_output_tests(TCase *tests)
{
    tcase_add_test(tests, spares_inputs_under_any_name);
    tcase_add_test(tests, spares_other_files_unless_forced);
    tcase_add_test(tests, knows_its_own_files);
    tcase_add_test(tests, refuses_what_cannot_be_a_file);
    tcase_add_test(tests, keeps_links_and_permissions);
    tcase_add_test(tests, follows_links_to_a_file_not_yet_made);
    tcase_add_test(tests, spares_a_file_that_has_appeared_meanwhile);
    if (geteuid() == 0)
        tcase_add_loop_test(tests, spares_another_users_result, 0, 2);
    tcase_add_test(tests, leaves_no_draft_when_memory_is_short);
    tcase_add_loop_test(tests, a_full_disk_changes_nothing, 0, 4);
}
