/* Checking, storing and surveying the usual matrix in one pass: one that is given as diagonals, is
 * exactly symmetric, and has no known rows but lone ones. It leaves the bits of the careful passes,
 * or says that the matrix is unusual. Each back end has its own loop around the arithmetic here. */
#pragma once

#include "kernels/matrix/analysis.h"
#include "kernels/matrix/known.h"
#include "kernels/runtime/atomic.h"

/* These follow the totals of SURVEY_ROWS. All are integers, or maxima held as the bits of a double,
 * so any order gives the same. */
enum {
    TAKEN_NONZERO = MOST_TOTALS, /* above the diagonal */
    TAKEN_LONE,
    TAKEN_UNUSUAL, /* the maxima begin here */
    TAKEN_TINIEST, /* as DIAGONAL_TINIEST */
    TAKEN_LARGEST, /* of any entry outside the lone rows */
    TAKEN_TOTALS
};

struct summary {
    int64_t of[TAKEN_TOTALS];
};

struct intake {
    struct source source; /* each of its diagonals has a mirror among them */
    struct power scale;
    double firm;
    int64_t pitch; /* padding follows the matrix. A step takes whole tiles, or goes to here. */
    double *values;
    double *pivots;            /* if given, these get the lone rows' entries */
    struct summary *summaries; /* zeros, one for each worker */
};

DECLARE(TAKE_DIAGONALS, intake, &TAKE_DIAGONALS_F64, NULL)
EXTERN gpu_launcher launch_intake;

ROW bool is_greatest(int total)
{
    return total < MOST_TOTALS ? is_maximum(ROWS_TOTALS, total) : total >= TAKEN_UNUSUAL;
}

ROW int64_t merged(int total, int64_t a, int64_t b)
{
    return !is_greatest(total) ? a + b : a > b ? a : b;
}

ROW void note(struct summary *summary, int total, int64_t term)
{
    summary->of[total] = merged(total, summary->of[total], term);
}

ROW int64_t as_integer(int total, double term)
{
    return is_greatest(total) ? bits_of(term) : (int)term;
}

ROW void hand_in(struct summary *shared, int total, int64_t own)
{
    if (is_greatest(total))
        shared_raise(&shared->of[total], own);
    else
        shared_add(&shared->of[total], own);
}

/* The caller's entry in column j of a diagonal. */
ROW double given_at(const struct source *s, struct source_diagonal diagonal, int64_t j)
{
    return get(s->values, diagonal.start + j * s->stride);
}

/* An entry above the diagonal answers for its mirror too. They must be equal, and not underflow. */
ROW void note_pair(struct summary *summary, double given, double mirror, double stored)
{
    const double flaw = fabs(given - mirror) + (stored == 0 ? fabs(given) : 0);
    note(summary, TAKEN_NONZERO, given != 0);
    note(summary, TAKEN_UNUSUAL, bits_of(flaw) & INT64_MAX); /* a GPU's NaN may have a sign */
    note(summary, TAKEN_LARGEST, bits_of(fabs(given)));
}

struct finished_row {
    double diagonal, pivot;
    double total[TAKEN_TOTALS];
};

/* Takes the caller's diagonal entry, and what the row's scaled entries came to. */
ROW struct finished_row finish_row(const struct intake *in, int i, double given,
                                   struct row_sums sums, double strongest_earlier)
{
    const double kept = sums.others != 0 ? given : 0;
    struct finished_row row = {scaled(kept, in->scale), given - kept};
    sums.all = row.pivot == 0 ? sums.all : 0;
    const struct row survey = survey_of(i, row.diagonal, sums, strongest_earlier > in->firm);
    FOR_UNROLLED(int total = 0; total < MOST_TOTALS; total++)
        row.total[total] = total != ROWS_FIRST_ZERO_DIAGONAL ? survey.total[total] : 0;

    /* A row with couplings needs a positive diagonal, beside which they do not vanish. */
    const double margin =
        smaller(sums.others - 2 * MOST_TAKEN_UPPERS * VANISHING * row.diagonal, row.diagonal);
    row.total[TAKEN_UNUSUAL] = (margin <= 0 ? sums.others : 0) + (is_finite(given) ? 0 : 1);
    row.total[TAKEN_LONE] = row.pivot != 0;
    row.total[TAKEN_TINIEST] = kept != 0 ? EXPONENT_CEILING - exponent_of(kept) : 0;
    row.total[TAKEN_LARGEST] = fabs(kept);
    return row;
}
