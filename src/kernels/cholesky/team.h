/* Dense work on a small block by a team: threads of one block on a GPU, a vectorised loop on the
 * CPU. Each entry is one ascending chain of fma, however the entries are shared out. */
#pragma once

#include "kernels/cholesky/kernels.h"
#include "kernels/runtime/team.h"

#ifdef __CUDACC__
#include "kernels/cuda/launch.h"
#endif

/* Consecutive rows of a step make a team. `lanes` is a power of two up to WARP, or WHOLE_BLOCK. On
 * the CPU, lane 0 does the work of all. */
ROW struct team team_of(int row, int lanes)
{
    const struct team team = {row & (lanes - 1), ON_GPU ? lanes : 1};
    return team;
}

ROW bool takes_part(struct team team)
{
    return team.lane < team.lanes;
}

/* After this, each lane sees what the others have stored. */
ROW void meet(struct team team)
{
#ifdef __CUDACC__
    static_assert(int(WHOLE_BLOCK) == THREADS, "a barrier holds all of a block's threads");
    if (team.lanes == WHOLE_BLOCK) {
        __syncthreads();
        return;
    }
#endif
    synchronise(team);
}

/* out -= a'b, for matrices that lie by rows. `a` has `depth` rows and `height` columns. */
struct update {
    double *out;
    const double *a, *b;
    int a_pitch, pitch;
    int height, width, depth;
};

enum { PANEL = 8 };

#ifdef __CUDACC__

/* For at most `most` rows of out, a constant, so that a GPU holds them in registers. */
ROW void subtract_panel(struct update u, int most, struct team team)
{
    FOR_LANES(c, 0, u.width, team) {
        double sums[PANEL] = EMPTY;
        FOR_UNROLLED(int h = 0; h < most; h++)
            sums[h] = h < u.height ? u.out[h * u.pitch + c] : 0;
        for (int k = 0; k < u.depth; k++) {
            const double b = u.b[k * u.pitch + c];
            FOR_UNROLLED(int h = 0; h < most; h++)
                sums[h] = fma(h < u.height ? -u.a[k * u.a_pitch + h] : 0, b, sums[h]);
        }
        FOR_UNROLLED(int h = 0; h < most; h++)
            if (h < u.height)
                u.out[h * u.pitch + c] = sums[h];
    }
}

#else

/* The part of out that the CPU holds in registers, as vectors of four. */
enum { PATCH_ROWS = 4, PATCH_COLUMNS = 8 };

#define FOR_PATCH(h, s, rows)                \
    FOR_UNROLLED(int h = 0; h < (rows); h++) \
    _Pragma("omp simd") for (int s = 0; s < PATCH_COLUMNS; s++)

/* `rows` is a constant. */
ROW void subtract_rows(struct update u, int top, int rows)
{
    double *out = &u.out[(ptrdiff_t)top * u.pitch];
    const double *a = u.a + top;
    int c = 0;
    for (; u.depth > 0 && c + PATCH_COLUMNS <= u.width; c += PATCH_COLUMNS) {
        double sums[PATCH_ROWS][PATCH_COLUMNS];
        FOR_PATCH(h, s, rows)
            sums[h][s] = fma(-a[h], u.b[c + s], out[h * u.pitch + c + s]);
        for (int k = 1; k < u.depth; k++)
            FOR_PATCH(h, s, rows)
                sums[h][s] = fma(-a[k * u.a_pitch + h], u.b[k * u.pitch + c + s], sums[h][s]);
        FOR_PATCH(h, s, rows)
            out[h * u.pitch + c + s] = sums[h][s];
    }
    for (int h = 0; h < rows && c < u.width; h++)
        for (int k = 0; k < u.depth; k++)
            for (int s = c; s < u.width; s++)
                out[h * u.pitch + s] =
                    fma(-a[k * u.a_pitch + h], u.b[k * u.pitch + s], out[h * u.pitch + s]);
}

ROW void subtract_panel(struct update u, int most, struct team team)
{
    (void)team;
    const int height = u.height < most ? u.height : most;
    int top = 0;
    for (; top + PATCH_ROWS <= height; top += PATCH_ROWS)
        subtract_rows(u, top, PATCH_ROWS);
    for (; top < height; top++)
        subtract_rows(u, top, 1);
}

#endif

/* The warps of a team take the panels by turns. */
ROW void subtract_product(struct update u, struct team team)
{
    const struct team warp = {team.lane % WARP, team.lanes < WARP ? team.lanes : WARP};
    const int warps = team.lanes > WARP ? team.lanes / WARP : 1;
    for (int top = team.lane / WARP * PANEL; top < u.height; top += warps * PANEL) {
        struct update panel = u;
        panel.out += (ptrdiff_t)top * u.pitch;
        panel.a += top;
        panel.height -= top;
        subtract_panel(panel, PANEL, warp);
    }
}
