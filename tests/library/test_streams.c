/* The library among the caller's own CUDA work: its contexts, its streams and its graphs. */
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include "kernels/cuda/gpu.h"
#include "solving.h"

#define CUDA(call) ck_assert_int_eq(call, cudaSuccess)

enum { N = 1 << 21 };

static double *filled(int n, double value)
{
    double *values = scratch(n, sizeof *values);
    for (int i = 0; i < n; i++)
        values[i] = value;
    return values;
}

static void doze(UNUSED void *nothing)
{
    usleep(50000);
}

static void hold_up(cudaStream_t stream)
{
    CUDA(cudaLaunchHostFunc(stream, doze, NULL));
}

static void in_a_new_thread(void *(*work)(void *), void *argument)
{
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, work, argument), 0);
    pthread_join(thread, NULL);
}

static void *solve_and_ask_for_the_context(void *context)
{
    cgsolve_device *device = NULL;
    const struct model model = band_model(100, 2, 1, 0.1);
    MUST(cgsolve_device_open("cuda:0", NULL, &device, &error));
    solve(&model, (struct request){.device = device});
    cgsolve_device_close(device);
    int (*get_current)(void **) = NULL;
    *(void **)&get_current = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuCtxGetCurrent");
    get_current(context);
    return NULL;
}

START_TEST(a_thread_with_no_context_is_left_with_none)
{
    void *context = &context;
    in_a_new_thread(solve_and_ask_for_the_context, &context);
    ck_assert_ptr_null(context);
}
END_TEST

START_TEST(our_stream_is_ordered_both_ways_with_either_default_one)
{
    cudaStream_t callers = _i ? cudaStreamPerThread : cudaStreamLegacy;
    const size_t bytes = N * sizeof(double);
    double *ones = device_copy(filled(N, 1), bytes), *x = device_copy(filled(N, 0), bytes);
    double *y = device_copy(x, bytes), *seen = device_copy(x, bytes);
    MUST(cgsolve_axpy(test_device, CGSOLVE_DOUBLE, N, 2, x, y, &error)); /* loads the kernel */
    hold_up(callers);
    CUDA(cudaMemcpyAsync(x, ones, bytes, cudaMemcpyDefault, callers));
    MUST(cgsolve_axpy(test_device, CGSOLVE_DOUBLE, N, 2, x, y, &error));
    hold_up(test_device->stream);
    MUST(cgsolve_axpy(test_device, CGSOLVE_DOUBLE, N, 3, x, y, &error));
    CUDA(cudaMemcpyAsync(seen, y, bytes, cudaMemcpyDefault, callers));
    CUDA(cudaDeviceSynchronize());
    assert_same_values(host_copy(seen, bytes), filled(N, 5), N);
}
END_TEST

struct reading {
    cgsolve_device *device;
    double *to, *from;
};

static void *read_twice(void *argument)
{
    const struct reading *r = argument;
    for (int k = 0; k < 2; k++)
        MUST(cgsolve_device_copy(r->device, r->to, r->from, 64, &error));
    return NULL;
}

START_TEST(an_upload_in_flight_is_safe_from_its_owner_and_from_other_threads)
{
    const cgsolve_device_options options = {sizeof options, .stream = cudaStreamPerThread};
    struct reading reading = {NULL, filled(8, 0), device_copy(filled(8, 7), 64)};
    MUST(cgsolve_device_open("cuda", &options, &reading.device, &error));
    read_twice(&reading);
    double *target = device_copy(filled(8, 0), 64), *source = filled(8, 1);
    struct queue queue = {reading.device};
    queue_enter(&queue);
    hold_up(cudaStreamPerThread);
    queue_copy(&queue, target, source, 64);
    ck_assert_int_eq(queue_leave(&queue, NULL), CGSOLVE_OK);
    memset(source, 0, 64);
    in_a_new_thread(read_twice, &reading);
    cgsolve_device_close(reading.device);
    assert_same_values(host_copy(target, 64), filled(8, 1), 8);
    assert_same_values(reading.to, filled(8, 7), 8);
}
END_TEST

/* On the caller's stream, on ours, and on the per-thread default one. */
START_TEST(the_first_dot_may_be_captured_and_the_graph_outlasts_later_ones)
{
    cgsolve_device_options options = {sizeof options};
    cgsolve_device *device = NULL;
    if (_i == 0)
        CUDA(cudaStreamCreateWithFlags((cudaStream_t *)&options.stream, cudaStreamNonBlocking));
    MUST(cgsolve_device_open("cuda", &options, &device, &error));
    cudaStream_t stream = _i < 2 ? device->stream : cudaStreamPerThread;
    double *x = device_copy(filled(N, 1), N * sizeof *x), *y = device_copy(x, N * sizeof *x);
    double *dot = device_copy(x, sizeof *x), larger_dot = 0;

    cudaGraph_t graph = NULL;
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    MUST(cgsolve_axpy(device, CGSOLVE_DOUBLE, 5000, 1, x, y, &error));
    MUST(cgsolve_dot(device, CGSOLVE_DOUBLE, 5000, x, y, dot, &error));
    CUDA(cudaStreamEndCapture(stream, &graph));
    MUST(cgsolve_dot(device, CGSOLVE_DOUBLE, N, x, y, &larger_dot, &error));
    ck_assert_double_eq(larger_dot, N);

    cudaGraphExec_t executable = NULL;
    CUDA(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    for (int launch = 1; launch <= 3; launch++) {
        CUDA(cudaGraphLaunch(executable, stream));
        CUDA(cudaStreamSynchronize(stream));
        ck_assert_double_eq(*(double *)host_copy(dot, sizeof *dot), 5000 * (1 + launch));
    }
    CUDA(cudaGraphExecDestroy(executable));
    CUDA(cudaGraphDestroy(graph));
    cgsolve_device_close(device);
    if (options.stream)
        CUDA(cudaStreamDestroy(options.stream));
}
END_TEST

static int hold_up_the_stream(UNUSED void *context, UNUSED const cgsolve_progress *progress)
{
    hold_up(test_device->stream);
    return 0;
}

START_TEST(nothing_is_left_in_the_stream_when_a_solve_returns)
{
    const struct model model = band_model(100, 2, 1, 0.1);
    cgsolve_solver *solver = solver_for(&model, (struct request){0});
    const cgsolve_solve_options options = {sizeof options, 1e-8, .max_iterations = -1,
                                           .monitor = hold_up_the_stream};
    MUST(cgsolve_solve(solver, model.b, device_copy(model.b, model.n * sizeof(double)), &options,
                       NULL, &error));
    CUDA(cudaStreamQuery(test_device->stream));
    cgsolve_solver_destroy(solver);
}
END_TEST

struct adding {
    double *x, *y;
    int times;
};

static void *add_without_waiting(void *argument)
{
    const struct adding *a = argument;
    for (int k = 0; k < a->times; k++)
        cgsolve_axpy(test_device, CGSOLVE_DOUBLE, N, 1, a->x, a->y, NULL);
    return NULL;
}

/* The driver takes down a thread's default stream as the thread ends, while others are at work. */
START_TEST(a_thread_may_end_with_its_work_in_flight)
{
    enum { ROUNDS = 10, ADDERS = 20 };
    const size_t bytes = N * sizeof(double);
    const struct model model = lattice_model((struct lattice){{40, 35, 1}});
    struct adding adding = {device_copy(filled(N, 1), bytes), device_copy(filled(N, 0), bytes),
                            .times = _i ? 10 : 1};
    struct thread_job jobs[4];
    pthread_t threads[COUNT(jobs)];
    for (int k = 0; k < COUNT(jobs); k++)
        jobs[k] = (struct thread_job){as_csr(&model),     {sizeof jobs->options}, model.b,
                                      filled(model.n, 0), .solvers = 4,           .solves = 1};
    for (int round = 0; round < ROUNDS; round++) {
        for (int k = 0; k < COUNT(jobs); k++)
            ck_assert_int_eq(pthread_create(&threads[k], NULL, run_thread_job, &jobs[k]), 0);
        for (int k = 0; k < ADDERS; k++)
            in_a_new_thread(add_without_waiting, &adding);
        for (int k = 0; k < COUNT(jobs); k++) {
            pthread_join(threads[k], NULL);
            ck_assert_int_eq(jobs[k].status, CGSOLVE_OK);
        }
    }
    assert_same_values(host_copy(adding.y, bytes), filled(N, ROUNDS * ADDERS * adding.times), N);
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_test(tests, a_thread_with_no_context_is_left_with_none);
    tcase_add_loop_test(tests, our_stream_is_ordered_both_ways_with_either_default_one, 0, 2);
    tcase_add_test(tests, an_upload_in_flight_is_safe_from_its_owner_and_from_other_threads);
    tcase_add_loop_test(tests, the_first_dot_may_be_captured_and_the_graph_outlasts_later_ones, 0,
                        3);
    tcase_add_loop_test(tests, a_thread_may_end_with_its_work_in_flight, 0, 2);
    tcase_add_test(tests, nothing_is_left_in_the_stream_when_a_solve_returns);
}
