#include "kernels/cpu/tiles.h"

#include <string.h>

#include "kernels/cpu/rewrite.h"

/* Folds `count` terms by halves three times, in registers. */
ROW void fold_to_an_eighth(double *terms, int count, bool maximum)
{
    for (int i = 0; i < count / 8; i++) {
        double own[8];
        FOR_UNROLLED(int k = 0; k < 8; k++)
            own[k] = terms[i + k * (count / 8)];
        FOR_UNROLLED(int k = 0; k < 4; k++)
            own[k] = combine(own[k], own[k + 4], maximum);
        terms[i] =
            combine(combine(own[0], own[2], maximum), combine(own[1], own[3], maximum), maximum);
    }
}

/* The summation tree: pads the first `count` of TILE terms with zeros, and folds them by halves. */
ROW double fold(double *terms, int count, bool maximum)
{
    _Static_assert(TILE == 8 * 8 * 8 * 2, "the folds below take a whole tile");
    for (int i = count; i < TILE; i++)
        terms[i] = 0;
    fold_to_an_eighth(terms, TILE, maximum);
    fold_to_an_eighth(terms, TILE / 8, maximum);
    fold_to_an_eighth(terms, TILE / 64, maximum);
    return combine(terms[0], terms[1], maximum);
}

/* Leaves each total of the tile in the place of its first term. */
ROW void fold_terms(TILE_PARAMETERS)
{
    const int traits = step->kernel->traits, count = length_of_tile(&step->shape, tile);
    for (int t = 0; t < count_totals(traits); t++)
        terms[t][0] =
            is_maximum(traits, t) ? fold(terms[t], count, true) : fold(terms[t], count, false);
}

CLONE(fold_terms)
CLONE_AS(fold_terms_slowly, , fold_terms)

static struct clones clones_for(cgsolve_device *device, const struct step *step)
{
    static const struct cpu_rewrite *const rewrites[] = {
        &sliced_spmv, &shared_slices, &line_restriction, &line_prolongation, &leaf_sums, NULL};
    for (const struct cpu_rewrite *const *r = rewrites; *r; r++)
        if ((*r)->kernel == step->kernel && lists_form((*r)->forms, step->shape.form) &&
            device_chooses(device, (*r)->variant, true))
            return (*r)->loop;
    return step->kernel->on_cpu;
}

struct cpu_step on_this_cpu(const struct queue *queue, const struct step *step)
{
    cgsolve_device *device = queue->device;
    if (!CPU_HAS_AVX2 || !device_chooses(device, USE_FMA, true))
        return (struct cpu_step){queue, step, step->kernel->without_fma, fold_terms_slowly};
    const struct clones clones = clones_for(device, step);
    if (clones.avx512 && CPU_HAS_AVX512 && device_chooses(device, USE_AVX512, true))
        return (struct cpu_step){queue, step, clones.avx512, fold_terms_avx512};
    return (struct cpu_step){queue, step, clones.avx2, fold_terms_avx2};
}

/* Unrolled forms have no bounds tests, so tiles near either end take the general one. */
void run_tiles(const struct cpu_step *own, int first, int end, int worker)
{
    const struct step *step = own->step;
    for (int tile = first; tile < end; tile++) {
        const bool any_form = (step->kernel->traits & IN_RUNS) || is_inner(step->shape, tile);
        const int form = any_form ? step->shape.form : GENERAL(step->shape.form);
        _Alignas(64) double terms[MOST_TOTALS][TILE];
        own->rows(step, form, tile, worker, terms);
        own->folds(step, form, tile, worker, terms);
        for (int t = 0; t < count_totals(step->kernel->traits); t++)
            own->queue->partials[(size_t)t * own->queue->partials_pitch + tile] = terms[t][0];
    }
}

double fold_tiles(double *partials, int count, bool maximum)
{
    for (; count > 1; count = tiles_of(count))
        for (int tile = 0; tile < tiles_of(count); tile++) {
            double terms[TILE];
            const int length = rows_in_tile(count, tile);
            memcpy(terms, partials + (size_t)tile * TILE, length * sizeof *terms);
            partials[tile] = fold(terms, length, maximum);
        }
    return count > 0 ? partials[0] + 0.0 : 0;
}
