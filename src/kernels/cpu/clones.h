/* A loop over a tile is compiled once for each set of vector instructions, and the back end picks
 * the widest that the processor has. All give the same bits. */
#pragma once

#include "kernels/runtime/kernel.h"

#ifdef __x86_64__
#define WITH_AVX2 __attribute__((target("avx2,fma")))
#define WITH_AVX512 __attribute__((target("avx2,fma,avx512f,avx512vl,avx512dq,avx512bw")))
#define CPU_HAS_AVX2 (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#define CPU_HAS_AVX512                                                           \
    (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") && \
     __builtin_cpu_supports("avx512bw"))
#else /* where the first clone has the processor's usual instructions */
#define WITH_AVX2
#define WITH_AVX512
#define CPU_HAS_AVX2 true
#define CPU_HAS_AVX512 false
#endif

/* Before a loop over rows of which none reads what another writes. clang then vectorises at any
 * price, so it is told how many lanes pay. */
#define PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define INDEPENDENT_ROWS(lanes) PRAGMA(clang loop vectorize(assume_safety) vectorize_width(lanes))
#else
#define INDEPENDENT_ROWS(lanes) PRAGMA(GCC ivdep)
#endif

/* What a loop that is to be cloned takes, as in tile_loop. */
#define TILE_PARAMETERS                                                    \
    const struct step *step, UNUSED int form, int tile, UNUSED int worker, \
        UNUSED double(*terms)[TILE]

// clang-format off
/* Given `ROW void loop(TILE_PARAMETERS)`, the first defines its clones and the second lists them. */
#define CLONE(loop)                                                                                \
    CLONE_AS(loop##_avx2, WITH_AVX2, loop)                                                         \
    CLONE_AS(loop##_avx512, WITH_AVX512, loop)
#define CLONES_OF(loop) {loop##_avx2, loop##_avx512}

#define CLONE_AS(name, WITH, loop)                                                                 \
    WITH __attribute__((flatten)) UNUSED static void name(TILE_PARAMETERS)                         \
    {                                                                                              \
        loop(step, form, tile, worker, terms);                                                     \
    }
// clang-format on
