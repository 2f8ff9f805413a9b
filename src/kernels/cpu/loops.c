/* A vectorised loop over one tile for each kernel, in the precision that SINGLE names. */
#include "kernels/cpu/loops.h"

#include "kernels/rows/all.h"

typedef struct row row_function(const union inputs *in, int i, int form);

ROW void visit(row_function *row_at, struct outputs outputs, int form, const struct step *step,
               int tile, double *totals)
{
    const struct step own = *step; /* a copy, which no store can alias */
    const int first = tile * TILE, count = own.rows - first < TILE ? own.rows - first : TILE;
    double terms[MOST_TOTALS][TILE];

#ifndef __clang__
#pragma GCC ivdep
#endif
    for (int k = 0; k < count; k++) {
        const struct row row = row_at(&own.in, first + k, form);
        FOR_UNROLLED(int s = 0; s < outputs.stores; s++)
            ((real *)own.out[s])[first + k] = row.value[s];
        if (outputs.narrow)
            ((float *)own.out[outputs.stores])[first + k] = row.narrow;
        FOR_UNROLLED(int t = 0; t < outputs.sums + outputs.maxima; t++)
            terms[t][k] = row.total[t];
    }

    for (int t = 0; t < outputs.sums; t++)
        totals[t] = fold(terms[t], count, false);
    for (int t = outputs.sums; t < outputs.sums + outputs.maxima; t++)
        totals[t] = fold(terms[t], count, true);
}

/* Unrolled forms have no bounds tests, so tiles near either end take the general one. */
static int form_of_tile(const struct step *step, int tile)
{
    const int form = step->in.shape.form;
    return is_inner(step, tile) || !(form & UNROLLED_BITS) ? form : ANY;
}

#define STAMP(id, call, body)                                                                    \
    ROW struct row row_##id(const union inputs *in, int i, __attribute__((unused)) int form)     \
    {                                                                                            \
        return call;                                                                             \
    }                                                                                            \
    VECTORISED __attribute__((flatten)) static void loop_##id(const struct step *step, int tile, \
                                                              double *totals)                    \
    {                                                                                            \
        body;                                                                                    \
    }
#define VISIT(id, form) visit(row_##id, outputs_of(id, form), form, step, tile, totals)
#define CASE(id, form)   \
    case form:           \
        VISIT(id, form); \
        break;

#define PLAIN_LOOP(id, function, member, ...) STAMP(id, function(&in->member, i), VISIT(id, ANY))
#define SHAPED_LOOP(id, function, member, FORMS, ...)                           \
    STAMP(                                                                      \
        id, function(&in->member, i, form), switch (form_of_tile(step, tile)) { \
            FORMS(CASE, id) default : VISIT(id, ANY);                           \
        })
COMPILED_KERNELS(PLAIN_LOOP, SHAPED_LOOP)

#define ENTRY(id, ...) [id] = loop_##id,
tile_loop *const IN_THIS_PRECISION(tile_loops)[KERNEL_COUNT] = {COMPILED_KERNELS(ENTRY, ENTRY)};
