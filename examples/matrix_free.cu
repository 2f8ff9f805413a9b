// Solves -div(k grad u) = 1 on a square, with a kernel of our own for A, whose entries are never
// stored. The preconditioner is cgsolve's multigrid, set up for the simpler matrix with k = 1.
#include <cgsolve.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int SIDE = 512, N = SIDE * SIDE, THREADS = 256;
constexpr double H = 1.0 / (SIDE + 1);

static cgsolve_error error;

static void check(cgsolve_status status)
{
    if (status == CGSOLVE_OK)
        return;
    fprintf(stderr, "cgsolve: %s\n", error.message);
    exit(EXIT_FAILURE);
}

// On the face between two cells, whose coordinates add up to these. Both cells get the same value,
// which makes A symmetric.
__device__ double conductance(int x_sum, int y_sum)
{
    return 2 + sinpi(2 * H * x_sum) * cospi(H * y_sum);
}

// u is zero beyond the walls.
__global__ void diffuse(const double *u, double *out)
{
    const int i = blockIdx.x * THREADS + threadIdx.x, x = i % SIDE, y = i / SIDE;
    const auto flux = [&](int to_x, int to_y) {
        const bool inside = 0 <= to_x && to_x < SIDE && 0 <= to_y && to_y < SIDE;
        return conductance(x + to_x, y + to_y) * (u[i] - (inside ? u[to_y * SIDE + to_x] : 0));
    };
    out[i] = (flux(x - 1, y) + flux(x + 1, y) + flux(x, y - 1) + flux(x, y + 1)) / (H * H);
}

static int multiply(void *, const double *in, double *out, void *stream)
{
    diffuse<<<N / THREADS, THREADS, 0, cudaStream_t(stream)>>>(in, out);
    return cudaGetLastError();
}

// Both solvers are on one device, and so on one stream.
static int precondition(void *simpler, const double *in, double *out, void *)
{
    return cgsolve_precondition(static_cast<cgsolve_solver *>(simpler), in, out, nullptr);
}

static cgsolve_solver *set_up_laplacian(cgsolve_device *device)
{
    std::vector<double> diagonals(3 * N, -1 / (H * H));
    for (int j = 0; j < N; j++) {
        diagonals[j] *= -4;
        diagonals[N + j] *= j % SIDE > 0;
    }
    const int64_t offsets[] = {0, 1, SIDE};
    cgsolve_matrix a = {sizeof a, CGSOLVE_DIAGONALS, CGSOLVE_UPPER, N, diagonals.data()};
    a.diagonals = 3;
    a.offsets = offsets;
    cgsolve_solver *solver;
    check(cgsolve_solver_create(device, &a, nullptr, &solver, &error));
    return solver;
}

int main()
{
    cgsolve_device *device;
    if (cgsolve_device_open("cuda", nullptr, &device, &error) != CGSOLVE_OK) {
        fprintf(stderr, "this example needs a GPU: %s\n", error.message);
        return EXIT_FAILURE;
    }
    cgsolve_solver *simpler = set_up_laplacian(device), *solver;

    const cgsolve_callback product = {sizeof product, multiply, nullptr, CGSOLVE_DEVICE_MEMORY};
    const cgsolve_callback inverse = {sizeof inverse, precondition, simpler, CGSOLVE_DEVICE_MEMORY};
    cgsolve_matrix a = {sizeof a, CGSOLVE_MATRIX_FREE};
    a.n = N;
    a.product = &product;
    cgsolve_setup_options options = {sizeof options};
    options.inverse = &inverse;
    check(cgsolve_solver_create(device, &a, &options, &solver, &error));

    std::vector<double> b(N, 1), u(N);
    cgsolve_result result = {sizeof result};
    check(cgsolve_solve(solver, b.data(), u.data(), nullptr, &result, &error));
    printf("%s after %d iterations, with u = %.5f in the middle\n",
           cgsolve_reason_name(result.reason), int(result.iterations), u[N / 2 + SIDE / 2]);

    cgsolve_solver_destroy(solver);
    cgsolve_solver_destroy(simpler);
    cgsolve_device_close(device);
    return result.reason == CGSOLVE_CONVERGED ? EXIT_SUCCESS : EXIT_FAILURE;
}
