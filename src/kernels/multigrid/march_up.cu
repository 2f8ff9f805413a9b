// The way up in one pass: the prolongation and both sweeps. On the finest level also
// p = z + beta p. marching.cuh has the plan of it.
#include "kernels/multigrid/marching.cuh"

namespace
{

constexpr int HALO = 2; // on either side: a point for each sweep

struct going_up {
    star_level level;
    const float *b, *x, *coarse_x;
    const float *beta, *old_p; // or NULL
    float *to;
};

// What a quad needs of one coarse plane, to interpolate it along x and y.
template <bool flat, bool every_axis> struct coarse_patch {
    static constexpr int LINES = flat ? 1 : 2;
    int column[LINES], to_next, fine_column; // the last is on the grid of the weights along y
    bool odd_line;

    quad whole; // where only z is halved
    float2 values[LINES];
    float next[LINES];
    uint32_t along_x[LINES];
    narrow_quad along_y;

    __device__ coarse_patch(const star_level &level, const walker &w)
    {
        const int x = wrapped(w.x, level.fine.line), lines = level.coarse.side[Y_AXIS];
        odd_line = !flat && w.y & 1;
        FOR_UNROLLED(int k = 0; k < LINES; k++)
            column[k] = every_axis
                            ? x / 2 + level.coarse.line * wrapped((w.y >> 1) + k * odd_line, lines)
                            : w.column;
        to_next = x + QUAD < level.fine.line ? 2 : -x / 2;
        fine_column = x + level.fine.line * wrapped(w.y >> 1, lines);
    }

    __device__ void fetch(const going_up &in, int coarse_z)
    {
        const star_level &level = in.level;
        const int z = plane_of(level.coarse, coarse_z), start = z * area_of(level.coarse);
        if (!every_axis)
            whole = quad_at(in.coarse_x, start + column[0]);
        FOR_UNROLLED(int k = 0; k < LINES * every_axis; k++) {
            const int i = start + column[k];
            values[k] = *reinterpret_cast<const float2 *>(in.coarse_x + i);
            next[k] = in.coarse_x[i + to_next];
            along_x[k] = *reinterpret_cast<const uint32_t *>(level.weights[X_AXIS] + i);
        }
        if (every_axis && !flat)
            along_y = quad_at(level.weights[Y_AXIS],
                              z * level.fine.line * level.coarse.side[Y_AXIS] + fine_column);
    }

    __device__ quad on_line(int k) const
    {
        return interpolated_along_x(values[k], next[k], along_x[k]);
    }

    __device__ quad plane() const
    {
        if (!every_axis)
            return whole;
        quad lower = on_line(0);
        const quad upper = on_line(LINES - 1);
        FOR_QUAD(e)
            lower[e] =
                odd_line ? interpolated(weights_in(along_y, e), lower[e], upper[e]) : lower[e];
        return lower;
    }
};

template <bool flat, bool every_axis>
__global__ void __launch_bounds__(MOST_THREADS<flat>, BLOCKS_AT_ONCE<flat>)
    march_up(const __grid_constant__ going_up in)
{
    __shared__ shared_planes<STAGE_PLANES, MOST_THREADS<flat>, flat ? 0 : MOST_QUADS<flat>> shared;
    const star_level &level = in.level;
    const walker w = walker_on(level, gridDim.x - 1 - blockIdx.x); // the end is still in the cache
    const int area = area_of(level.fine), quads = level.tiles.quads;
    coarse_patch<flat, every_axis> coarse(level, w);
    wait_for_turn();
    if (level.skip && *level.skip)
        return;
    const float beta = in.beta ? *in.beta : 0;

    // What has been fetched for the next step, and what is kept of the last two planes.
    struct {
        quad_rows rows;
        quad b, x, old_p;
    } next = {};
    quad_rows last_rows = {};
    quad last_b = {}, last_scale = {}, older_scale = {};
    narrow_quad along_z, older_along_z = {};
    defect_stage first = {}, second = {};
    quad even; // the correction on the last even plane

    const auto fetch = [&](int z) {
        const int i = start_of(level.fine, z, area) + w.column;
        next.b = quad_at(in.b, i);
        next.x = quad_at(in.x, i);
        if (beta != 0 && w.owns && z - 2 >= w.first_plane)
            next.old_p = quad_at(in.old_p, (z - 2) * area + w.column);
        next.rows = rows_at<flat>(level, w, z);
    };
    const auto fetch_between = [&](int coarse_z) {
        coarse.fetch(in, coarse_z + 1);
        along_z = quad_at(level.weights[Z_AXIS], start_of(level.coarse, coarse_z, area) + w.column);
    };

    // Takes in plane t, and finishes plane t - 2.
    const int last = w.end_plane - 1 + HALO;
    const auto advance = [&](int t, bool odd) {
        const quad_rows rows = next.rows;
        const quad b = next.b, old_p = next.old_p, next_even = odd ? coarse.plane() : even;
        quad x;
        FOR_QUAD(e)
            x[e] = next.x[e] +
                   (odd ? interpolated(weights_in(along_z, e), even[e], next_even[e]) : even[e]);
        even = next_even;
        fetch(min(t + 1, last));
        if (!odd)
            fetch_between(t >> 1);

        const auto once =
            first.advance(x, b, rows.row_sums, last_rows.along_z, shared.own(FIRST_STAGE + odd));
        FOR_QUAD(e)
            x[e] = swept(once.x[e], SECOND_WEIGHT, last_scale[e], once.defect[e], last_b[e]);
        const auto twice = second.advance(x, last_b, last_rows.row_sums, older_along_z,
                                          shared.own(SECOND_STAGE + odd));
        FOR_QUAD(e) { // a point that is solved alone was so by the first sweep
            const float moved = fma(FIRST_WEIGHT * older_scale[e], twice.defect[e], twice.x[e]);
            x[e] = fma(beta, old_p[e], is_solved_alone(older_scale[e]) ? twice.x[e] : moved);
        }
        if (w.owns && t - 2 >= w.first_plane)
            set_quad(in.to, (t - 2) * area + w.column, x);

        __syncthreads();
        first.add_own_plane<flat>(rows, shared.own(FIRST_STAGE + odd), quads);
        second.add_own_plane<flat>(last_rows, shared.own(SECOND_STAGE + odd), quads);

        older_scale = last_scale;
        last_scale = scale_of<flat>(rows, last_rows.along_z);
        older_along_z = last_rows.along_z;
        last_rows = rows;
        last_rows.keep_packed();
        last_b = b;
    };

    const int begin = w.first_plane - HALO;
    coarse.fetch(in, begin >> 1);
    fetch(begin);
    even = coarse.plane();
    for (int t = begin; t <= last; t += 2) {
        advance(t, false);
        if (t < last)
            advance(t + 1, true);
    }
}

// PROLONG SWEEP, and SWEEP or TURN
int match(const gpu_properties *, const step *steps, int count)
{
    const bool matches = begins_with(steps, count, {PROLONG, SWEEP, SWEEP}) ||
                         begins_with(steps, count, {PROLONG, SWEEP, TURN});
    return matches && rows_to_run(&steps[2].shape) > 0 && can_march(steps[1], steps[0]) ? 3 : 0;
}

bool pays(const gpu_properties *gpu, const step *steps)
{
    return repays_marching(gpu, steps[1]);
}

cudaError_t launch_up(const launch *launch, const rewritten *matched)
{
    const step *steps = matched->steps;
    const transfer &p = inputs_of<transfer>(steps[0]);
    const smoothing &last = inputs_of<smoothing>(steps[2]);
    const star_level level =
        star_level_of(launch->gpu, steps[1], steps[0], steps[2].shape, 2 * HALO);
    const going_up in = {level, last.b, p.x, p.from, last.beta, last.old_p, last.to};
    void (*const kernels[2][2])(going_up) = {{march_up<false, false>, march_up<false, true>},
                                             {march_up<true, false>, march_up<true, true>}};
    return start_marching(launch, kernels[last.a.directions == STAR_2D][p.axes != ALONG_Z_ALONE],
                          in);
}

} // namespace

extern "C" const rewrite marching_up = {match, nullptr, launch_up, pays};
