/* `mpiexec -n 3 test-transport [huge]`: the cgsolve_ranks that cgsolve_mpi_open fills in, with this
 * file in the place of the solver, and a mock in that of NCCL. `huge` needs 5 GB of memory. */
#include <omp.h>
#include <sched.h>
#include <string.h>

#include "cgsolve_mpi.h"
#include "expect.h"
#include "mock_nccl.h"

static int rank, count;
static bool is_last;
static cgsolve_ranks ranks;
static int64_t threads;
static void *const a_stream = &ranks;

cgsolve_status cgsolve_device_open(const char *name, const cgsolve_device_options *options,
                                   cgsolve_device **device, cgsolve_error *error)
{
    EXPECT(name && device && error && options->size == sizeof *options);
    ranks = *options->ranks;
    threads = options->threads;
    return CGSOLVE_OK;
}

static void open_world(const cgsolve_device_options *options)
{
    cgsolve_device *device = NULL;
    MUST(cgsolve_mpi_open(MPI_COMM_WORLD, "cpu", options, &device, &error));
    EXPECT(ranks.rank == rank && ranks.count == count && ranks.rank_on_host == rank);
    mock_nccl = (struct mock_nccl){.version = 22809, .failing = ""};
}

static void close_world(void)
{
    ranks.close(ranks.context);
    EXPECT(mock_nccl.made == mock_nccl.destroyed + mock_nccl.aborted);
}

static void expect_refusal(MPI_Comm comm, const cgsolve_device_options *options, const char *why)
{
    cgsolve_device *device = NULL;
    cgsolve_error error = {""};
    EXPECT(cgsolve_mpi_open(comm, "cpu", options, &device, &error) == CGSOLVE_INVALID_ARGUMENT);
    expect(strstr(error.message, why), __FILE__, __LINE__, error.message);
}

static void test_refusals(void)
{
    expect_refusal(MPI_COMM_NULL, NULL, "MPI_COMM_NULL");
    expect_refusal(MPI_COMM_WORLD, is_last ? &(cgsolve_device_options){.size = 3} : NULL,
                   "size is 3");

    MPI_Comm half = MPI_COMM_NULL, between = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &between);
    expect_refusal(between, NULL, "intercommunicator");
    MPI_Comm_free(&between);
    MPI_Comm_free(&half);
}

static int64_t threads_given(int64_t asked)
{
    const cgsolve_device_options of_release_1_0 = {
        .size = offsetof(cgsolve_device_options, ranks), .threads = asked, .ranks = &ranks};
    open_world(&of_release_1_0);
    close_world();
    return threads;
}

static void test_threads(void)
{
    cpu_set_t cores;
    EXPECT(sched_getaffinity(0, sizeof cores, &cores) == 0);
    const int share = CPU_COUNT(&cores) / count;
    omp_set_num_threads(1000);
    unsetenv("OMP_NUM_THREADS");
    EXPECT(threads_given(0) == (share > 0 ? share : 1));
    EXPECT(threads_given(7) == 7);
    setenv("OMP_NUM_THREADS", "1000", 1);
    EXPECT(threads_given(0) == 1000);
}

static void expect_reductions(void *stream)
{
    int64_t sums[] = {rank, rank < 2 ? INT64_MAX : 0}, most[] = {rank - 1, -5 - rank};
    EXPECT(ranks.reduce(ranks.context, sums, 2, CGSOLVE_SUM, stream) == 0);
    EXPECT(sums[0] == count * (count - 1) / 2 && sums[1] == -2);
    EXPECT(ranks.reduce(ranks.context, most, 2, CGSOLVE_MAXIMUM, stream) == 0);
    EXPECT(most[0] == count - 2 && most[1] == -5);
}

enum { MANY = 600 };

/* Each rank sends this many messages to the next, which must get them in order. */
static void expect_ring(int length, void *stream)
{
    const int next = (rank + 1) % count, previous = (rank + count - 1) % count;
    int out[MANY], in[MANY];
    cgsolve_message messages[2 * MANY] = {0};
    for (int i = 0; i < length; i++) {
        out[i] = MANY * rank + i;
        in[i] = -1;
        messages[i] = (cgsolve_message){next, 0, &out[i], sizeof(int)};
        messages[length + i] = (cgsolve_message){previous, 1, &in[i], sizeof(int)};
    }
    EXPECT(ranks.exchange(ranks.context, messages, 2 * length, stream) == 0);
    for (int i = 0; i < length; i++)
        EXPECT(in[i] == MANY * previous + i);
}

static void test_host_memory(void)
{
    open_world(NULL);
    expect_reductions(NULL);
    expect_ring(0, NULL);
    expect_ring(3, NULL);
    expect_ring(MANY, NULL);
    close_world();
}

/* Run it on two ranks. */
static void test_huge(void)
{
    const int64_t length = (INT64_C(1) << 28) + 3;
    int64_t *words = calloc(length, sizeof *words);
    EXPECT(words && count == 2);
    for (int64_t i = 0; rank == 0 && i < length; i++)
        words[i] = i;
    open_world(NULL);
    const cgsolve_message message = {1 - rank, rank, words, length * sizeof *words};
    EXPECT(ranks.exchange(ranks.context, &message, 1, NULL) == 0);
    EXPECT(ranks.reduce(ranks.context, words, length, CGSOLVE_SUM, NULL) == 0);
    close_world();
    for (int64_t i = 0; i < length; i++)
        EXPECT(words[i] == 2 * i);
    free(words);
}

static const char *own_gpu(void)
{
    static char uuid[33];
    snprintf(uuid, sizeof uuid, "%032x", rank);
    return uuid;
}

static bool connects(const char *gpu, int version, const char *failing)
{
    open_world(NULL);
    mock_nccl.version = version;
    mock_nccl.failing = failing;
    const bool connected = ranks.connect(ranks.context, gpu);
    close_world();
    EXPECT(mock_nccl.destroyed == connected);
    return connected;
}

static void test_connecting(void)
{
    unsetenv("NCCL_HOSTID");
    unsetenv("NCCL_MULTI_RANK_GPU_ENABLE");
    EXPECT(connects(own_gpu(), 22809, ""));
    EXPECT(!connects(is_last ? NULL : own_gpu(), 22809, ""));
    EXPECT(!connects(own_gpu(), is_last ? 2804 : 22809, ""));
    EXPECT(!connects(own_gpu(), 22809, "ncclGetUniqueId"));
    EXPECT(!connects(own_gpu(), 22809, is_last ? "ncclCommInitRank" : ""));

    const char *gpu = rank < 2 ? "shared" : own_gpu();
    EXPECT(!connects(gpu, 23000, ""));
    setenv("NCCL_MULTI_RANK_GPU_ENABLE", "1", 1);
    EXPECT(connects(gpu, 23000, ""));
    EXPECT(!connects(gpu, 22809, ""));
    setenv("NCCL_HOSTID", own_gpu(), 1);
    EXPECT(connects(gpu, 22809, ""));
}

static void open_gpus(void)
{
    open_world(NULL);
    EXPECT(ranks.connect(ranks.context, own_gpu()));
    expect_reductions(a_stream);
    expect_ring(3, a_stream);
    EXPECT(!ranks.alarm(ranks.context, 0));
    MPI_Barrier(MPI_COMM_WORLD);
}

enum mishap { ONE_RAISES, ALL_RAISE, ASYNC_ERROR, REDUCING_FAILS, SENDING_FAILS, MISHAPS };

static void test_alarm(enum mishap mishap)
{
    int64_t word = 0;
    const cgsolve_message message = {(rank + 1) % count, 0, &word, sizeof word};
    open_gpus();
    mock_nccl.has_graph = true;
    mock_nccl.failing = mishap == REDUCING_FAILS ? "ncclAllReduce" : "ncclSend";
    mock_nccl.async_error = is_last && mishap == ASYNC_ERROR ? 6 : 0;
    if (mishap == ALL_RAISE || (is_last && mishap == ONE_RAISES))
        EXPECT(ranks.alarm(ranks.context, 1));
    if (is_last && mishap == REDUCING_FAILS)
        EXPECT(ranks.reduce(ranks.context, &word, 1, CGSOLVE_SUM, a_stream));
    if (is_last && mishap == SENDING_FAILS)
        EXPECT(ranks.exchange(ranks.context, &message, 1, a_stream));

    while (!ranks.alarm(ranks.context, 0) || !mock_nccl.is_cancelled)
        sched_yield();
    EXPECT(ranks.reduce(ranks.context, &word, 1, CGSOLVE_SUM, a_stream));
    EXPECT(ranks.exchange(ranks.context, &message, 1, a_stream));
    expect_reductions(NULL);
    expect_ring(3, NULL);
    mock_nccl.has_graph = false;
    close_world();
    EXPECT(mock_nccl.aborted == 1);
}

/* ncclCommDestroy might wait for the rank that has aborted. */
static void test_unheard_alarm(void)
{
    open_gpus();
    if (is_last)
        EXPECT(ranks.alarm(ranks.context, 1));
    close_world();
    EXPECT(mock_nccl.aborted == 1);
}

int main(int argc, char **argv)
{
    expect_refusal(MPI_COMM_WORLD, NULL, "not initialised");
    MPI_Init(&argc, &argv);
    rank = rank_in(MPI_COMM_WORLD);
    count = ranks_in(MPI_COMM_WORLD);
    is_last = rank == count - 1;
    EXPECT(count > 1);

    test_refusals();
    test_threads();
    test_host_memory();
    if (argc > 1 && strcmp(argv[1], "huge") == 0)
        test_huge();
    test_connecting();
    for (int mishap = 0; mishap < MISHAPS; mishap++)
        test_alarm(mishap);
    test_unheard_alarm();

    open_gpus();
    MPI_Finalize();
    expect_refusal(MPI_COMM_WORLD, NULL, "finalised");
    EXPECT(ranks.reduce(ranks.context, &threads, 1, CGSOLVE_SUM, NULL));
    close_world(); /* too late, as by a garbage collector, and yet harmless */
    return EXIT_SUCCESS;
}
