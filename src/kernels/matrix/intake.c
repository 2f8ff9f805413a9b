/* TAKE_DIAGONALS on a CPU. It takes a piece of a tile a diagonal at a time, so its loops vectorise
 * however many diagonals there are. */
#include "kernels/matrix/intake.h"

#include "kernels/cpu/clones.h"

/* A piece's sums stay in the first cache. Its entries are asked for this many diagonals ahead. */
enum { PIECE = 128, AHEAD = 3, VALUES_IN_LINE = 8 };

/* Some rows, and what their entries have come to so far. */
struct piece {
    int first;
    _Alignas(64) double all[PIECE], others[PIECE], strongest_earlier[PIECE];
};

ROW int within_piece(int64_t k)
{
    return k < 0 ? 0 : k > PIECE ? PIECE : (int)k;
}

/* The diagonal lies within the matrix in the piece's rows from `start` up to `end`. */
struct stretch {
    struct source_diagonal diagonal;
    int64_t column; /* of its entry in the first row */
    int start, end;
};

ROW struct stretch stretch_of(const struct source *s, int place, int64_t first)
{
    const int64_t column = first + s->diagonals[place].offset;
    return (struct stretch){s->diagonals[place], column, within_piece(-column),
                            within_piece(s->n - (column > first ? column : first))};
}

/* A processor cannot foresee so many short runs. `place` may count on into the next piece. */
ROW void prefetch(const struct intake *in, int place, int64_t first)
{
    const struct source *s = &in->source;
    first += (int64_t)(place / s->count) * PIECE;
    place %= s->count;
    const int d = place - s->count / 2;
    const struct stretch stretch = stretch_of(s, place, first);
    const double *values = s->values.data;
    for (int k = stretch.start; k < stretch.end; k += VALUES_IN_LINE) {
        __builtin_prefetch(&values[stretch.diagonal.start + stretch.column + k]);
        if (d > 0)
            __builtin_prefetch(&values[s->diagonals[place - 2 * d].start + first + k]);
        if (d >= 0)
            __builtin_prefetch(&in->values[d * in->pitch + first + k], 1);
    }
}

ROW void take_lower(const struct intake *in, int place, struct piece *restrict rows)
{
    const struct stretch own = stretch_of(&in->source, place, rows->first);
    for (int k = own.start; k < own.end; k++) {
        const double value = scaled(given_at(&in->source, own.diagonal, own.column + k), in->scale);
        rows->all[k] += value;
        rows->others[k] += fabs(value);
        rows->strongest_earlier[k] = larger(rows->strongest_earlier[k], fabs(value));
    }
}

ROW void take_main(const struct intake *in, int place, struct piece *restrict rows)
{
    const struct stretch own = stretch_of(&in->source, place, rows->first);
    for (int k = 0; k < own.end; k++)
        rows->all[k] += scaled(given_at(&in->source, own.diagonal, own.column + k), in->scale);
}

ROW void pad(const struct intake *in, int d, int first, int filled)
{
    for (int k = filled; k < within_piece(in->pitch - first); k++)
        in->values[d * in->pitch + first + k] = 0;
}

ROW void take_upper(const struct intake *in, int place, struct piece *restrict rows,
                    struct summary *summary)
{
    const struct source *s = &in->source;
    const int d = place - s->count / 2;
    const struct stretch own = stretch_of(s, place, rows->first);
    const struct source_diagonal mirror = s->diagonals[place - 2 * d];
    double *to = &in->values[d * in->pitch + rows->first];
    INDEPENDENT_ROWS(4) for (int k = 0; k < own.end; k++)
    {
        const double given = given_at(s, own.diagonal, own.column + k);
        const double value = to[k] = scaled(given, in->scale);
        note_pair(summary, given, given_at(s, mirror, (int64_t)rows->first + k), value);
        rows->all[k] += value;
        rows->others[k] += fabs(value);
    }
    pad(in, d, rows->first, own.end);
}

/* A compiler vectorises so many totals only if their terms are stored first. */
ROW void finish_rows(const struct intake *in, const struct piece *restrict rows,
                     struct summary *summary)
{
    const struct stretch main = stretch_of(&in->source, in->source.count / 2, rows->first);
    double unwanted[PIECE], *pivots = in->pivots ? in->pivots + rows->first : unwanted;
    _Alignas(64) double terms[TAKEN_TOTALS][PIECE];
    INDEPENDENT_ROWS(4) for (int k = 0; k < main.end; k++)
    {
        const int i = rows->first + k;
        const struct row_sums sums = {rows->all[k], rows->others[k]};
        const struct finished_row row = finish_row(in, i, given_at(&in->source, main.diagonal, i),
                                                   sums, rows->strongest_earlier[k]);
        in->values[i] = row.diagonal;
        pivots[k] = row.pivot;
        FOR_UNROLLED(int total = 0; total < TAKEN_TOTALS; total++)
            terms[total][k] = row.total[total];
    }
    for (int k = 0; k < main.end; k++)
        FOR_UNROLLED(int total = 0; total < TAKEN_TOTALS; total++)
            note(summary, total, as_integer(total, terms[total][k]));
    pad(in, 0, rows->first, main.end);
}

ROW struct summary take_pieces(struct intake in, int form, const struct shape *shape, int tile)
{
    in.source = specialised(&in.source, form);
    const int middle = in.source.count / 2;
    struct summary summary = {{0}};
    for (int done = 0; done < length_of_tile(shape, tile); done += PIECE) {
        struct piece rows = {start_of_tile(shape, tile) + done};
        for (int place = 0; place < in.source.count; place++) {
            if (form == USUAL_DIAGONALS)
                prefetch(&in, place + AHEAD, rows.first);
            if (place < middle)
                take_lower(&in, place, &rows);
            else if (place == middle)
                take_main(&in, place, &rows);
            else
                take_upper(&in, place, &rows, &summary);
        }
        finish_rows(&in, &rows, &summary);
    }
    return summary;
}

ROW void take_tile(TILE_PARAMETERS)
{
    const struct intake *in = step->in;
    const struct summary summary = form == USUAL_DIAGONALS
                                       ? take_pieces(*in, USUAL_DIAGONALS, &step->shape, tile)
                                       : take_pieces(*in, ANY, &step->shape, tile);
    for (int total = 0; total < TAKEN_TOTALS; total++)
        hand_in(&in->summaries[worker], total, summary.of[total]);
}

CLONE(take_tile)
CLONE_AS(take_tile_slowly, __attribute__((cold)), take_tile)

static const int forms[] = {ANY, USUAL_DIAGONALS, NO_SUCH_FORM};
const struct kernel TAKE_DIAGONALS_F64 = {"TAKE_DIAGONALS", sizeof(struct intake),
                                          .forms = forms,   CLONES_OF(take_tile),
                                          take_tile_slowly, IF_CUDA(launch_intake)};
