// Multigrid's coarse levels in one block, where a barrier takes the place of a launch.
#include "kernels/cuda/visit.cuh"

namespace
{

constexpr int CHAIN_THREADS = 512;
constexpr int CHAIN_ROWS = 2 * CHAIN_THREADS;

template <kernel id, int form> ROW void run_form(const step &step)
{
    for (int i = threadIdx.x; i < step.rows; i += CHAIN_THREADS)
        visit<id, form, 1>(rows_of<id>::inputs_of(step), step.out, i, step.rows, nullptr);
}

#define FORM_CASE(id, form) \
    case form:              \
        return run_form<id, form>(step);
#define KERNEL_CASE(id, function, member, FORMS, ...) \
    case id:                                          \
        switch (step.in.shape.form) {                 \
            FORMS(FORM_CASE, id)                      \
        }                                             \
        return run_form<id, ANY>(step);

ROW void run_step(const step &step)
{
    switch (step.kernel) {
        CYCLE_KERNELS(KERNEL_CASE)
    default:
        return;
    }
}

__global__ __launch_bounds__(CHAIN_THREADS) void chain(const step *steps, int count)
{
    extern __shared__ int64_t words[];
    static_assert(LONGEST_CHAIN * sizeof(step) <= 48 * 1024);
    // The steps never change, so they can be fetched before it is this kernel's turn.
    for (size_t k = threadIdx.x; k < count * sizeof(step) / sizeof *words; k += CHAIN_THREADS)
        words[k] = reinterpret_cast<const int64_t *>(steps)[k];
    __syncthreads();
    const step *own = reinterpret_cast<const step *>(words);

    wait_for_turn();
    if (own->skip && *own->skip)
        return;
    for (int k = 0; k < count; k++) {
        run_step(own[k]);
        __syncthreads();
    }
}

} // namespace

#define IS_KERNEL(id, ...) step->kernel == id ||

bool fits_chain(const step *step)
{
    const bool in_cycle = CYCLE_KERNELS(IS_KERNEL) false;
    const bool transfers = step->kernel == RESTRICT || step->kernel == PROLONG;
    const int *fine = step->in.transfer.fine;
    return in_cycle && (transfers ? fine[0] * fine[1] * fine[2] : step->rows) <= CHAIN_ROWS;
}

cudaError_t launch_chain(const launch *launch, const step *steps, int count)
{
    return start(launch, chain, 1, CHAIN_THREADS, count * sizeof(step), steps, count);
}
