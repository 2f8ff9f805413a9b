/* Connected parts, by union-find. A tree always hangs under a lower root, so in whatever order the
 * rows run, a part's root ends as its first row. The ground is a root below them all. */
#pragma once

#include "kernels/matrix/planting.h"
#include "kernels/parts/kernels.h"
#include "kernels/runtime/atomic.h"

/* Halves the path on the way. */
ROW int root_of(int *parents, int i)
{
    while (i != GROUND) {
        const int parent = shared_load(&parents[i]);
        const int above = parent != GROUND ? shared_load(&parents[parent]) : GROUND;
        if (above == parent)
            return parent;
        shared_store(&parents[i], above);
        i = above;
    }
    return GROUND;
}

/* Returns the root that the two then share. */
ROW int unite(int *parents, int i, int j)
{
    for (;;) {
        i = root_of(parents, i);
        j = root_of(parents, j);
        const int low = i < j ? i : j, high = i < j ? j : i;
        if (low == high || shared_replace(&parents[high], high, low))
            return low;
    }
}

ROW struct row plant_row(const struct labelling *in, int i, int form)
{
    const struct terms terms = terms_of(&in->a, i, form);
    int parent = i;
    double sum = 0;
    FOR_TERMS(k, terms, form) {
        const struct term term = term_of(&in->a, &terms, k, form);
        sum += term.value;
        parent = with_term(parent, term, in->firm);
    }
    const double diagonal = diagonal_of(&in->a, i, form);
    const bool grounded = in->grounds ? is_grounded(sum, diagonal) : diagonal == 0;
    in->parents[i] = grounded ? GROUND : parent;
    struct row row = empty_row();
    row.total[ROOTS] = !grounded & (parent == i);
    row.total[SOME_GROUNDED] = grounded & (diagonal != 0);
    return row;
}

/* Each coupling is seen from both ends. So a row that has reached the ground can stop, or, if there
 * is no ground, a row can leave its earlier neighbours to themselves. */
ROW struct row join_row(const struct labelling *in, int i, int form)
{
    int root = root_of(in->parents, i);
    if (root == GROUND)
        return empty_row();
    const struct terms terms = terms_of(&in->a, i, form);
    for (int k = terms.count - 1, links = 0; k >= 0 && links < in->most_links && root != GROUND;
         k--) {
        const struct term term = term_of(&in->a, &terms, k, form);
        if (term.column < i && !in->grounds)
            break;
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
    const int parent = shared_load(&in->parents[i]);
    const int root = parent == GROUND ? GROUND : in->one_tree ? 0 : root_of(in->parents, i);
    in->labels[i] = root == GROUND ? NO_PART : root;
    row.total[ROOTS] = parent == i;
    return row;
}

ROW struct row count_root_row(const struct labelling *in, int i, UNUSED int form)
{
    in->numbers[i] = in->labels[i] == i;
    return empty_row();
}

ROW struct row number_row(const struct labelling *in, int i, int form)
{
    struct row row = empty_row();
    if (in->labels[i] == NO_PART)
        return row;
    if (!in->one_tree)
        in->labels[i] = (int)in->numbers[in->labels[i]];

    const struct terms terms = terms_of(&in->a, i, form);
    double sum = 0;
    FOR_TERMS(k, terms, form) {
        const struct term term = term_of(&in->a, &terms, k, form);
        const bool weak = term.column != i && fabs(term.value) <= in->firm;
        row.total[GREATEST_WEAK] = larger(row.total[GREATEST_WEAK], weak ? fabs(term.value) : 0);
        sum += term.value;
    }
    row.total[GREATEST_SHARE] = fabs(sum) / diagonal_of(&in->a, i, form);
    return row;
}
