/* The loops around row functions that work in runs (grid.h). A rows.h includes this last, having
 * defined its KERNELS_IN_RUNS and its KERNELS_BY_ROWS. For each struct of inputs, a function
 * `find_<inputs>_run` says where row i lies, in an `<inputs>_run`. That begins as a struct run. */
#pragma once

#include "kernels/multigrid/grid.h"

#ifdef __CUDACC__

#define LOOP_OVER_RUNS(id, function, inputs, ...)                                  \
    ROW row function(const inputs *in, int i, int form)                            \
    {                                                                              \
        inputs##_run own;                                                          \
        find_##inputs##_run(&own, in, i, form);                                    \
        return function(in, &own, reinterpret_cast<const run &>(own).first, form); \
    }

#define COMPILED_KERNELS(KERNEL) KERNELS_BY_ROWS(KERNEL) KERNELS_IN_RUNS(KERNEL)

#else

#include "kernels/cpu/clones.h"

/* A run is done in whole strips of this many rows. A last strip overlaps those before it, so a row
 * function must not read what it writes. The wider ones fill AVX-512's vectors with 16-bit values.
 */
enum { STRIP = 16, WIDE_STRIP = 32 };

// clang-format off
#define ONE_ROW(function, k, form, traits)                                                         \
    {                                                                                              \
        const struct row row = function(&in, &own, k, form);                                       \
        write_row(&row, origin + (k));                                                             \
        FOR_UNROLLED(int t = 0; t < MOST_TOTALS; t++)                                              \
            if ((traits) >> t & 1)                                                                 \
                terms[t][origin - first + (k)] = row.total[t];                                     \
    }

#define IN_STRIPS(strip, function, traits)                                                         \
    for (int next = begin; next < stop;) {                                                         \
        const int start = next < stop - (strip) ? next : stop - (strip);                           \
        const unsigned count = (unsigned)(stop - start) / (strip) * (strip);                       \
        INDEPENDENT_ROWS(STRIP) for (int lane = 0; lane < (int)count; lane++)                      \
            ONE_ROW(function, start + lane, inner, traits)                                         \
        next = start + (int)count;                                                                 \
    }

/* The inputs and the run are copied, so that no store can alias them. */
#define LOOP_OVER_RUNS(id, function, inputs, FORMS, traits)                                        \
    ROW void id##_loop(const struct step *step, int form, int tile, double(*restrict terms)[TILE]) \
    {                                                                                              \
        const struct inputs in = *(const struct inputs *)step->in;                                 \
        const int first = start_of_tile(&step->shape, tile);                                       \
        const int end = first + length_of_tile(&step->shape, tile);                                \
        for (int i = first; i < end;) {                                                            \
            inputs##_run found;                                                                    \
            find_##inputs##_run(&found, step->in, i, form);                                        \
            const inputs##_run own = found;                                                        \
            const struct run *run = (const struct run *)&found;                                    \
            const int begin = run->first, origin = i - begin;                                      \
            const int stop = run->end < end - origin ? run->end : end - origin;                    \
            const int inner = form & COLUMNS ? form : form | INNER;                                \
            if (stop - begin < STRIP || !(form & UNROLLED_BITS))                                   \
                for (int k = begin; k < stop; k++)                                                 \
                    ONE_ROW(function, k, form, traits)                                             \
            else if (((traits) & PURE) && stop - begin >= WIDE_STRIP)                              \
                IN_STRIPS(WIDE_STRIP, function, traits)                                            \
            else                                                                                   \
                for (int next = begin; next < stop; next += STRIP) {                               \
                    const int start = next < stop - STRIP ? next : stop - STRIP;                   \
                    INDEPENDENT_ROWS(STRIP) for (int lane = 0; lane < STRIP; lane++)               \
                        ONE_ROW(function, start + lane, inner, traits)                             \
                }                                                                                  \
            i = origin + stop;                                                                     \
        }                                                                                          \
    }
// clang-format on

#define COMPILED_KERNELS KERNELS_BY_ROWS

#endif

KERNELS_IN_RUNS(LOOP_OVER_RUNS)
