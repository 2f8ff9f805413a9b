/* A process that may have few threads, or little memory. The linker makes the test's seem so. */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>

#include "kernels/runtime/backend.h"
#include "kernels/runtime/threads.h"
#include "solving.h"

static int threads_left = INT32_MAX;
static const char *const (*files)[2]; /* paths and their texts, if the kernel's are to be hidden */

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
FILE *__real_fopen(const char *path, const char *mode);

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *how, void *(*work)(void *),
                          void *argument)
{
    return threads_left-- > 0 ? __real_pthread_create(thread, how, work, argument) : EAGAIN;
}

FILE *__wrap_fopen(const char *path, const char *mode)
{
    for (const char *const(*file)[2] = files; file && (*file)[0]; file++)
        if (strcmp(path, (*file)[0]) == 0)
            return fmemopen((char *)(*file)[1], strlen((*file)[1]), "r");
    return files ? NULL : __real_fopen(path, mode);
}
// NOLINTEND(bugprone-reserved-identifier)

static void *solve_on_many_threads(void *granted)
{
    const struct model model = lattice_model((struct lattice){{40, 40, 40}});
    const cgsolve_device_options options = {sizeof options, .threads = 16};
    struct request request = {0};
    threads_left = *(int *)granted;
    MUST(cgsolve_device_open("cpu", &options, &request.device, &error));
    const struct outcome outcome = solve(&model, request), plain = solve_plainly(&model, request);
    cgsolve_device_close(request.device);
    assert_same_bits(&model, &outcome, &plain);
    *(int *)granted = threads_that_start(options.threads);
    threads_left = INT32_MAX;
    return NULL;
}

START_TEST(a_solve_goes_on_with_the_threads_that_start)
{
    static const int cases[][2] = {{0, 1}, {5, 3}, {100, 16}};
    int threads = cases[_i][0];
    pthread_t thread;
    ck_assert_int_eq(__real_pthread_create(&thread, NULL, solve_on_many_threads, &threads), 0);
    pthread_join(thread, NULL);
    ck_assert_int_eq(threads, cases[_i][1]);
}
END_TEST

START_TEST(a_control_groups_limit_is_the_cpus_memory)
{
    static const char *const cases[][4][2] = {
        {{"/proc/self/cgroup", "0::/\n"}, {"/sys/fs/cgroup/memory.max", "5000000\n"}},
        {{"/proc/self/cgroup", "0::/job/step\n"},
         {"/sys/fs/cgroup/job/step/memory.max", "max\n"},
         {"/sys/fs/cgroup/job/memory.max", "5000000\n"}},
        {{"/proc/self/cgroup", "5:pids:/other\n4:memory:/job\n0::/\n"},
         {"/sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000000\n"},
         {"/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"}}};
    cgsolve_device *device = NULL;
    files = cases[_i];
    MUST(cgsolve_device_open("cpu", NULL, &device, &error));
    files = NULL;

    const struct model model = band_model(100000, 1, 1, 0.1);
    const cgsolve_matrix matrix = as_csr(&model);
    cgsolve_solver *solver = NULL;
    cgsolve_error error;
    ck_assert_int_eq(cgsolve_solver_create(device, &matrix, NULL, &solver, &error),
                     CGSOLVE_NO_MEMORY);
    cgsolve_device_close(device);
    ck_assert_msg(strstr(error.message, "has only 5000000"), "%s", error.message);
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_loop_test(tests, a_solve_goes_on_with_the_threads_that_start, 0, 3);
    tcase_add_loop_test(tests, a_control_groups_limit_is_the_cpus_memory, 0, 3);
}
