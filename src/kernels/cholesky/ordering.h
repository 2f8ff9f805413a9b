/* What a device does towards renumbering a matrix as a band. */
#pragma once

#include "kernels/cholesky/kernels.h"
#include "kernels/matrix/terms.h"
#include "kernels/runtime/team.h"

/* Takes the rows from both ends by turns, which lays the two halves of a ring side by side. */
ROW struct row fold_ring_row(const struct folding *in, int k, UNUSED int form)
{
    const int row = k % 2 ? in->n - 1 - k / 2 : k / 2;
    in->order.rows[k] = row;
    in->order.places[row] = k;
    return empty_row();
}

/* The diagonals hold zeros beforehand. */
ROW struct row copy_band_row(const struct band_copy *in, int k, int form)
{
    const struct terms terms = terms_of(&in->a, mapped(in->order.rows, k), form);
    for (int t = 0; t < terms.count; t++) {
        const struct term term = term_of(&in->a, &terms, t, form);
        const int offset = mapped(in->order.places, term.column) - k;
        if (term.value != 0 && offset >= 0)
            in->diagonals[offset * in->pitch + k] = term.value;
    }
    return empty_row();
}

/* Returns whether this probe had not been there. */
ROW bool reach(const struct probing *in, int probe, int row)
{
    const unsigned bit = 1U << probe;
#ifdef __CUDACC__
    return !(atomicOr(&in->reached[row], bit) & bit);
#else
    return !(__atomic_fetch_or(&in->reached[row], bit, __ATOMIC_RELAXED) & bit);
#endif
}

/* A short breadth-first search. In a band, no level of it has many rows. */
ROW struct row probe_row(const struct probing *in, int probe, int form)
{
    const struct team team = own_team(form);
    int *queue = in->queues + probe * PROBE_ROWS, tail = 1;
    if (team.lane == 0) {
        queue[0] = (int)((2 * probe + 1) * (int64_t)in->a.n / (2 * PROBES));
        reach(in, probe, queue[0]);
    }
    for (int level = 0, head = 0; level < PROBE_LEVELS && head < tail; level++) {
        const int end = tail;
        synchronise(team);
        FOR_ROUNDS(at, head, end, team) {
            const struct terms terms = terms_of(&in->a, queue[at < end ? at : head], form & SLICED);
            for (int k = 0; team_votes(k < terms.count, team); k++) {
                const struct term term = term_of(&in->a, &terms, k, form & SLICED);
                const bool is_new = term.value != 0 && reach(in, probe, term.column);
                const int place = next_place(&tail, is_new, team);
                if (tail - end > in->most_in_level || team_votes(*in->wide, team)) {
                    *in->wide = 1;
                    return empty_row();
                }
                if (is_new)
                    queue[place] = term.column;
            }
        }
        head = end;
    }
    return empty_row();
}
