// Steps the heat equation du/dt = Laplacian(u) + f by implicit Euler, with all data on the GPU.
// Our own kernels, cgsolve and cuBLAS share one stream, and each step starts from the last.
#include <cgsolve.h>
#include <cublas_v2.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>

constexpr int SIDE = 256, N = SIDE * SIDE, STEPS = 50;
constexpr int THREADS = 256, BLOCKS = N / THREADS;
constexpr double DT = 10; // in cells of unit size

static cgsolve_error error;

static void check(cgsolve_status status)
{
    if (status == CGSOLVE_OK)
        return;
    fprintf(stderr, "cgsolve: %s\n", error.message);
    exit(EXIT_FAILURE);
}

static void check(cudaError_t status)
{
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
    exit(EXIT_FAILURE);
}

static void check(cublasStatus_t status)
{
    if (status == CUBLAS_STATUS_SUCCESS)
        return;
    fprintf(stderr, "cuBLAS: %s\n", cublasGetStatusString(status));
    exit(EXIT_FAILURE);
}

// The diagonals 0, 1 and SIDE of I - DT Laplacian, aligned by column. The walls are insulated.
__global__ void assemble(double *diagonals)
{
    const int j = blockIdx.x * THREADS + threadIdx.x, x = j % SIDE, y = j / SIDE;
    const int neighbours = (x > 0) + (x < SIDE - 1) + (y > 0) + (y < SIDE - 1);
    diagonals[j] = 1 + DT * neighbours;
    diagonals[N + j] = x > 0 ? -DT : 0;
    diagonals[2 * N + j] = y > 0 ? -DT : 0;
}

// b = u + DT f, where f is a burner of unit power in one cell.
__global__ void add_source(const double *u, double *b, int burner)
{
    const int j = blockIdx.x * THREADS + threadIdx.x;
    b[j] = u[j] + (j == burner ? DT : 0);
}

static cgsolve_solver *set_up(cgsolve_device *device, cudaStream_t stream)
{
    double *diagonals;
    check(cudaMalloc(&diagonals, 3 * N * sizeof(double)));
    assemble<<<BLOCKS, THREADS, 0, stream>>>(diagonals);

    const int64_t offsets[] = {0, 1, SIDE};
    cgsolve_matrix a = {sizeof a};
    a.format = CGSOLVE_DIAGONALS;
    a.triangle = CGSOLVE_UPPER;
    a.n = N;
    a.diagonals = 3;
    a.offsets = offsets;
    a.values = diagonals;
    cgsolve_solver *solver;
    check(cgsolve_solver_create(device, &a, nullptr, &solver, &error));
    check(cudaFree(diagonals)); // the solver has its own copy
    return solver;
}

// Returns the heat in the plate at the end.
static double simulate(cgsolve_solver *solver, cudaStream_t stream)
{
    cublasHandle_t blas;
    check(cublasCreate(&blas));
    check(cublasSetStream(blas, stream));
    double *u, *b, heat = 0;
    check(cudaMalloc(&u, N * sizeof(double)));
    check(cudaMalloc(&b, N * sizeof(double)));
    check(cudaMemsetAsync(u, 0, N * sizeof(double), stream));

    cgsolve_solve_options options;
    cgsolve_solve_options_init(&options, sizeof options);
    options.use_guess = 1;
    for (int step = 1; step <= STEPS; step++) {
        add_source<<<BLOCKS, THREADS, 0, stream>>>(u, b, N / 2 + SIDE / 4 + step);
        cgsolve_result result = {sizeof result};
        check(cgsolve_solve(solver, b, u, &options, &result, &error));
        check(cublasDasum(blas, N, u, 1, &heat));
        if (step % 10 == 0 || result.reason != CGSOLVE_CONVERGED)
            printf("step %d: %s after %d iterations, heat %.4f\n", step,
                   cgsolve_reason_name(result.reason), int(result.iterations), heat);
    }

    check(cudaFree(u));
    check(cudaFree(b));
    check(cublasDestroy(blas));
    return heat;
}

int main()
{
    int gpus = 0;
    if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) {
        fputs("this example needs a GPU\n", stderr);
        return EXIT_FAILURE;
    }
    cudaStream_t stream;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    cgsolve_device_options options = {sizeof options};
    options.stream = stream;
    cgsolve_device *device;
    check(cgsolve_device_open("cuda", &options, &device, &error));
    cgsolve_solver *solver = set_up(device, stream);

    const double heat = simulate(solver, stream), supplied = STEPS * DT;
    printf("the plate holds %.4f of the %.4f supplied\n", heat, supplied);

    cgsolve_solver_destroy(solver);
    cgsolve_device_close(device);
    check(cudaStreamDestroy(stream));
    return fabs(heat - supplied) < 1e-4 * supplied ? EXIT_SUCCESS : EXIT_FAILURE;
}
