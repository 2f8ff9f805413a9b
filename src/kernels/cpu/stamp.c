/* Makes a feature's kernels, each a vectorised loop over one tile. The build compiles this file for
 * each feature and type, with ROWS naming the feature's rows.h. */
#include "kernels/cpu/clones.h"
#include ROWS

// clang-format off
/* The inputs are copied, so that no store can alias them. */
#define TILE_LOOP(name, function, inputs, traits)                                                  \
    ROW void name(const struct step *step, int form, int tile, double(*restrict terms)[TILE])      \
    {                                                                                              \
        const struct inputs in = *(const struct inputs *)step->in;                                 \
        const int first = tile * TILE, count = rows_in_tile(step->shape.rows, tile);               \
        enum { lanes = (traits) & PURE ? 32 / sizeof(real) : 1 };                                  \
        INDEPENDENT_ROWS(lanes) for (int k = 0; k < count; k++) {                                  \
            const struct row row = function(&in, first + k, form);                                 \
            write_row(&row, first + k);                                                            \
            FOR_UNROLLED(int t = 0; t < MOST_TOTALS; t++)                                          \
                if ((traits) >> t & 1)                                                             \
                    terms[t][k] = row.total[t];                                                    \
        }                                                                                          \
    }

/* Each listed form gets a copy of the loop, though not each count of lanes, as a team here is one
 * thread. Nor do teams gain from AVX-512. A processor without AVX2 gets one slow copy for all. */
#define CASE(listed)                                                                               \
    case listed:                                                                                   \
        if (!has_teams || GENERAL((listed)) == (listed))                                           \
            loop(step, listed, tile, terms);                                                       \
        break;
#define LISTED(form) form,
#define STAMP(id, function, inputs, FORMS, traits)                                                 \
    TILE_LOOP(id##_loop, function, inputs, traits)                                                 \
    ROW void id##_fast(TILE_PARAMETERS)                                                            \
    {                                                                                              \
        enum { has_teams = (traits) & TEAMS };                                                     \
        __typeof__(id##_loop) *const loop = id##_loop;                                             \
        switch (has_teams ? GENERAL(form) : form) { FORMS(CASE) }                                  \
    }                                                                                              \
    CLONE(id##_fast)                                                                               \
    __attribute__((cold)) static void id##_slow(TILE_PARAMETERS)                                   \
    {                                                                                              \
        id##_loop(step, GENERAL(form), tile, terms);                                               \
    }                                                                                              \
    gpu_launcher IN_REAL(launch_##id);                                                             \
    static const int id##_forms[] = {FORMS(LISTED) NO_SUCH_FORM};                                  \
    const struct kernel IN_REAL(id) = {                                                            \
        #id, sizeof(struct inputs), traits, id##_forms,                                            \
        {id##_fast_avx2, (traits) & TEAMS ? NULL : id##_fast_avx512}, id##_slow,                   \
        IF_CUDA(IN_REAL(launch_##id))};
// clang-format on

COMPILED_KERNELS(STAMP)
