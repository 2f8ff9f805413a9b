/* Reading and writing a level's entries, weights and vectors, at either width.
 *
 * An index here is that of a run's first point, and `k` counts along the run (runs.h). */
#pragma once

#include "kernels/multigrid/stencil.h"
#include "kernels/runtime/row.h"

/* For a form: the run is over coarse points, and this array over the fine ones along x. */
enum { EVERY_OTHER = OWN_FLAG << 4 };

/* bfloat16 is the upper half of a float. */
#define UPPER_HALF 0xFFFF0000U

ROW float widened(uint32_t half)
{
    return float_of(half << 16);
}

ROW float truncated(float value)
{
    return float_of(word_of(value) & UPPER_HALF);
}

/* To the nearest that the form can store. */
ROW float rounded(float value, int form)
{
    const uint32_t bits = word_of(value);
    return form & NARROW ? truncated(float_of(bits + 0x7FFF + (bits >> 16 & 1))) : value;
}

/* A CPU's compiler will not vectorise loads that leave gaps, so those take the next one too. */
ROW bool loads_pairs(int form)
{
    return !ON_GPU && (form & EVERY_OTHER) && (form & INNER);
}

ROW uint32_t half_at(const void *array, int64_t index, int k, int form)
{
    const uint16_t *halves = (const uint16_t *)array + index;
    if (!loads_pairs(form))
        return halves[form & EVERY_OTHER ? 2 * k : k];
    uint32_t pair = 0;
    memcpy(&pair, halves + 2 * (ptrdiff_t)k, sizeof pair);
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? pair & 0xFFFF : pair >> 16;
}

ROW uint32_t word_at(const void *array, int64_t index, int k, int form)
{
    const char *words = (const char *)array + index * sizeof(uint32_t);
    uint64_t pair = 0;
    if (!loads_pairs(form))
        return word_of(((const float *)words)[form & EVERY_OTHER ? 2 * k : k]);
    memcpy(&pair, words + k * sizeof pair, sizeof pair);
    return (uint32_t)(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? pair : pair >> 32);
}

/* All the columns of a point share its entries and weights. */
ROW float entry_at(const void *entries, int64_t index, int k, int form)
{
    k = form & COLUMNS ? 0 : k;
    return form & NARROW ? widened(half_at(entries, index, k, form))
                         : float_of(word_at(entries, index, k, form));
}

/* The value has been rounded. */
ROW void set_entry(void *entries, int64_t index, int k, float value, int form)
{
    if (form & NARROW)
        ((uint16_t *)entries + index)[k] = (uint16_t)(word_of(value) >> 16);
    else
        ((float *)entries + index)[k] = value;
}

ROW float value_at(const float *vector, int columns, int index, int k, int form)
{
    return form & COLUMNS ? (vector + (ptrdiff_t)index * columns)[k]
                          : float_of(word_at(vector, index, k, form));
}

ROW void set_value(float *vector, int columns, int index, int k, float value, int form)
{
    if (form & COLUMNS)
        (vector + (ptrdiff_t)index * columns)[k] = value;
    else
        (vector + index)[form & EVERY_OTHER ? 2 * k : k] = value;
}

/* What an odd point takes of the even points on either side. Weights are whole multiples of a power
 * of two, so that what a pair lacks of 1 is exact, and mostly exactly 0. */
struct weights {
    float below, above;
};

ROW int weight_bits(int form)
{
    return form & NARROW ? 8 : 16;
}

ROW float weight_parts(int form)
{
    return (float)(1 << (weight_bits(form) - 1));
}

/* The count goes into the last bits of a float, as converting an integer is slow on a GPU. */
ROW float weight_from(uint32_t parts, int form)
{
    const float base = 0x1p23F / weight_parts(form);
    return float_of(word_of(base) | (parts & ((1U << weight_bits(form)) - 1))) - base;
}

ROW struct weights weights_from(uint32_t pair, int form)
{
    const struct weights weights = {weight_from(pair, form),
                                    weight_from(pair >> weight_bits(form), form)};
    return weights;
}

ROW struct weights weights_at(const void *pairs, int index, int k, int form)
{
    k = form & COLUMNS ? 0 : k;
    return weights_from(
        form & NARROW ? half_at(pairs, index, k, form) : word_at(pairs, index, k, form), form);
}

ROW int parts_in(float share, int form)
{
    return (int)fma(share > 0 ? share < 1 ? share : 1 : 0, weight_parts(form), 0.5F);
}

/* The sum is rounded first, so that one of 1 stays 1. */
ROW void set_weights(void *pairs, int index, int k, float sum, float above, int form)
{
    const int both = parts_in(sum, form), upper = parts_in(above, form);
    const uint32_t pair = (uint32_t)(both - upper) | (uint32_t)upper << weight_bits(form);
    if (form & NARROW)
        ((uint16_t *)pairs + index)[k] = (uint16_t)pair;
    else
        ((float *)pairs + index)[k] = float_of(pair);
}
