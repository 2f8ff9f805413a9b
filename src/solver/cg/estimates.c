#include "solver/cg/estimates.h"

void note_iteration(struct coefficients *c, const struct log_entry *entry, double first_norm)
{
    if (c->count == 0)
        c->older.residual_norm = c->newer.residual_norm = first_norm;
    c->complete |=
        c->count == MOST_COEFFICIENTS || entry->alpha < 0 || (c->count > 0 && entry->beta <= 0);
    if (!c->complete)
        c->steps[c->count++] = (struct lanczos_step){entry->alpha, entry->beta};

    c->residual_norm = entry->residual_norm;
    c->older.error_drop += entry->error_drop;
    c->newer.error_drop += entry->error_drop;
    if (c->residual_norm < c->newer.residual_norm / 10) {
        c->older = c->newer;
        c->newer = (struct checkpoint){c->residual_norm};
    }
}

void copy_coefficients(struct coefficients *to, const struct coefficients *from)
{
    struct lanczos_step *steps = memcpy(to->steps, from->steps, from->count * sizeof *steps);
    *to = *from;
    to->steps = steps;
}

/* The negative pivots of T - shift I, by the stationary qd transform, which keeps small
 * eigenvalues accurate. */
static int eigenvalues_below(const struct coefficients *c, double shift)
{
    int count = 0;
    double carried = -shift;
    for (int k = 0; k < c->count; k++) {
        const double d = 1 / c->steps[k].alpha, pivot = d + carried;
        count += pivot <= 0;
        if (k + 1 < c->count)
            carried = carried / (pivot != 0 ? pivot : -DBL_EPSILON * d) * d * c->steps[k + 1].beta -
                      shift;
    }
    return count;
}

/* Number `rank` from the smallest, by bisecting the exponent and then the digits. */
static double eigenvalue(const struct coefficients *c, int rank)
{
    double low = 0x1p-200 / c->steps[0].alpha, high = 0x1p200 / c->steps[0].alpha;
    for (int k = 0; k < 40; k++) {
        const double middle = sqrt(low) * sqrt(high);
        *(eigenvalues_below(c, middle) > rank ? &high : &low) = middle;
    }
    return high;
}

/* The squared error at a checkpoint is what has dropped since, plus what is left. Taking it to be
 * in proportion to r.r, from there to now, gives what is left. */
static double energy_error(const struct coefficients *c)
{
    const double ratio = c->residual_norm / c->older.residual_norm;
    const double share = smaller(ratio * ratio, 0.5);
    return sqrt(c->older.error_drop * share / (1 - share) / fabs(c->energy));
}

cgsolve_estimates estimates_from(const struct coefficients *c)
{
    cgsolve_estimates own = {.condition = NAN, .energy_error = NAN};
    if (c->count > 0) {
        own.condition = eigenvalue(c, c->count - 1) / eigenvalue(c, 0);
        own.energy_error = c->energy != 0 ? energy_error(c) : (double)NAN;
    }
    return own;
}
