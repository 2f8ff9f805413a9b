/* What does our fixed-order sum cost against an atomic one, and how many different answers does
 * each give? */
#include <set>
#include <vector>

#include "experiments/lab.cuh"

constexpr int VALUES = 1 << 24;
constexpr int VALUES_PER_THREAD = 16;
constexpr int RUNS = 1000;

/* Each block adds its part to the total, in whatever order the blocks finish. */
static __global__ void atomic_sum(const double *x, double *total)
{
    const double *mine = x + blockIdx.x * THREADS * VALUES_PER_THREAD + threadIdx.x;
    double sum = 0;
    for (int k = 0; k < VALUES_PER_THREAD; k++)
        sum += mine[k * THREADS];
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        atomicAdd(total, sum);
}

/* sum(x, total) finds *total zeroed. */
template <typename Sum> static void try_sum(const lab *lab, const char *name, Sum sum)
{
    const auto *x = static_cast<const double *>(lab->noise[CGSOLVE_DOUBLE]);
    auto *totals = static_cast<double *>(lab->scratch);
    timer timer = timer_on(lab->gpu.stream, lab->gpu.repeats);
    while (timer_wants_more(&timer)) {
        CUDA(cudaMemsetAsync(totals, 0, RUNS * sizeof *totals, (cudaStream_t)lab->gpu.stream));
        timer_start(&timer);
        for (int run = 0; run < RUNS; run++)
            sum(x, totals + run);
        timer_stop(&timer);
    }

    std::vector<double> results(RUNS);
    REQUIRE(cgsolve_device_copy(lab->gpu.device, results.data(), totals, RUNS * sizeof *totals,
                                &error));
    const std::set<double> answers(results.begin(), results.end());
    const double expected = noise_sum(lab, 0, VALUES, 1);
    const bool right =
        close_to(*answers.begin(), expected, 1e-10) && close_to(*answers.rbegin(), expected, 1e-10);
    const variant variant = {"sums", name, CGSOLVE_DOUBLE, VALUES, 1.0 * VALUES * sizeof *x, 0};
    lab_report(lab, &variant, vouch(timer_median(&timer) / RUNS, right, "%s: a wrong sum", name));
    report_number("answers", ", %.0f different", double(answers.size()));
    report_number("runs", " in %.0f runs", RUNS);
    report_end();
}

void ask_sums(const lab *lab)
{
    try_sum(lab, "fixed order: cgsolve_sum", [&](const double *x, double *total) {
        REQUIRE(cgsolve_sum(lab->gpu.device, CGSOLVE_DOUBLE, VALUES, x, total, &error));
    });
    try_sum(lab, "one atomicAdd a block", [&](const double *x, double *total) {
        launch(lab, atomic_sum, VALUES / VALUES_PER_THREAD, x, total);
    });
}
