/* `mpiexec -n 3 test-mpi [DEVICE]`: the public calls give the bytes of one process. */
#include <math.h>
#include <string.h>

#include "cgsolve_mpi.h"
#include "expect.h"

enum { SIDE = 60, N = SIDE * 90, SKIPPED = 77 };

static const char *device_name;

/* Diffusion on a rectangle, with a diagonal that varies. */
static int pointers[N + 1], columns[5 * N];
static double values[5 * N], b[N];

static void make_system(void)
{
    int k = 0;
    for (int i = 0; i < N; i++) {
        const int across = i % SIDE;
        const int near[] = {i - SIDE, across > 0 ? i - 1 : -1, i, across < SIDE - 1 ? i + 1 : -1,
                            i + SIDE};
        for (int m = 0; m < 5; m++) {
            if (near[m] < 0 || near[m] >= N)
                continue;
            columns[k] = near[m];
            values[k++] = near[m] == i ? 4 + i % 7 / 64.0 : -1;
        }
        pointers[i + 1] = k;
        b[i] = 1.0 / (1 + i % 13);
    }
}

struct rows {
    int first, end;
};

/* It lasts until the next call. */
static cgsolve_matrix matrix_of(struct rows rows)
{
    static int own_pointers[N + 1];
    const int start = pointers[rows.first];
    for (int i = rows.first; i <= rows.end; i++)
        own_pointers[i - rows.first] = pointers[i] - start;
    return (cgsolve_matrix){.size = sizeof(cgsolve_matrix),
                            .format = CGSOLVE_CSR,
                            .n = N,
                            .own_rows = rows.end - rows.first,
                            .pointers = own_pointers,
                            .columns = columns + start,
                            .values = values + start};
}

enum partition { EVEN, UNEVEN, FIRST_HAS_NONE, LAST_HAS_ALL, PARTITIONS };

static int cut(enum partition partition, int rank, int count)
{
    if (rank == 0 || rank == count)
        return rank == 0 ? 0 : N;
    const int cuts[] = {[EVEN] = N * rank / count,
                        [UNEVEN] = N * rank * rank / (count * count) + 1,
                        [FIRST_HAS_NONE] = N * (rank - 1) / (count - 1),
                        [LAST_HAS_ALL] = 0};
    return cuts[partition];
}

static struct rows own_rows(enum partition partition, MPI_Comm comm)
{
    const int rank = rank_in(comm), count = ranks_in(comm);
    return (struct rows){cut(partition, rank, count), cut(partition, rank + 1, count)};
}

static cgsolve_result solve(cgsolve_device *device, struct rows rows, int preconditioner, double *x)
{
    const cgsolve_matrix a = matrix_of(rows);
    const cgsolve_setup_options options = {.size = sizeof options,
                                           .preconditioner = preconditioner};
    cgsolve_solver *solver = NULL;
    cgsolve_result result = {.size = sizeof result};
    MUST(cgsolve_solver_create(device, &a, &options, &solver, &error));
    MUST(cgsolve_solve(solver, b + rows.first, x + rows.first, NULL, &result, &error));
    cgsolve_solver_destroy(solver);
    EXPECT(result.reason == CGSOLVE_CONVERGED);
    return result;
}

static bool same_bytes(const void *one, const void *other, size_t bytes)
{
    return memcmp(one, other, bytes) == 0;
}

static void expect_bytes_of_one_process(cgsolve_device *device, struct rows rows,
                                        int preconditioner)
{
    static double whole[N], own[N];
    const cgsolve_device_options one_thread = {.size = sizeof one_thread, .threads = 1};
    cgsolve_device *alone = NULL;
    MUST(cgsolve_device_open("cpu", &one_thread, &alone, &error));
    const cgsolve_result wanted = solve(alone, (struct rows){0, N}, preconditioner, whole);
    cgsolve_device_close(alone);

    memset(own, 0, sizeof own);
    const cgsolve_result got = solve(device, rows, preconditioner, own);
    EXPECT(got.iterations == wanted.iterations && got.residual_norm == wanted.residual_norm);
    EXPECT(
        same_bytes(own + rows.first, whole + rows.first, (rows.end - rows.first) * sizeof(double)));
}

static void test_partitions(cgsolve_device *device)
{
    for (int partition = 0; partition < PARTITIONS; partition++)
        expect_bytes_of_one_process(device, own_rows(partition, MPI_COMM_WORLD), CGSOLVE_JACOBI);
}

static void test_preconditioners(cgsolve_device *device)
{
    for (int preconditioner = CGSOLVE_AUTO; preconditioner <= CGSOLVE_AMG; preconditioner++)
        expect_bytes_of_one_process(device, own_rows(UNEVEN, MPI_COMM_WORLD), preconditioner);
}

/* The even and the odd ranks solve apart, in reverse order, after their communicator is freed. */
static void test_parts_of_the_world(void)
{
    const int rank = rank_in(MPI_COMM_WORLD);
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    cgsolve_device *device = NULL;
    MUST(cgsolve_mpi_open_handle(MPI_Comm_c2f(half), device_name, NULL, &device, &error));
    cgsolve_device_info info = {.size = sizeof info};
    cgsolve_device_describe(device, &info);
    EXPECT(info.rank == rank_in(half) && info.ranks == ranks_in(half));

    const struct rows rows = own_rows(UNEVEN, half);
    MPI_Comm_free(&half);
    expect_bytes_of_one_process(device, rows, CGSOLVE_JACOBI);
    cgsolve_device_close(device);
}

static void expect_one_message(const cgsolve_error *error, const char *part)
{
    cgsolve_error first = *error;
    MPI_Bcast(first.message, sizeof first.message, MPI_CHAR, 0, MPI_COMM_WORLD);
    EXPECT(strcmp(error->message, first.message) == 0);
    expect(strstr(error->message, part), __FILE__, __LINE__, error->message);
}

static void test_bad_value_on_one_rank(cgsolve_device *device)
{
    const cgsolve_matrix a = matrix_of(own_rows(EVEN, MPI_COMM_WORLD));
    double *last = &values[pointers[N] - 1];
    const double good = *last;
    *last = NAN;
    cgsolve_solver *solver = NULL;
    cgsolve_error error = {""};
    EXPECT(cgsolve_solver_create(device, &a, NULL, &solver, &error) == CGSOLVE_INVALID_MATRIX);
    EXPECT(!solver);
    expect_one_message(&error, "5399");
    *last = good;
}

static void test_bad_name_on_one_rank(void)
{
    const bool is_last = rank_in(MPI_COMM_WORLD) == ranks_in(MPI_COMM_WORLD) - 1;
    cgsolve_device *device = NULL;
    cgsolve_error error = {""};
    EXPECT(cgsolve_mpi_open(MPI_COMM_WORLD, is_last ? "abacus" : device_name, NULL, &device,
                            &error) == CGSOLVE_INVALID_ARGUMENT);
    EXPECT(!device);
    expect_one_message(&error, "abacus");
}

static void report(const cgsolve_device *device)
{
    cgsolve_device_info info = {.size = sizeof info};
    cgsolve_device_describe(device, &info);
    if (info.rank == 0)
        printf("passed on %d ranks of %s, by %s\n", (int)info.ranks, info.name,
               info.gpu_to_gpu ? "NCCL" : "MPI");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    device_name = argc > 1 ? argv[1] : "cpu";
    cgsolve_device *device = NULL;
    cgsolve_error why = {""};
    const cgsolve_status status =
        cgsolve_mpi_open(MPI_COMM_WORLD, device_name, NULL, &device, &why);
    if (status == CGSOLVE_OK) {
        make_system();
        test_bad_value_on_one_rank(device);
        test_partitions(device);
        test_preconditioners(device);
        test_parts_of_the_world();
        test_bad_name_on_one_rank();
        report(device);
    } else {
        printf("%s: %s\n", status == CGSOLVE_NO_DEVICE ? "skipped" : "failed", why.message);
    }
    cgsolve_device_close(device);
    MPI_Finalize();
    return status == CGSOLVE_OK          ? EXIT_SUCCESS
           : status == CGSOLVE_NO_DEVICE ? SKIPPED
                                         : EXIT_FAILURE;
}
