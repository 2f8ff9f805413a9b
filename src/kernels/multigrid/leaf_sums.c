/* The leaves of the sums on a CPU, a plane at a time. The plain loop reads all of a leaf's planes
 * side by side, which is more streams than a processor fetches ahead. */
#include "kernels/cpu/rewrite.h"
#include "kernels/multigrid/mixed.h"

/* Grows `count` leaves by their quads in one plane, from point `at` on. */
ROW void add_plane(const struct leaves *in, ptrdiff_t at, int count, float *restrict squares,
                   float *restrict products)
{
    const float *r = in->r + at, *x = in->x + at, *defect = in->defect + at;
    for (ptrdiff_t k = 0; k < count; k++) {
        struct leaf leaf = {squares[k], products[k]};
        FOR_UNROLLED(int e = 0; e < QUAD; e++)
            leaf = grown(leaf, r[QUAD * k + e], x[QUAD * k + e], defect[QUAD * k + e]);
        squares[k] = leaf.squares;
        products[k] = leaf.products;
    }
}

ROW void sum_by_planes(TILE_PARAMETERS)
{
    const struct leaves *in = step->in;
    const int quads = in->grid.line, start = start_of_tile(&step->shape, tile);
    for (int i = start, end = start + length_of_tile(&step->shape, tile); i < end;) {
        const int quad = i % quads, first = i / quads * LEAF_PLANES;
        const int count = end - i < quads - quad ? end - i : quads - quad;
        memset(in->squares + i, 0, count * sizeof *in->squares);
        memset(in->products + i, 0, count * sizeof *in->products);
        for (int plane = first; plane < first + LEAF_PLANES && plane < in->planes; plane++)
            add_plane(in, QUAD * (quad + (ptrdiff_t)quads * plane), count, in->squares + i,
                      in->products + i);
        i += count;
    }
}

CLONE(sum_by_planes)

static const int forms[] = {LEAF_PLANES, NO_SUCH_FORM};
const struct cpu_rewrite leaf_sums = {&SUM_LEAVES_F32, forms, USE_LINES, CLONES_OF(sum_by_planes)};
