/* Solves -u'' = 8 on [0, 1] with u = 0 at both ends, each rank bringing its own rows.
 *   mpicc ranks.c $(pkg-config --cflags --libs cgsolve_mpi) && mpiexec -n 4 ./a.out */
#include <cgsolve_mpi.h>
#include <stdio.h>

enum { N = 4095 };

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank, ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int first = N * rank / ranks, own_rows = N * (rank + 1) / ranks - first;

    static int pointers[N + 1], columns[3 * N];
    static double values[3 * N], b[N], u[N];
    for (int i = 0, k = 0; i < own_rows; i++) {
        const int row = first + i;
        for (int column = row > 0 ? row - 1 : 0; column <= row + 1 && column < N; column++) {
            columns[k] = column;
            values[k++] = column == row ? 2 : -1;
        }
        pointers[i + 1] = k;
        b[i] = 8.0 / (N + 1) / (N + 1);
    }
    const cgsolve_matrix a = {.size = sizeof a,
                              .format = CGSOLVE_CSR,
                              .n = N,
                              .own_rows = own_rows,
                              .pointers = pointers,
                              .columns = columns,
                              .values = values};

    cgsolve_device *device = NULL;
    cgsolve_solver *solver = NULL;
    cgsolve_result result = {.size = sizeof result};
    cgsolve_error error;
    const int failed = cgsolve_mpi_open(MPI_COMM_WORLD, "auto", NULL, &device, &error) ||
                       cgsolve_solver_create(device, &a, NULL, &solver, &error) ||
                       cgsolve_solve(solver, b, u, NULL, &result, &error);
    const int middle = N / 2 - first;
    if (failed && rank == 0) /* all ranks have the same message */
        fprintf(stderr, "%s\n", error.message);
    if (!failed && middle >= 0 && middle < own_rows)
        printf("%s: u(1/2) = %.4f\n", cgsolve_reason_name(result.reason), u[middle]);

    cgsolve_solver_destroy(solver);
    cgsolve_device_close(device);
    MPI_Finalize();
    return failed;
}
