/* Eliminates the interiors of the chunks on a CPU. factor_chunks.cu gives the same bits.
 *
 * A pivot's row u has w entries in the band, and a spike of w more in the columns of the chunk's
 * separator. With l = u / pivot, it takes u[i] l[j] from each entry (i, j) that is left. Each entry
 * is one chain of fma over the pivots in their order. In the band that chain starts from zero, and
 * the matrix's entry is added last. Elsewhere it starts from the matrix's entry. */
#include "kernels/cholesky/group.h"

/* The pivots' rows, by columns: w of the spike, then those of the band from the first pivot on. */
struct panel {
    across *u, *l;
};

ROW across *column_of(across *rows, int j)
{
    return rows + j * PIVOTS;
}

struct front {
    across *ring;      /* rows that pivots have reached: w of spike, and w from the diagonal on */
    across *separator; /* its block, of which the upper triangle is used */
    struct panel panel;
};

ROW struct front front_in(void *scratch, int w)
{
    across *ring = scratch, *separator = ring + front_rows(w) * 2 * w;
    across *u = separator + w * w;
    return (struct front){ring, separator, {u, column_of(u, 2 * w + PIVOTS)}};
}

ROW across *row_of(struct front front, int p, int w)
{
    return front.ring + (p & (front_rows(w) - 1)) * 2 * w;
}

/* Copies rows of the band to where their factors will be. No CPU foresees so many streams, so it is
 * told of the rows that come later. */
ROW void load_rows(const struct chunk_factoring *in, int first_chunk, int top, int height, int w)
{
    enum { AHEAD = 3 * PIVOTS };
    const int length = in->chunks.length;
    const int64_t first = (int64_t)first_chunk * length + top;
    const bool inside = first + CPU_GROUP * length + AHEAD < in->chunks.n;
    across *rows = factors_of(&in->chunks, first_chunk) + top * (w + 1);
    for (int d = 0; d <= w; d++) {
        const double *diagonal = inside ? in->diagonals[d] : NULL;
        for (int c = 0; diagonal && c < CPU_GROUP; c++)
            __builtin_prefetch(&diagonal[first + c * length + AHEAD], 0, 2);
        for (int p = 0; p < height; p++)
            if (diagonal)
                FOR_GROUP(c)
                    rows[p * (w + 1) + d][c] = diagonal[first + p + (int64_t)c * length];
            else
                for (int c = 0; c < CPU_GROUP; c++)
                    rows[p * (w + 1) + d][c] = band_entry(in, first + p + c * length, d);
    }
}

/* Moves the separator's own block out of its rows, and starts the spike with the rest. */
ROW void open_front(struct front front, across *factors, double boost, int w)
{
    memset(front.ring, 0, front_bytes(w));
    for (int i = 0; i < w; i++)
        for (int j = i; j <= i + w; j++) {
            double *entry = factors[i * (w + 1) + j - i];
            double *to = j < w ? front.separator[i * w + j] : row_of(front, j, w)[i];
            FOR_GROUP(c) {
                to[c] = j == i ? entry[c] * boost : entry[c];
                entry[c] = j < w ? 0 : entry[c];
            }
        }
}

/* Makes row k of the panel, and its factors, from the matrix's `entries` and the front's `row`.
 * Returns whether a pivot was negative. */
ROW bool take_pivot(const struct chunk_factoring *in, struct panel panel, int k,
                    across *restrict entries, across *restrict row, int w)
{
    for (int before = k > w ? k - w : 0; before < k; before++) {
        const double *u = column_of(panel.u, w + k)[before];
        subtract_multiple(row, w, u, panel.l + before, PIVOTS);
        subtract_multiple(row + w, w, u, column_of(panel.l, w + k) + before, PIVOTS);
    }
    across scale;
    int64_t negative = 0;
#pragma omp simd reduction(| : negative)
    for (int c = 0; c < CPU_GROUP; c++) {
        const struct pivot pivot = judge_pivot(entries[0][c] * in->boost + row[w][c], entries[0][c],
                                               in->pivoting.rounding);
        entries[0][c] = 1 / pivot.value;
        scale[c] = pivot.sound ? entries[0][c] : 0;
        negative |= pivot.negative;
        row[w][c] = 0;
    }
    for (int j = 0; j < w; j++)
        FOR_GROUP(c) {
            column_of(panel.u, j)[k][c] = row[j][c];
            column_of(panel.l, j)[k][c] = row[j][c] * scale[c];
            row[j][c] = 0;
        }
    for (int d = 1; d < w; d++)
        FOR_GROUP(c) {
            entries[d][c] += row[w + d][c];
            row[w + d][c] = 0;
        }
    for (int d = 1; d <= w; d++)
        FOR_GROUP(c) {
            column_of(panel.u, w + k + d)[k][c] = entries[d][c];
            column_of(panel.l, w + k + d)[k][c] = entries[d][c] *= scale[c];
        }
    return negative;
}

/* out[j] -= u . l[j], with u in registers. Nearly all the work is here. */
ROW void subtract_panel(across *restrict out, int count, across *restrict u, across *restrict l)
{
    for (int j = 0; j < count; j++)
        FOR_GROUP(c) {
            double sum = out[j][c];
            FOR_UNROLLED(int k = 0; k < PIVOTS; k++)
                sum = fma(-u[k][c], column_of(l, j)[k][c], sum);
            out[j][c] = sum;
        }
}

/* Takes the panel, which has `height` pivots, from the w rows after it and from the separator. */
ROW void update_front(struct front front, int top, int height, int w)
{
    const struct panel panel = front.panel;
    for (int i = 0; i < w; i++) {
        across *row = row_of(front, top + height + i, w);
        const int column = w + height + i;
        subtract_panel(row, w, column_of(panel.u, column), panel.l);
        subtract_panel(row + w, w - i, column_of(panel.u, column), column_of(panel.l, column));
        subtract_panel(front.separator + i * w + i, w - i, column_of(panel.u, i),
                       column_of(panel.l, i));
    }
}

/* Hands what is left of chunk c's front to the cyclic reduction, as its block k. */
ROW void close_front(const struct chunk_factoring *in, struct front front, int c, int k, int w)
{
    const int count = in->chunks.count;
    double *block = in->blocks + block_start(count, k, w);
    double *next = in->blocks + block_start(count, k % count + 1, w);
    for (int i = 0; i < w; i++) {
        across *row = row_of(front, in->chunks.length + i, w);
        for (int j = 0; j < w; j++) {
            block[i * 3 * w + w + j] = front.separator[i * w + j][c];
            block[j * 3 * w + 2 * w + i] = row[j][c];
            next[i * 3 * w + j] = j < i ? 0 : row[w + j - i][c];
        }
    }
}

ROW void factor_group(const struct chunk_factoring *in, int first_chunk, void *scratch, int w)
{
    const struct front front = front_in(scratch, w);
    const int length = in->chunks.length;
    across *factors = factors_of(&in->chunks, first_chunk);
    load_rows(in, first_chunk, 0, w, w);
    open_front(front, factors, in->boost, w);

    /* A short panel comes first, while the places of its missing pivots still hold zeros. */
    int height = (length - w - 1) % PIVOTS + 1;
    for (int top = w; top < length; top += height, height = PIVOTS) {
        load_rows(in, first_chunk, top, height, w);
        for (int p = top; p < top + height; p++)
            if (take_pivot(in, front.panel, p - top, factors + p * (w + 1), row_of(front, p, w), w))
                *in->pivoting.indefinite = 1;
        update_front(front, top, height, w);
    }
    for (int c = 0; c < CPU_GROUP && first_chunk + c < in->chunks.count; c++)
        close_front(in, front, c, first_chunk + c + 1, w);
}

ROW void factor_tile(TILE_PARAMETERS)
{
    const struct chunk_factoring in = *(const struct chunk_factoring *)step->in;
    const int w = in.chunks.width;
    void *scratch = (char *)in.scratch + worker * front_bytes(w);
    FOR_GROUPS(first, &in.chunks, tile)
        if (w == 1)
            factor_group(&in, first, scratch, 1);
        else
            factor_group(&in, first, scratch, w);
}

CLONE_AS(factor_fast, WITH_AVX2, factor_tile)
CLONE_AS(factor_slowly, , factor_tile)

static const int forms[] = {ANY, NO_SUCH_FORM};
const struct kernel FACTOR_CHUNKS_F64 = {"FACTOR_CHUNKS", sizeof(struct chunk_factoring),
                                         .forms = forms,  {factor_fast},
                                         factor_slowly,   IF_CUDA(launch_factor_chunks)};
