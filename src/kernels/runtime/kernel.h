/* A kernel is a row function, compiled into a loop for each back end. Every feature lists its own
 * in its kernels.h, a line for each:
 *
 *     KERNEL(its name, its row function, the struct of its inputs, its forms, its traits) */
#pragma once

#include "kernels/runtime/array.h"

/* A form is a constant for which a loop is compiled, so that tests on it cost nothing. It is a
 * count to unroll, or ANY, plus flags, plus the scalar types of some arrays. */
enum form {
    ANY = 0,
    MOST_UNROLLED = 13,
    UNROLLED_BITS = 15,
    TABLE = 1 << 4,      /* rows come from a table of the few distinct ones */
    ON_CHIP = 1 << 5,    /* whole rows lie in a GPU's shared memory */
    SLICED = 1 << 6,     /* rows come with their column indices */
    WRAPPED = 1 << 7,    /* a stencil with a periodic axis */
    INNER = 1 << 8,      /* the row is far from both ends */
    WHOLE_WARP = 1 << 9, /* a row's team has all of a warp's lanes */
    OWN_FLAG = 1 << 10,  /* the first bit that a feature may use for itself */
    TYPE_SHIFT = 16
};

#define ONE_FORM(F) F(ANY)

/* For a kernel with teams, the count in a form is that of the lanes. */
enum { WARP = 32, USUAL_LANES = 8 };
#define WARP_FORM(F) F(WHOLE_WARP)
#define TEAMS_WITH(F, flags) \
    F(1 | flags) F(2 | flags) F(4 | flags) F(ANY | flags) F(WHOLE_WARP | flags)
#define TEAM_FORMS(F) TEAMS_WITH(F, 0)

CONSTANT int lanes_of(int form)
{
    return form & WHOLE_WARP ? WARP : form & UNROLLED_BITS ? form & UNROLLED_BITS : USUAL_LANES;
}

/* A feature numbers those of its arrays whose types are a part of the form. */
#define TYPED(array, type) ((type) << (TYPE_SHIFT + 2 * (array)))
#define TYPE_IN(form, array) ((enum scalar)((form) >> (TYPE_SHIFT + 2 * (array)) & 3))

/* The count and the table only save time, so the form without them may stand in. */
#define GENERAL(form) ((form) & ~(UNROLLED_BITS | TABLE))

/* Traits. SUMS and MAXIMA name a kernel's totals, which are numbered from 0. A PURE row function
 * writes to memory through its stores alone, so a GPU may work out rows that it then drops. With
 * TEAMS, several lanes run each row (team.h). They store for themselves and each adds its own terms
 * to the totals, so those must be exact in any order: counts and maxima. Teams IN_STEP
 * all reach each of their shuffles, which is faster: one with no row repeats that of another. For a
 * kernel IN_RUNS, the feature brings the CPU's loop, which takes any tile in the step's own form.
 * Teams gain from a CPU's AVX-512 only if they need its MANY_REGISTERS. */
enum { MOST_TOTALS = 8, TOTALS_BITS = (1 << MOST_TOTALS) - 1 };
enum { PURE = 1 << 2 * MOST_TOTALS, TEAMS = PURE << 1, IN_STEP = PURE << 2, IN_RUNS = PURE << 3 };
enum { MANY_REGISTERS = PURE << 4 };
#define BITS(a, b, c, d, e, ...) ((1 << (a) | 1 << (b) | 1 << (c) | 1 << (d) | 1 << (e)) & 0xFF)
#define SUMS(...) BITS(__VA_ARGS__, MOST_TOTALS, MOST_TOTALS, MOST_TOTALS, MOST_TOTALS, 0)
#define MAXIMA(...) (SUMS(__VA_ARGS__) | SUMS(__VA_ARGS__) << MOST_TOTALS)

/* Maxima of flag_row, whose rows are renumbered when they are taken across ranks. */
enum { FLAGS_SHIFT = 2 * MOST_TOTALS + 5 };
#define FLAGS(...) (MAXIMA(__VA_ARGS__) | SUMS(__VA_ARGS__) << FLAGS_SHIFT)

CONSTANT int count_totals(int traits)
{
    int count = 0;
    while ((traits & TOTALS_BITS) >> count)
        count++;
    return count;
}

CONSTANT bool is_maximum(int traits, int total)
{
    return traits >> (MOST_TOTALS + total) & 1;
}

CONSTANT bool flags_rows(int traits, int total)
{
    return traits >> (FLAGS_SHIFT + total) & 1;
}

struct step;
struct launch;

/* The first runs the rows of one tile, and leaves their terms; `worker` numbers its thread from 0.
 * The second gives a cudaError_t. */
typedef void tile_loop(const struct step *step, int form, int tile, int worker,
                       double (*terms)[TILE]);
typedef int gpu_launcher(const struct launch *launch, const struct step *step);

/* A loop for each set of a CPU's vector instructions, as cpu/clones.h makes them. */
struct clones {
    tile_loop *avx2, *avx512; /* the second may be NULL */
};

struct kernel {
    const char *name;
    size_t input_bytes;
    int traits;
    const int *forms; /* ends with NO_SUCH_FORM */
    struct clones on_cpu;
    tile_loop *without_fma;
    gpu_launcher *on_gpu;
};

enum { NO_SUCH_FORM = -1 };

static inline bool lists_form(const int *forms, int form)
{
    while (*forms != form && *forms != NO_SUCH_FORM)
        forms++;
    return *forms == form;
}

/* Given to a list, these make each name an array of kernels, by the type of their arithmetic. */
#define DECLARE(id, inputs, ...)                   \
    typedef struct inputs id##_inputs;             \
    EXTERN const struct kernel id##_F64, id##_F32; \
    UNUSED static const struct kernel *const id[SCALAR_TYPES] = {__VA_ARGS__};
#define DECLARE_F64(id, function, inputs, ...) DECLARE(id, inputs, &id##_F64, NULL)
#define DECLARE_F32(id, function, inputs, ...) DECLARE(id, inputs, NULL, &id##_F32)
#define DECLARE_BOTH(id, function, inputs, ...) DECLARE(id, inputs, &id##_F64, &id##_F32)
