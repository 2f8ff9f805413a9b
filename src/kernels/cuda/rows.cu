// A CUDA kernel for each row function and form, in the precision that SINGLE names.
#include "kernels/cuda/visit.cuh"

namespace
{

// The fewer blocks share a multiprocessor, the more registers each has to keep loads in flight.
// Where there is little to load, inner tiles get code of their own, without the bounds tests.
struct pace {
    int blocks;
    bool spares_tests;
};

[[maybe_unused]] CONSTANT pace pace_of(kernel id, int form)
{
    const bool advances =
        id == ADVANCE || id == ADVANCE_NARROW || id == ADVANCE_EVEN || id == ADVANCE_ODD;
    const int uppers = form & UNROLLED_BITS;
    const bool table = form & TABLE;
    if (!advances || uppers < 2)
        return {table && uppers == MOST_UNROLLED ? 2 : 4, table};
    if (SINGLE || (table && id == ADVANCE_EVEN))
        return {4, true};
    return {2, table};
}

ROW int own_block(const step &step)
{
    return step.backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
}

// A block is a tile, and leaves its share of each total for launch_finish.
template <kernel id, int form>
__global__ void __launch_bounds__(THREADS, pace_of(id, form).blocks)
    by_tiles(const __grid_constant__ step step, double *partials, int pitch)
{
    constexpr outputs results = outputs_of(id, form);
    constexpr int totals = results.sums + results.maxima;
    constexpr int inner = pace_of(id, form).spares_tests ? form | INNER : form;
    __shared__ double folds[totals > 0 ? totals * THREADS : 1];

    wait_for_turn();
    if (step.skip && *step.skip)
        return;
    const auto *in = rows_of<id>::inputs_of(step);
    const int tile = own_block(step), first = tile * TILE + threadIdx.x;
    if (inner != form && is_inner(&step, tile))
        visit<id, inner, ROWS_PER_THREAD>(in, step.out, first, step.rows, folds + threadIdx.x);
    else
        visit<id, form, ROWS_PER_THREAD>(in, step.out, first, step.rows, folds + threadIdx.x);
    if constexpr (totals > 0) {
        __syncthreads();
        const int t = threadIdx.x / WARP;
        if (t < totals) {
            const double sum =
                fold_in_warp<THREADS>(folds + t * THREADS, THREADS, t >= results.sums);
            if (threadIdx.x % WARP == 0)
                partials[t * pitch + tile] = sum;
        }
    }
}

// A thread is a row.
template <kernel id, int form>
__global__ __launch_bounds__(THREADS) void by_rows(const __grid_constant__ step step)
{
    wait_for_turn();
    const int i = own_block(step) * THREADS + threadIdx.x;
    if (i < step.rows && !(step.skip && *step.skip))
        visit<id, form, 1>(rows_of<id>::inputs_of(step), step.out, i, step.rows, nullptr);
}

// Sums need tiles. Otherwise, tiles pay for short rows once there are enough to fill the card.
template <kernel id, int form> cudaError_t launch_form(const launch *launch, const step *step)
{
    constexpr outputs results = outputs_of(id, form);
    constexpr bool needs_tiles = results.sums + results.maxima > 0;
    constexpr bool short_rows = (form & UNROLLED_BITS) <= 4 && form < SLICED;
    const card &card = launch->card;
    const int tiles = tiles_of(step->rows);
    const bool fills = tiles * THREADS >= card.multiprocessors * card.threads_per_multiprocessor;

    if constexpr (needs_tiles || (results.stores > 0 && short_rows))
        if (needs_tiles || fills)
            return start(launch, by_tiles<id, form>, tiles, THREADS, 0, *step, launch->partials,
                         launch->pitch);
    if constexpr (!needs_tiles)
        return start(launch, by_rows<id, form>, (step->rows - 1) / THREADS + 1, THREADS, 0, *step);
    return cudaErrorInvalidValue;
}

} // namespace

#define FORM_CASE(id, form) \
    case form:              \
        return launch_form<id, form>(launch, step);
#define PLAIN_CASE(id, ...) \
    case id:                \
        return launch_form<id, ANY>(launch, step);
#define SHAPED_CASE(id, function, member, FORMS, ...) \
    case id:                                          \
        switch (step->in.shape.form) {                \
            FORMS(FORM_CASE, id)                      \
        }                                             \
        return launch_form<id, ANY>(launch, step);

cudaError_t IN_THIS_PRECISION(launch_rows)(const launch *launch, const step *step)
{
    switch (step->kernel) {
        COMPILED_KERNELS(PLAIN_CASE, SHAPED_CASE)
    default:
        return cudaErrorInvalidValue;
    }
}
