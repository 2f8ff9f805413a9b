/* Restriction and prolongation on a CPU, a line at a time. The plain loops take every other point
 * of each array that they read. Here only the part along x does, through a line in the cache. */
#include "kernels/cpu/rewrite.h"
#include "kernels/multigrid/transfer.h"

enum { STRIP = 16, LONGEST_PIECE = 256 /* coarse points */ };

/* A last strip overlaps the one before it, so `statement` must not read what it writes. */
// clang-format off
#define FOR_POINTS(k, begin, end, statement)                                                       \
    if ((end) - (begin) < STRIP)                                                                   \
        for (int k = (begin); k < (end); k++)                                                      \
            statement;                                                                             \
    else                                                                                           \
        for (int next = (begin); next < (end); next += STRIP) {                                    \
            const int start = next < (end) - STRIP ? next : (end) - STRIP;                         \
            INDEPENDENT_ROWS(STRIP) for (int lane = 0; lane < STRIP; lane++) {                     \
                const int k = start + lane;                                                        \
                statement;                                                                         \
            }                                                                                      \
        }
// clang-format on

/* A part of a coarse line. Its points, and the fine ones from its first on, are counted from 0. */
struct piece {
    struct axis_places along[AXES]; /* of its first point */
    int index, points, fine_points;
    bool ends_line;
};

WAY_FINDING void find_piece(struct piece *piece, const struct transfer *in, int i, int end)
{
    const struct point first = point_of(&in->coarse, i);
    FOR_AXES(axis)
        piece->along[axis] = places_along(in, &first, axis, ANY);
    const int left = in->coarse.side[X_AXIS] - first.at[X_AXIS];
    const int most = end - i < LONGEST_PIECE ? end - i : LONGEST_PIECE;
    piece->index = i;
    piece->ends_line = left <= most;
    piece->points = piece->ends_line ? left : most;
    piece->fine_points = 2 * piece->points - (piece->ends_line & in->fine.side[X_AXIS]);
}

/* For the parts along y and z, which take the fine points in a row. */
ROW int across(int form)
{
    return form & ~(1 << X_AXIS);
}

ROW void restrict_piece(const struct transfer *in, const struct piece *piece, int form)
{
    const struct axis_places *p = piece->along, x = p[X_AXIS];
    const int y = p[Y_AXIS].coarse, z = p[Z_AXIS].coarse;
    float line[2 * LONGEST_PIECE + 1], *to = in->to + piece->index;
    FOR_POINTS(k, 0, piece->fine_points, line[k] = restricted_in_y(in, p, x.fine, k, across(form)))
    line[piece->fine_points] = line[piece->fine_points - 1]; /* where no odd point comes last */

#define WEIGHTS(first, k) weights_along(in, X_AXIS, first, y, z, k, form)
    to[0] = gathered(line[0], WEIGHTS(x.coarse, 0).below, line[1], WEIGHTS(x.previous, 0).above,
                     restricted_in_y(in, p, x.before, 0, across(form)));
    FOR_POINTS(k, 1, piece->points,
               to[k] = gathered(line[2 * k], WEIGHTS(x.coarse, k).below, line[2 * k + 1],
                                WEIGHTS(x.coarse - 1, k).above, line[2 * k - 1]))
#undef WEIGHTS
}

ROW void set_pair(float *line, int k, struct weights weights, float own, float next)
{
    line[2 * k] = own;
    line[2 * k + 1] = interpolated(weights, own, next);
}

ROW void interpolate_along_x(const struct transfer *in, const struct piece *piece, int y, int z,
                             float *line, int form)
{
    const int x = piece->along[X_AXIS].coarse, last = piece->points - 1;
    const float *from = in->from + index_of(&in->coarse, x, y, z);
    FOR_POINTS(k, 0, last,
               set_pair(line, k, weights_along(in, X_AXIS, x, y, z, k, form), from[k], from[k + 1]))
    set_pair(line, last, weights_along(in, X_AXIS, x, y, z, last, form), from[last],
             from[piece->ends_line ? -x : last + 1]);
}

/* By the steps along z and y to their coarse lines. */
typedef float corner_lines[2][2][2 * LONGEST_PIECE];

/* On the fine line that is b steps along y, and c along z, from the piece's own. */
ROW float correction_at(const struct transfer *in, const struct axis_places *p, corner_lines lines,
                        int b, int c, int k, int form)
{
    const struct axis_places x = p[X_AXIS], y = p[Y_AXIS], z = p[Z_AXIS];
    float planes[2] = EMPTY;
    FOR_UNROLLED(int plane = 0; plane <= c; plane++) {
        planes[plane] = lines[plane][0][k];
        if (b)
            planes[plane] = interpolated(
                weights_along(in, Y_AXIS, x.fine, y.coarse, plane ? z.next : z.coarse, k, form),
                planes[plane], lines[plane][1][k]);
    }
    if (!c)
        return planes[0];
    return interpolated(weights_along(in, Z_AXIS, x.fine, b ? y.after : y.fine, z.coarse, k, form),
                        planes[0], planes[1]);
}

#define FOR_LINES(b, c)                      \
    FOR_UNROLLED(int c = 0; c <= 1; c++)     \
        FOR_UNROLLED(int b = 0; b <= 1; b++) \
            if (b <= halves(in, Y_AXIS, form) && c <= halves(in, Z_AXIS, form))

ROW void prolong_piece(const struct transfer *in, const struct piece *piece, int form)
{
    const struct axis_places *p = piece->along, y = p[Y_AXIS], z = p[Z_AXIS];
    corner_lines lines;
    FOR_LINES(b, c)
        interpolate_along_x(in, piece, b ? y.next : y.coarse, c ? z.next : z.coarse, lines[c][b],
                            form);
    FOR_LINES(b, c) {
        if ((b && y.after == y.fine) || (c && z.after == z.fine))
            continue;
        const int at =
            index_of(&in->fine, p[X_AXIS].fine, b ? y.after : y.fine, c ? z.after : z.fine);
        const float *x = in->x + at;
        float *to = in->to + at;
        FOR_POINTS(k, 0, piece->fine_points,
                   to[k] = x[k] + correction_at(in, p, lines, b, c, k, across(form)))
    }
}

/* The inputs and the piece are copied, so that no store can alias them. */
ROW void transfer_tile(const struct step *step, int tile, bool restricts, int form)
{
    const struct transfer in = *(const struct transfer *)step->in;
    const int start = start_of_tile(&step->shape, tile);
    for (int i = start, end = start + length_of_tile(&step->shape, tile); i < end;) {
        struct piece found;
        find_piece(&found, step->in, i, end);
        const struct piece piece = found;
        if (piece.points > 0 && restricts)
            restrict_piece(&in, &piece, form);
        else if (piece.points > 0)
            prolong_piece(&in, &piece, form);
        else if (restricts)
            in.to[i] = 0; /* padding */
        i += piece.points > 0 ? piece.points : 1;
    }
}

/* A transfer's count is its set of halved axes. */
enum { X_AND_Z = 1 << X_AXIS | 1 << Z_AXIS, EVERY_AXIS = X_AND_Z | 1 << Y_AXIS };
#define LINE_FORMS(F) F(X_AND_Z) F(EVERY_AXIS) F(X_AND_Z | NARROW) F(EVERY_AXIS | NARROW)
#define LISTED(form) form,
static const int forms[] = {LINE_FORMS(LISTED) NO_SUCH_FORM};

ROW void in_own_form(const struct step *step, int tile, bool restricts, int form)
{
#define CASE(listed)                                  \
    case listed:                                      \
        transfer_tile(step, tile, restricts, listed); \
        break;
    switch (form) {
        LINE_FORMS(CASE)
    }
}

ROW void restrict_lines(TILE_PARAMETERS)
{
    in_own_form(step, tile, true, form);
}

ROW void prolong_lines(TILE_PARAMETERS)
{
    in_own_form(step, tile, false, form);
}

CLONE(restrict_lines)
CLONE(prolong_lines)

const struct cpu_rewrite line_restriction = {&RESTRICT_F32, forms, USE_LINES,
                                             CLONES_OF(restrict_lines)};
const struct cpu_rewrite line_prolongation = {&PROLONG_F32, forms, USE_LINES,
                                              CLONES_OF(prolong_lines)};
