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
        const int first = start_of_tile(&step->shape, tile);                                       \
        const int count = length_of_tile(&step->shape, tile);                                      \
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
 * thread. A processor without AVX2 gets one slow copy for all. */
#define CASE(listed)                                                                               \
    case listed:                                                                                   \
        if (!has_teams || GENERAL((listed)) == (listed))                                           \
            loop(step, listed, tile, terms);                                                       \
        break;
#define LISTED(form) form,
#define DEFINE_KERNEL(id, inputs, traits, avx512)                                                  \
    __attribute__((cold)) static void id##_slow(TILE_PARAMETERS)                                   \
    {                                                                                              \
        id##_loop(step, GENERAL(form), tile, terms);                                               \
    }                                                                                              \
    gpu_launcher IN_REAL(launch_##id);                                                             \
    const struct kernel IN_REAL(id) = {                                                            \
        #id, sizeof(struct inputs), traits, id##_forms, {id##_fast_avx2, avx512}, id##_slow,       \
        IF_CUDA(IN_REAL(launch_##id))};
#define STAMP(id, function, inputs, FORMS, traits)                                                 \
    TILE_LOOP(id##_loop, function, inputs, traits)                                                 \
    ROW void id##_fast(TILE_PARAMETERS)                                                            \
    {                                                                                              \
        enum { has_teams = (traits) & TEAMS };                                                     \
        __typeof__(id##_loop) *const loop = id##_loop;                                             \
        switch (has_teams ? GENERAL(form) : form) { FORMS(CASE) }                                  \
    }                                                                                              \
    CLONE(id##_fast)                                                                               \
    static const int id##_forms[] = {FORMS(LISTED) NO_SUCH_FORM};                                  \
    DEFINE_KERNEL(id, inputs, traits,                                                              \
                  ((traits) & (TEAMS | MANY_REGISTERS)) == TEAMS ? NULL : id##_fast_avx512)

/* Loops in runs are large, and a compiler would take minutes over one function that held them all.
 * So the form in each place of the list gets its own. Only PURE ones repay a second clone. */
#define EIGHT_PLACES(DO, id, p) DO(id, p##0) DO(id, p##1) DO(id, p##2) DO(id, p##3)                \
                                DO(id, p##4) DO(id, p##5) DO(id, p##6) DO(id, p##7)
#define EACH_PLACE(DO, id)      EIGHT_PLACES(DO, id, 00) EIGHT_PLACES(DO, id, 01)                  \
                                EIGHT_PLACES(DO, id, 02) EIGHT_PLACES(DO, id, 03)
#define LOOP_IN_PLACE(id, place)                                                                   \
    ROW void id##_##place(TILE_PARAMETERS)                                                         \
    {                                                                                              \
        if ((place) < id##_count)                                                                  \
            id##_loop(step, id##_forms[(place) % id##_count], tile, terms);                        \
    }                                                                                              \
    CLONE(id##_##place)
#define AVX2_CLONE(id, place) id##_##place##_avx2,
#define AVX512_CLONE(id, place) id##_##place##_avx512,
#define CHOOSE_PLACE(name, id, CLONE_IN_PLACE)                                                     \
    static void name(TILE_PARAMETERS)                                                              \
    {                                                                                              \
        static tile_loop *const loops[] = {EACH_PLACE(CLONE_IN_PLACE, id)};                        \
        _Static_assert(id##_count <= sizeof loops / sizeof *loops, "too many forms");              \
        int place = 0;                                                                             \
        while (place < id##_count - 1 && id##_forms[place] != form)                                \
            place++;                                                                               \
        loops[place](step, form, tile, worker, terms);                                             \
    }
#define STAMP_IN_RUNS(id, function, inputs, FORMS, traits)                                         \
    static const int id##_forms[] = {FORMS(LISTED) NO_SUCH_FORM};                                  \
    enum { id##_count = sizeof id##_forms / sizeof *id##_forms - 1 };                              \
    EACH_PLACE(LOOP_IN_PLACE, id)                                                                  \
    CHOOSE_PLACE(id##_fast_avx2, id, AVX2_CLONE)                                                   \
    CHOOSE_PLACE(id##_fast_avx512, id, AVX512_CLONE)                                               \
    DEFINE_KERNEL(id, inputs, traits, (traits) & PURE ? id##_fast_avx512 : NULL)
// clang-format on

COMPILED_KERNELS(STAMP)
#ifdef KERNELS_IN_RUNS
KERNELS_IN_RUNS(STAMP_IN_RUNS)
#endif
