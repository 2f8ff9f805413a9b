/* From a matrix with several unknowns at a node to the finest level: its blocks, and their graph.
 */
#pragma once

#include "kernels/amg/cursor.h"
#include "kernels/amg/loading.h"

/* An unknown whose diagonal is this many times the rest of its row is held, by a support or a
 * penalty. It is solved where it is, and the blocks have zeros in its row and column. */
#define HELD 0x1p16

ROW struct row survey_unknown_row(const struct loading *in, int slot, int form)
{
    const int i = mapped(in->unknowns, slot), kind = slot % in->size;
    double diagonal = 0, others = 0, sum = 0;
    int entries = 0;
    if (i >= 0) {
        const struct terms terms = terms_of(&in->a, i, form);
        diagonal = diagonal_of(&in->a, i, form);
        FOR_TERMS(k, terms, form) {
            const struct term term = term_of(&in->a, &terms, k, form);
            others += term.column != i ? fabs(term.value) : 0;
            sum += mapped(in->slots, term.column) % in->size == kind ? term.value : 0;
            entries += term.value != 0;
        }
    }
    const bool held = diagonal > HELD * others;
    in->list_starts[slot] = entries;
    in->blocks.scale[slot] = held ? -1 / narrowed_sum(diagonal, 0, in->scale) : 0;
    in->kind_sums[slot] = held || others == 0 ? INFINITY : narrowed_sum(sum, diagonal, in->scale);
    return empty_row();
}

ROW int slot_at(const struct loading *in, const struct cursor *cursor)
{
    return cursor->at.column == PAST_THE_END ? PAST_THE_END : mapped(in->slots, cursor->at.column);
}

/* Merges a node's rows, to list the nodes in which any of them has an entry. */
ROW struct row list_nodes_row(const struct loading *in, int node, int form)
{
    const int size = size_in(form), storage = form & SLICED;
    struct cursor rows[LARGEST_BLOCK] = EMPTY;
    FOR_UNROLLED(int r = 0; r < size; r++)
        rows[r] = cursor_on(&in->a, mapped(in->unknowns, node * size + r), 0, storage);
    int *list = in->lists + in->list_starts[node * size], count = 0;
    for (int passed = 0;; count++) {
        int least = PAST_THE_END;
        FOR_UNROLLED(int r = 0; r < size; r++) {
            while (slot_at(in, &rows[r]) < passed)
                advance(&in->a, &rows[r], storage);
            least = slot_at(in, &rows[r]) < least ? slot_at(in, &rows[r]) : least;
        }
        if (least == PAST_THE_END)
            break;
        list[count] = least / size;
        passed = (least / size + 1) * size;
    }
    in->graph.a.starts[node] = count;
    return empty_row();
}

ROW struct row pack_nodes_row(const struct loading *in, int node, int form)
{
    const struct sparse *a = &in->graph.a;
    FOR_LANES(k, 0, length_of(a, node), own_team(form))
        a->columns[a->starts[node] + k] = in->lists[in->list_starts[node * in->size] + k];
    return empty_row();
}

/* Takes one row of the matrix into blocks that are zeros so far. */
ROW struct row load_blocks_row(const struct loading *in, int i, int form)
{
    const struct sparse *a = &in->blocks.a;
    const int size = size_in(form), slot = mapped(in->slots, i), node = slot / size;
    const int *nodes = a->columns + a->starts[node], length = length_of(a, node);
    const struct block first = block_at(a, node, 0, size, size);
    const struct terms terms = terms_of(&in->a, i, form & SLICED);
    const bool held = in->blocks.scale[slot] != 0;
    int k = 0;
    FOR_LANES(t, 0, held ? 0 : terms.count, own_team(form)) {
        const struct term term = term_of(&in->a, &terms, t, form & SLICED);
        const int other = mapped(in->slots, term.column);
        if (term.value == 0 || in->blocks.scale[other] != 0)
            continue;
        while (k < length && nodes[k] < other / size)
            k++;
        if (k < length && nodes[k] == other / size)
            first.values[slot % size * first.pitch + k * size + other % size] =
                narrowed(term.value, in->scale);
        else if (is_own(&in->nodes, node))
            *in->misfit = 1;
    }
    return empty_row();
}

/* The graph that is coarsened has the traces of the blocks. Its row sum is that of the kind which
 * leaks least, so that a roller does not hinder sliding. */
ROW struct row take_traces_row(const struct loading *in, int node, int form)
{
    const struct team team = own_team(form);
    const struct sparse *graph = &in->graph.a;
    FOR_LANES(k, 0, length_of(graph, node), team) {
        const struct block block = block_at(&in->blocks.a, node, k, in->size, in->size);
        const int64_t at = graph->starts[node] + k;
        float trace = 0;
        for (int r = 0; r < in->size; r++)
            trace += block.values[r * (block.pitch + 1)];
        graph->values[at] = graph->columns[at] != node ? trace : 0;
    }
    float least = INFINITY;
    for (int slot = node * in->size; slot < (node + 1) * in->size; slot++)
        least = in->kind_sums[slot] < least ? in->kind_sums[slot] : least;
    if (team.lane == 0)
        in->graph.row_sums[node] = least <= FLT_MAX ? (float)in->size * least : 0;
    return empty_row();
}
