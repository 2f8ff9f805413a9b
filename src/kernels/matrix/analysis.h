/* Learning about the stored matrix: its diagonal, and whether its rows repeat. */
#pragma once

#include <string.h>

#include "kernels/matrix/kernels.h"
#include "kernels/matrix/planting.h"

struct row_sums {
    double all;
    double others; /* the sizes of the entries off the diagonal */
};

/* `hangs_on` says that the row is firmly coupled to an earlier one. */
ROW struct row survey_of(int i, double diagonal, struct row_sums sums, bool hangs_on)
{
    const double sum = sums.all, others = sums.others;
    struct row row = empty_row();
    row.total[ROWS_FIRST_ZERO_DIAGONAL] = flag_row(diagonal == 0 && others > 0, i);
    const bool positive = sum - diagonal + others > ASSEMBLY_SHARE * diagonal;
    const bool deficit = (sum < -ASSEMBLY_SHARE * diagonal) & (sum > -SLIGHT_SUM * diagonal);
    row.total[ROWS_SIGNS] = deficit ? SLIGHT_DEFICIT : positive ? POSITIVE_ENTRY : 0;
    row.total[ROWS_NEGATIVE] = sum < -SLIGHT_SUM * diagonal;
    if (diagonal > 0 && others > 0) {
        row.total[ROWS_COUPLED] = 1;
        row.total[ROWS_DIAGONAL_EXPONENTS] = exponent_of(diagonal);
        row.total[ROWS_COUPLING_EXPONENTS] = exponent_of(others);
        row.total[ROWS_COUPLING] = others / diagonal;
        row.total[ROWS_SLACK] = hangs_on ? 0 : diagonal / fabs(sum);
    }
    return row;
}

ROW struct row survey_rows_row(const struct survey *in, int i, int form)
{
    const struct matrix *a = &in->a;
    const struct terms terms = terms_of(a, i, form);
    struct row_sums sums = EMPTY;
    int parent = i;
    FOR_TERMS(k, terms, form) {
        const struct term term = term_of(a, &terms, k, form);
        sums.others += term.column == i ? 0 : fabs(term.value);
        sums.all += term.value;
        parent = with_term(parent, term, in->firm);
    }

    const double diagonal = diagonal_of(a, i, form);
    if (form & PLANTS)
        in->parents[i] = is_grounded(sums.all, diagonal) ? GROUND : parent;
    return survey_of(i, diagonal, sums, parent != i);
}

/* Stores `hash` if the slot is free, and returns what it held before. */
ROW unsigned long long claim(unsigned long long *slot, unsigned long long hash)
{
    unsigned long long held = *(volatile unsigned long long *)slot;
    if (held != 0)
        return held;
#ifdef __CUDACC__
    return atomicCAS(slot, held, hash);
#else
    return __sync_val_compare_and_swap(slot, held, hash);
#endif
}

/* Puts the row in a hash table, whose slot is its kind. Which row wins a slot changes no bit. */
ROW struct row classify_row(const struct row_kinds *in, int i, int form)
{
    const struct terms terms = terms_of(&in->a, i, form);
    unsigned long long hash = 0;
    FOR_TERMS(k, terms, form) {
        const double value = term_of(&in->a, &terms, k, form).value;
        unsigned long long bits = 0;
        memcpy(&bits, &value, sizeof bits);
        if (k < terms.count)
            hash = (hash ^ (hash >> 29) ^ bits) * 0x9E3779B97F4A7C15ULL + (bits >> 32);
    }
    hash |= 1;

    for (int probe = 0; probe < TABLE_ROWS; probe++) {
        const size_t kind = ((hash >> 40) + probe) % TABLE_ROWS;
        const unsigned long long held = claim(&in->hashes[kind], hash);
        if (held == 0)
            for (int k = 0; k < terms.count; k++)
                in->table[kind * TABLE_PITCH + k] = term_of(&in->a, &terms, k, form).value;
        if (held == 0 || held == hash) {
            in->kinds[i] = (uint8_t)kind;
            return empty_row();
        }
    }
    *in->too_many = 1;
    return empty_row();
}

/* Equal hashes do not prove rows equal. */
ROW struct row confirm_kind_row(const struct row_kinds *in, int i, int form)
{
    const struct terms terms = terms_of(&in->a, i, form);
    const double *table_row = &in->table[(size_t)in->kinds[i] * TABLE_PITCH];
    bool differs = false;
    FOR_TERMS(k, terms, form)
        differs |= k < terms.count && term_of(&in->a, &terms, k, form).value != table_row[k];
    if (differs)
        *in->too_many = 1;
    return empty_row();
}
