// Makes a CUDA kernel for each row function and form of a feature. The build compiles this file for
// each feature and type, with ROWS naming the feature's rows.h.
#include "kernels/cuda/teams.cuh"
#include ROWS

namespace
{

COMPILED_KERNELS(DEFINE_ROWS)

template <class Rows, int form>
constexpr occupancy tuned = occupancy_of(static_cast<const typename Rows::inputs *>(nullptr), form);

// A block is a tile, and leaves its share of each total.
template <class Rows, int form, int blocks, int inner>
__global__ void __launch_bounds__(THREADS, blocks)
    by_tiles(const __grid_constant__ typename Rows::inputs in, const step step, double *partials,
             int pitch)
{
    constexpr int totals = count_totals(Rows::traits);
    __shared__ double folds[totals > 0 ? totals * THREADS : 1];

    wait_for_turn();
    if (step.skip && *step.skip)
        return;
    const int tile = own_block(step), first = start_of_tile(&step.shape, tile) + threadIdx.x;
    if (inner != form && is_inner(step.shape, tile))
        run_rows<Rows, inner, ROWS_PER_THREAD>(&in, first, step.shape.rows, folds + threadIdx.x);
    else
        run_rows<Rows, form, ROWS_PER_THREAD>(&in, first, step.shape.rows, folds + threadIdx.x);
    leave_tile_sums<Rows::traits>(folds, partials + tile, pitch);
}

// A thread is a row.
template <class Rows, int form>
__global__ void __launch_bounds__(THREADS)
    by_rows(const __grid_constant__ typename Rows::inputs in, const step step)
{
    wait_for_turn();
    const int i = step.shape.first + own_block(step) * THREADS + threadIdx.x;
    if (i < step.shape.rows && !(step.skip && *step.skip))
        run_rows<Rows, form, 1>(&in, i, step.shape.rows, nullptr);
}

template <class Rows, int form> cudaError_t launch_form(const launch *launch, const step *step)
{
    constexpr bool has_totals = count_totals(Rows::traits) > 0, has_teams = Rows::traits & TEAMS;
    constexpr int blocks = tuned<Rows, form>.blocks;
    constexpr int inner = tuned<Rows, form>.spares_tests ? form | INNER : form;
    const auto &in = *static_cast<const typename Rows::inputs *>(step->in);
    const int rows = rows_to_run(&step->shape);

    if constexpr (has_teams)
        return start(launch, by_teams<Rows, form>, (rows - 1) / rows_of_block<Rows, form> + 1,
                     THREADS, 0, in, *step, launch->partials, launch->pitch);
    else if constexpr (has_totals || may_be_tiled(Rows::traits, form))
        if (has_totals || launch->tiled)
            return start(launch, by_tiles<Rows, form, blocks, inner>, tiles_of(rows), THREADS, 0,
                         in, *step, launch->partials, launch->pitch);
    if constexpr (!has_totals && !has_teams)
        return start(launch, by_rows<Rows, form>, (rows - 1) / THREADS + 1, THREADS, 0, in, *step);
    return cudaErrorInvalidValue;
}

} // namespace

#define CASE(form) \
    case form:     \
        return launch_form<Rows, form>(launch, step);
#define STAMP(id, function, inputs, FORMS, traits)                              \
    extern "C" int IN_REAL(launch_##id)(const launch *launch, const step *step) \
    {                                                                           \
        using Rows = ROWS_OF(id);                                               \
        switch (step->shape.form) {                                             \
            FORMS(CASE)                                                         \
        }                                                                       \
        return cudaErrorInvalidValue;                                           \
    }
COMPILED_KERNELS(STAMP)
