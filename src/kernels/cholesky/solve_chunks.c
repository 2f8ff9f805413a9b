/* The triangular solves within the chunks, on a CPU. solve_chunks.cu gives the same bits.
 *
 * A chunk's vector v runs on into the next separator. As a separator's rows hold its entries of A,
 * the sweeps through them carry known unknowns into the interior, and form the residual. */
#include "kernels/cholesky/group.h"

/* v = L^-1 v, for the columns of L from `first` on. */
ROW void sweep_forward(across *restrict v, across *factors, int first, int length, int w)
{
    for (int p = first; p < length; p++)
        subtract_multiple(v + p + 1, w, v[p], factors + p * (w + 1) + 1, 1);
}

/* v = (DL')^-1 v, for the rows from `first` on. The newest unknown comes last in each chain. */
ROW void sweep_backward(across *restrict v, across *factors, int first, int length, int w)
{
    for (int p = length - 1; p >= first; p--) {
        across *row = factors + p * (w + 1), sum;
        FOR_GROUP(c)
            sum[c] = v[p][c] * (p < w ? 1 : row[0][c]);
        for (int d = w; d > 0; d--)
            FOR_GROUP(c)
                sum[c] = fma(-row[d][c], v[p + d][c], sum[c]);
        FOR_GROUP(c)
            v[p][c] = sum[c];
    }
}

ROW int rows_within(const struct chunks *chunks, int chunk)
{
    const int64_t left = chunks->n - (int64_t)chunk * chunks->length;
    return left < 0 ? 0 : left < chunks->length ? (int)left : chunks->length;
}

/* Copies the separator of each chunk from `first_chunk` on, between w rows of v and an array. */
ROW void load_separators(across *v, const double *from, int first_chunk, int count, int w)
{
    for (int c = 0; c < CPU_GROUP; c++)
        for (int j = 0; j < w; j++)
            v[j][c] = first_chunk + c < count ? from[(int64_t)(first_chunk + c) * w + j] : 0;
}

ROW void store_separators(across *v, double *to, int first_chunk, int count, int w)
{
    for (int c = 0; c < CPU_GROUP && first_chunk + c < count; c++)
        for (int j = 0; j < w; j++)
            to[(int64_t)(first_chunk + c) * w + j] = v[j][c];
}

ROW void solve_group(const struct chunk_solving *in, int first_chunk, bool known, int w)
{
    const int length = in->chunks.length, count = in->chunks.count;
    across *factors = factors_of(&in->chunks, first_chunk);
    _Alignas(across) across v[LONGEST_CHUNK + WIDEST_BAND];
    memset(v, 0, (length + w) * sizeof *v);
    for (int c = 0, chunk = first_chunk; c < CPU_GROUP; c++, chunk++)
        for (int p = 0, rows = rows_within(&in->chunks, chunk); p < rows; p++)
            v[p][c] = get(in->r, mapped(in->rows, chunk * length + p));

    if (!known) {
        sweep_forward(v, factors, w, length, w);
        store_separators(v + length, in->spills, first_chunk + 1, count, w);
        memset(v + length, 0, w * sizeof *v);
        sweep_backward(v, factors, 0, length, w);
        store_separators(v, in->separators, first_chunk, count, w);
        return;
    }
    load_separators(v, in->separators, first_chunk, count, w);
    sweep_forward(v, factors, 0, length, w);
    load_separators(v + length, in->separators, first_chunk + 1, count, w);
    sweep_backward(v, factors, w, length, w);
    for (int c = 0, chunk = first_chunk; c < CPU_GROUP; c++, chunk++)
        for (int p = 0, rows = rows_within(&in->chunks, chunk); p < rows; p++)
            set(in->z, mapped(in->rows, chunk * length + p), v[p][c]);
}

ROW void solve_tile(TILE_PARAMETERS)
{
    const struct chunk_solving in = *(const struct chunk_solving *)step->in;
    FOR_GROUPS(first, &in.chunks, tile)
        if (in.chunks.width == 1)
            solve_group(&in, first, form & SEPARATORS_KNOWN, 1);
        else
            solve_group(&in, first, form & SEPARATORS_KNOWN, in.chunks.width);
}

CLONE_AS(solve_fast, WITH_AVX2, solve_tile)
CLONE_AS(solve_slowly, , solve_tile)

static const int forms[] = {ANY, SEPARATORS_KNOWN, NO_SUCH_FORM};
const struct kernel SOLVE_CHUNKS_F64 = {"SOLVE_CHUNKS", sizeof(struct chunk_solving),
                                        .forms = forms, {solve_fast},
                                        solve_slowly,   IF_CUDA(launch_solve_chunks)};
