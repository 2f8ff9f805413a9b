/* One thread's share of a step, for any kernel of the precision that SINGLE names. */
#ifndef KERNELS_CUDA_VISIT_CUH
#define KERNELS_CUDA_VISIT_CUH

#include "kernels/cuda/blocks.cuh"
#include "kernels/rows/all.h"

namespace
{

template <kernel id> struct rows_of;

#define ROWS_OF(id, member, call)                                                        \
    template <> struct rows_of<id> {                                                     \
        ROW const auto *inputs_of(const step &step)                                      \
        {                                                                                \
            return &step.in.member;                                                      \
        }                                                                                \
        ROW row at(const decltype(inputs::member) *in, int i, [[maybe_unused]] int form) \
        {                                                                                \
            return call;                                                                 \
        }                                                                                \
    };
#define PLAIN_ROWS(id, function, member, ...) ROWS_OF(id, member, function(in, i))
#define SHAPED_ROWS(id, function, member, ...) ROWS_OF(id, member, function(in, i, form))
COMPILED_KERNELS(PLAIN_ROWS, SHAPED_ROWS)

// Takes `count` rows that lie evenly `apart` in a tile, loading all before storing any. Leaves
// their fold of total t in folds[t * apart].
template <kernel id, int form, int count, class Inputs>
ROW void visit(const Inputs *in, void *const *out, int first, int rows, double *folds)
{
    constexpr outputs results = outputs_of(id, form);
    constexpr int apart = TILE / count;
    const auto exists = [&](int k) { return (form & INNER) || first + k * apart < rows; };
    if (!exists(0)) {
        for (int t = 0; t < results.sums + results.maxima; t++)
            folds[t * apart] = 0;
        return;
    }
    row own[count];
    FOR_UNROLLED(int k = 0; k < count; k++) // a branch here would keep the loads apart
        own[k] = rows_of<id>::at(in, exists(k) ? first + k * apart : first, form);

    FOR_UNROLLED(int k = 0; k < count; k++) {
        const int i = first + k * apart;
        FOR_UNROLLED(int s = 0; s < MOST_STORES; s++)
            if (s < results.stores && exists(k))
                static_cast<real *>(out[s])[i] = own[k].value[s];
        if constexpr (results.narrow)
            if (exists(k))
                static_cast<float *>(out[results.stores])[i] = own[k].narrow;
    }

    FOR_UNROLLED(int t = 0; t < MOST_TOTALS; t++)
        if (t < results.sums + results.maxima) {
            double terms[count];
            FOR_UNROLLED(int k = 0; k < count; k++)
                terms[k] = exists(k) ? own[k].total[t] : 0;
            folds[t * apart] = fold_own(terms, t >= results.sums);
        }
}

} // namespace

#endif
