/* Connected parts, by union-find. A tree always hangs under a lower root, so in whatever order the
 * rows run, a part's root ends as its first row. The ground is a root below them all. */
#pragma once

#include "kernels/matrix/planting.h"
#include "kernels/parts/kernels.h"
#include "kernels/runtime/atomic.h"

/* Some ancestor of row i, or i if it was a root. A GPU may take it from its nearest cache, where
 * all rows would otherwise queue for the one root. */
ROW int recent_parent(const int *parents, int i)
{
    return ON_GPU ? parents[i] : shared_load(&parents[i]);
}

/* Halves the path on the way. While no trees are being joined, the roots are `settled`. */
ROW int root_of(int *parents, int i, bool settled)
{
    while (i != GROUND && !(settled && recent_parent(parents, i) == i)) {
        const int parent = shared_load(&parents[i]);
        if (parent == GROUND || (settled && recent_parent(parents, parent) == parent))
            return parent;
        const int above = shared_load(&parents[parent]);
        if (above == parent)
            return parent;
        shared_store(&parents[i], above);
        i = above;
    }
    return i;
}

/* Returns the root that the two then share. */
ROW int unite(int *parents, int i, int j)
{
    for (;;) {
        i = root_of(parents, i, false);
        j = root_of(parents, j, false);
        const int low = i < j ? i : j, high = i < j ? j : i;
        if (low == high || shared_replace(&parents[high], high, low))
            return low;
    }
}

/* What a row's own terms say of its place among the parts. */
struct ties {
    int parent;
    double sum, diagonal, greatest_weak;
};

ROW struct ties ties_of(const struct labelling *in, int i, int form)
{
    const struct terms terms = terms_of(&in->a, i, form);
    struct ties ties = {i, 0, diagonal_of(&in->a, i, form), 0};
    FOR_TERMS(k, terms, form) {
        const struct term term = term_of(&in->a, &terms, k, form);
        const double coupling = term.column != i ? fabs(term.value) : 0;
        ties.sum += term.value;
        ties.parent = with_term(ties.parent, term, in->firm);
        ties.greatest_weak = larger(ties.greatest_weak, coupling <= in->firm ? coupling : 0);
    }
    return ties;
}

ROW struct row weights_of(struct ties ties)
{
    struct row row = empty_row();
    row.total[GREATEST_WEAK] = ties.greatest_weak;
    row.total[GREATEST_SHARE] = fabs(ties.sum) / (ties.diagonal > 0 ? ties.diagonal : 1);
    return row;
}

ROW struct row plant_row(const struct labelling *in, int i, int form)
{
    const struct ties ties = ties_of(in, i, form);
    const bool grounded = is_grounded(in->grounds * ties.sum, ties.diagonal);
    const double parent = grounded ? GROUND : (double)ties.parent; /* an int would not vectorise */
    in->parents[i] = (int)parent;
    struct row row = weights_of(ties);
    row.total[PLANTED_ROOTS] = larger(parent - i + 1, 0);
    row.total[SOME_GROUNDED] = grounded ? ties.diagonal : 0;
    return row;
}

/* A ghost lacks some of its entries, so its sum says nothing. */
ROW struct row uproot_ghost_row(const struct labelling *in, int i, UNUSED int form)
{
    if (!is_own(&in->rows, i))
        in->parents[i] = i;
    return empty_row();
}

ROW struct row flatten_row(const struct labelling *in, int i, UNUSED int form)
{
    shared_store(&in->parents[i], root_of(in->parents, i, true));
    return empty_row();
}

/* Each coupling is seen from both ends, so a row leaves its earlier neighbours to themselves. In
 * flat trees most neighbours have one parent, and the coupling need not even be read. */
ROW struct row join_row(const struct labelling *in, int i, int form)
{
    const int parent = recent_parent(in->parents, i);
    if (parent == GROUND)
        return empty_row();
    const struct terms terms = terms_of(&in->a, i, form);
    FOR_TERMS(k, terms, form) {
        if (!(form & SLICED) && k <= terms.count / 2)
            continue;
        const int j = term_of(&in->a, &terms, k, form).column;
        if (j > i && recent_parent(in->parents, j) != parent &&
            fabs(term_of(&in->a, &terms, k, form).value) > in->firm)
            unite(in->parents, parent, j);
    }
    return empty_row();
}

/* With a ground, it is a row that has reached it that can stop. */
ROW struct row join_to_ground_row(const struct labelling *in, int i, int form)
{
    int root = root_of(in->parents, i, false);
    if (root == GROUND)
        return empty_row();
    const struct terms terms = terms_of(&in->a, i, form);
    for (int k = terms.count - 1, links = 0; k >= 0 && links < in->most_links && root != GROUND;
         k--) {
        const struct term term = term_of(&in->a, &terms, k, form);
        if (term.column == i || fabs(term.value) <= in->firm)
            continue;
        if (shared_load(&in->parents[term.column]) != root)
            root = unite(in->parents, root, term.column);
        links++;
    }
    return empty_row();
}

ROW struct row find_root_row(const struct labelling *in, int i, UNUSED int form)
{
    struct row row = empty_row();
    const int parent = recent_parent(in->parents, i);
    const int root = parent == GROUND ? GROUND : in->one_tree ? 0 : root_of(in->parents, i, true);
    in->labels[i] = root == GROUND ? NO_PART : root;
    row.total[ROOTS] = parent == i;
    row.total[ROWS_IN_PARTS] = root != GROUND;
    return row;
}

ROW struct row count_root_row(const struct labelling *in, int i, UNUSED int form)
{
    in->numbers[i] = in->labels[i] == i;
    return empty_row();
}

ROW struct row number_row(const struct labelling *in, int i, UNUSED int form)
{
    if (in->labels[i] != NO_PART)
        in->labels[i] = in->numbers ? (int)in->numbers[in->labels[i]] : 0;
    return empty_row();
}

ROW struct row weigh_row(const struct labelling *in, int i, int form)
{
    return in->labels[i] == NO_PART ? empty_row() : weights_of(ties_of(in, i, form));
}
