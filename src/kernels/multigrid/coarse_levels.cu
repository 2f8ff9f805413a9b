// The coarse levels of a wide hierarchy in one block, where a barrier takes the place of a launch.
#include "kernels/cuda/rewrite.h"
#include "kernels/cuda/tile.cuh"
#include "kernels/multigrid/rows.h"

namespace
{

constexpr int BLOCK = 512, MOST_POINTS = 2 * BLOCK;

CYCLE_KERNELS(DEFINE_ROWS)

#define NUMBER(id, ...) id##_number,
enum number { CYCLE_KERNELS(NUMBER) NOT_IN_CYCLE };

// A step as the block reads it, from shared memory.
struct packed_step {
    number kernel;
    int form, rows;
    union {
        smoothing as_smoothing;
        transfer as_transfer;
    };
};

constexpr int MOST_STEPS = 48 * 1024 / sizeof(packed_step);

#define FORM_CASE(form)                                             \
    case form:                                                      \
        if constexpr (!((form)&NARROW))                             \
            for (int i = threadIdx.x; i < step.rows; i += BLOCK)    \
                run_rows<Rows, form, 1>(in, i, step.rows, nullptr); \
        return;
#define KERNEL_CASE(id, function, inputs, FORMS, traits) \
    if (step.kernel == id##_number) {                    \
        using Rows = ROWS_OF(id);                        \
        const auto *in = &step.as_##inputs;              \
        switch (step.form) {                             \
            FORMS(FORM_CASE)                             \
        }                                                \
    }

ROW void run_step(const packed_step &step){CYCLE_KERNELS(KERNEL_CASE)}

__global__
    __launch_bounds__(BLOCK) void run_levels(const int64_t *steps, int count, const int *skip)
{
    extern __shared__ int64_t words[];
    // The steps never change, so they can be fetched before it is this kernel's turn.
    for (size_t k = threadIdx.x; k < count * sizeof(packed_step) / sizeof *words; k += BLOCK)
        words[k] = steps[k];
    __syncthreads();

    wait_for_turn();
    if (skip && *skip)
        return;
    for (int k = 0; k < count; k++) {
        run_step(reinterpret_cast<const packed_step *>(words)[k]);
        __syncthreads();
    }
}

#define NUMBER_IF(id, ...) is_kernel(&step, id) ? id##_number:

number number_of(const step &step)
{
    return CYCLE_KERNELS(NUMBER_IF) NOT_IN_CYCLE;
}

int fine_points(const step &step)
{
    if (!is_kernel(&step, RESTRICT) && !is_kernel(&step, PROLONG))
        return step.shape.rows;
    return points_of(&static_cast<const transfer *>(step.in)->fine);
}

int match(const gpu_properties *, const step *steps, int count)
{
    int k = 0;
    while (k < count && k < MOST_STEPS && number_of(steps[k]) != NOT_IN_CYCLE &&
           !(steps[k].shape.form & NARROW) && fine_points(steps[k]) <= MOST_POINTS &&
           steps[k].skip == steps->skip)
        k++;
    return k;
}

size_t pack(const rewritten *matched, void *zeros)
{
    packed_step *packed = static_cast<packed_step *>(zeros);
    for (int k = 0; packed && k < matched->count; k++) {
        const step &step = matched->steps[k];
        packed[k] = {number_of(step), step.shape.form, step.shape.rows};
        memcpy(&packed[k].as_smoothing, step.in, step.kernel->input_bytes);
    }
    return matched->count * sizeof *packed;
}

cudaError_t launch_levels(const launch *launch, const rewritten *matched)
{
    return start(launch, run_levels, 1, BLOCK, pack(matched, nullptr),
                 static_cast<const int64_t *>(matched->memory), matched->count,
                 matched->steps->skip);
}

} // namespace

extern "C" const rewrite coarse_levels = {match, pack, launch_levels};
