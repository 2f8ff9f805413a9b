// One thread's share of a tile, for any kernel.
#pragma once

#include "kernels/cuda/fold.cuh"
#include "kernels/runtime/row.h"

// Given to a list, this makes for each kernel the type ROWS_OF(id), which templates take.
#define ROWS_OF(id) id##_rows
#define DEFINE_ROWS(id, function, own_inputs, FORMS, own_traits) \
    struct id##_rows {                                           \
        using inputs = struct own_inputs;                        \
        enum { traits = own_traits };                            \
        template <int form> ROW row at(const inputs *in, int i)  \
        {                                                        \
            return function(in, i, form);                        \
        }                                                        \
    };

// The fewer blocks share a multiprocessor, the more registers each has to keep loads in flight.
// Where there is little to load, inner tiles get code of their own, without the bounds tests.
struct occupancy {
    int blocks;
    bool spares_tests;
};

// A feature overloads this for inputs that need otherwise.
CONSTANT occupancy occupancy_of(const void *, int form)
{
    const bool table = form & TABLE;
    return {table && (form & UNROLLED_BITS) == MOST_UNROLLED ? 2 : 4, table};
}

// Takes `count` rows that lie evenly `apart` in a tile, loading all before storing any. Leaves
// their fold of total t in folds[t * apart].
template <class Rows, int form, int count>
ROW void run_rows(const typename Rows::inputs *in, int first, int rows, double *folds)
{
    constexpr int totals = count_totals(Rows::traits), apart = TILE / count;
    const auto exists = [&](int k) { return (form & INNER) || first + k * apart < rows; };
    if (!exists(0)) {
        for (int t = 0; t < totals; t++)
            folds[t * apart] = 0;
        return;
    }
    row own[count];
    FOR_UNROLLED(int k = 0; k < count; k++)
        if constexpr ((Rows::traits & PURE) != 0) // a branch would keep the loads apart
            own[k] = Rows::template at<form>(in, exists(k) ? first + k * apart : first);
        else
            own[k] = exists(k) ? Rows::template at<form>(in, first + k * apart) : empty_row();

    FOR_UNROLLED(int k = 0; k < count; k++)
        if (exists(k))
            write_row(&own[k], first + k * apart);

    FOR_UNROLLED(int t = 0; t < MOST_TOTALS; t++)
        if (t < totals) {
            double terms[count];
            FOR_UNROLLED(int k = 0; k < count; k++)
                terms[k] = exists(k) ? own[k].total[t] : 0;
            folds[t * apart] = fold_own(terms, is_maximum(Rows::traits, t));
        }
}

ROW int own_block(const step &step)
{
    return step.backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
}

// Folds what a block's threads have left in `folds`, a warp to each total.
template <int traits> ROW void leave_tile_sums(const double *folds, double *sums, int pitch)
{
    if constexpr (count_totals(traits) > 0) {
        __syncthreads();
        const int t = threadIdx.x / WARP;
        if (t < count_totals(traits)) {
            const double sum =
                fold_in_warp<THREADS>(folds + t * THREADS, THREADS, is_maximum(traits, t));
            if (threadIdx.x % WARP == 0)
                sums[t * pitch] = sum;
        }
    }
}
