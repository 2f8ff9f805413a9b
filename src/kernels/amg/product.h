/* The product of sparse matrices, for AP and P'(AP). Each back end gathers a row in its own way, in
 * product.c and product.cu. The bits are the same because the sums are exact: each term is cut to a
 * whole number of the row's units, which are 2^-61 of its bound, and added as an integer. */
#pragma once

#include <string.h>

#include "kernels/amg/kernels.h"

/* 2^(sign (61 - the bound's exponent)) */
ROW double unit_power(float bound, int sign)
{
    uint32_t narrow = 0;
    memcpy(&narrow, &bound, sizeof narrow);
    const uint64_t bits = (uint64_t)(1023 + sign * (61 + 127 - (int)(narrow >> 23 & 0xFF))) << 52;
    double power = 0;
    memcpy(&power, &bits, sizeof power);
    return power;
}

/* An entry of the left row, in the row's units. */
struct factor {
    int column;
    double value;
};

/* Only the rows that have an aggregate are needed of AP. They have their diagonal as one more. */
ROW int count_factors(const struct sparse_product *in, int i, int form)
{
    const int length = length_of(&in->left, i);
    return form != BY_P ? length : in->p[i].weight[0] > 0 ? length + 1 : 0;
}

ROW struct factor factor_at(const struct sparse_product *in, int i, int k, double scale, int form)
{
    const int64_t at = in->left.starts[i] + k;
    const bool diagonal = form == BY_P && at == in->left.starts[i + 1];
    const float value = diagonal ? in->diagonal[i] : in->left.values[at];
    const struct factor factor = {diagonal ? i : in->left.columns[at], (double)value * scale};
    return factor;
}

ROW int64_t term_in_units(struct factor left, float right)
{
    return (int64_t)(left.value * (double)right);
}

ROW float from_units(const struct sparse_product *in, int i, int64_t sum)
{
    return (float)((double)sum * unit_power(in->bounds[i], -1));
}

/* How many of these columns come before one of them. */
ROW int rank_of(int column, const int *columns, int count)
{
    int rank = 0;
    for (int k = 0; k < count; k++)
        rank += columns[k] < column;
    return rank;
}

EXTERN gpu_launcher launch_product;
