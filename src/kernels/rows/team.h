/* Dense work on a small block by a team: lanes of one warp on a GPU, a vectorised loop on the CPU.
 * Each entry is one ascending chain of fma, however the entries are shared out. */
#ifndef KERNELS_ROWS_TEAM_H
#define KERNELS_ROWS_TEAM_H

#include <string.h>

#include "kernels/rows/row.h"

struct team {
    int number, lane, lanes;
};

/* `lanes` is a power of two, at most 32. On the CPU, lane 0 does the work of all. */
ROW struct team team_of(int row, int lanes)
{
    const struct team team = {row / lanes, row & (lanes - 1), ON_GPU ? lanes : 1};
    return team;
}

ROW bool takes_part(struct team team)
{
    return team.lane < team.lanes;
}

#define FOR_LANES(c, first, end, team) \
    for (int c = (first) + (ON_GPU ? (team).lane : 0); c < (end); c += ON_GPU ? (team).lanes : 1)

/* After this, each lane sees what the others have stored. */
ROW void meet(struct team team)
{
#ifdef __CUDACC__
    if (team.lanes > 1)
        __syncwarp((0xFFFFFFFFU >> (32 - team.lanes)) << (threadIdx.x % 32 - team.lane));
#else
    (void)team;
#endif
}

/* out -= a'b, for matrices that lie by rows. `a` has `depth` rows and `height` columns. */
struct update {
    double *out;
    const double *a, *b;
    int a_pitch, pitch;
    int height, width, depth;
};

enum { PANEL = 8 };

/* For at most `most` rows of out, a constant, so that a GPU holds them in registers. */
ROW void subtract_panel(struct update u, int most, struct team team)
{
#ifdef __CUDACC__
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
#else
    enum { STRIP = 16 }; /* columns that the CPU holds in registers */
    (void)team;
    for (int h = 0; h < u.height && h < most; h++) {
        double *out = &u.out[(ptrdiff_t)h * u.pitch];
        int c = 0;
        for (; c + STRIP <= u.width; c += STRIP) {
            double sums[STRIP];
            memcpy(sums, out + c, sizeof sums);
            for (int k = 0; k < u.depth; k++)
#pragma omp simd
                for (int s = 0; s < STRIP; s++)
                    sums[s] = fma(-u.a[k * u.a_pitch + h], u.b[k * u.pitch + c + s], sums[s]);
            memcpy(out + c, sums, sizeof sums);
        }
        for (int k = 0; k < u.depth && c < u.width; k++)
#pragma omp simd
            for (int s = c; s < u.width; s++)
                out[s] = fma(-u.a[k * u.a_pitch + h], u.b[k * u.pitch + s], out[s]);
    }
#endif
}

ROW void subtract_product(struct update u, struct team team)
{
    for (; u.height > 0; u.height -= PANEL, u.a += PANEL, u.out += (ptrdiff_t)PANEL * u.pitch)
        subtract_panel(u, PANEL, team);
}

#endif
