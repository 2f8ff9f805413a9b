// The way down in one pass: both sweeps, the defect and its restriction. On the finest level also
// r = r - alpha q, and the leaves of the sums. marching.cuh has the plan of it.
#include "kernels/multigrid/marching.cuh"

namespace
{

// Restriction needs the defect at the odd point before a tile, and each sweep one point more.
constexpr int HALO_BEFORE = 3, HALO_AFTER = 2;

struct going_down {
    star_level level;
    const float *b, *q, *alpha; // b is less alpha q, if there is a q,
    float *new_b;               // and is then stored here
    float *x, *coarse_b;
    float *squares, *products; // or NULL
};

// P' of the defect. A thread restricts along z by itself. Then one on an even line gathers along y
// and x, from the shares that its neighbours have left.
template <bool flat, bool every_axis> struct restriction {
    float *for_line_before, *for_line_after;
    int across_at, to_second;    // in words, from the start of a plane
    narrow_quad along_z, across; // weights: the second along y on an odd line, and otherwise x
    quad even, from_before;

    // An even line's second word ends in the pair of the cell to the left.
    __device__ void locate(const star_level &level, const walker &w)
    {
        const int x = wrapped(w.x, level.fine.line),
                  y = wrapped(w.y >> 1, level.coarse.side[Y_AXIS]);
        across_at = w.y & 1 ? (x + level.fine.line * y) / 2 : (x / 2 + level.coarse.line * y) / 2;
        to_second = w.y & 1 ? 1 : x > 0 ? -1 : level.fine.line / QUAD - 1;
    }

    // Odd and even lines share their loads, for a second into the same register would wait.
    __device__ void fetch(const star_level &level, const walker &w, int coarse_z)
    {
        const int z = plane_of(level.coarse, coarse_z);
        along_z = quad_at(level.weights[Z_AXIS], z * area_of(level.fine) + w.column);
        if (!every_axis)
            return;
        const bool odd = !flat && w.y & 1;
        const int area = (odd ? level.fine.line : level.coarse.line) * level.coarse.side[Y_AXIS];
        const auto *words =
            reinterpret_cast<const uint32_t *>(odd ? level.weights[Y_AXIS] : level.weights[X_AXIS]);
        const int at = z * (area / 2) + across_at;
        across = {{words[at], words[at + to_second]}};
    }

    // With an odd plane's defect, a coarse plane is complete along z.
    __device__ quad finish_along_z(const quad &odd, const walker &w)
    {
        quad sum, before, after;
        FOR_QUAD(e) {
            const weights z = weights_in(along_z, e), y = weights_in(across, e);
            sum[e] = even[e] + z.below * odd[e] + from_before[e];
            from_before[e] = z.above * odd[e];
            before[e] = w.y & 1 ? y.below * sum[e] : sum[e];
            after[e] = y.above * sum[e];
        }
        if (every_axis)
            set_quad(for_line_before, 0, before);
        if (every_axis && !flat)
            set_quad(for_line_after, 0, after);
        return sum;
    }

    // After the barrier.
    __device__ float2 gather(int quads) const
    {
        const float *own = for_line_before, *below = for_line_after - QUAD * quads;
        const float *above = own + QUAD * quads;
        const quad here = quad_at(own, 0), after = flat ? quad{} : quad_at(above, 0);
        const quad before = flat ? quad{} : quad_at(below, 0);
        quad sum;
        FOR_QUAD(e)
            sum[e] = flat ? here[e] : here[e] + after[e] + before[e];
        const float left = flat ? own[-1] : own[-1] + above[-1] + below[-1];
        return gathered_along_x(left, sum, across.words[0], across.half(3));
    }
};

template <bool flat, bool every_axis>
__global__ void __launch_bounds__(MOST_THREADS<flat>, BLOCKS_AT_ONCE<flat>)
    march_down(const __grid_constant__ going_down in)
{
    __shared__ shared_planes<STAGE_PLANES + 2, MOST_THREADS<flat>, flat ? 0 : MOST_QUADS<flat>>
        shared;
    const star_level &level = in.level;
    const walker w = walker_on(level, blockIdx.x);
    const int area = area_of(level.fine), quads = level.tiles.quads;
    const int coarse_column = every_axis ? w.x / 2 + level.coarse.line * (w.y / 2) : w.column;
    wait_for_turn();
    if (level.skip && *level.skip)
        return;
    const float alpha = in.q ? *in.alpha : 0;

    // What has been fetched for the next step, and what is kept of the last two planes.
    struct {
        quad_rows rows;
        quad b, q;
    } next = {};
    quad_rows last_rows = {};
    quad last_b = {}, older_b = {}, last_scale = {};
    narrow_quad older_along_z = {};
    defect_stage first = {}, second = {};
    restriction<flat, every_axis> coarse = {shared.own(STAGE_PLANES), shared.own(STAGE_PLANES + 1)};
    coarse.locate(level, w);
    leaf sums = {};

    const auto fetch = [&](int z) {
        const int i = start_of(level.fine, z, area) + w.column;
        next.b = quad_at(in.b, i);
        if (in.q)
            next.q = quad_at(in.q, i);
        next.rows = rows_at<flat>(level, w, z);
    };

    // Takes in plane t, and finishes plane t - 2.
    const int last = w.end_plane + w.end_plane % 2 - 1 + HALO_AFTER;
    const auto advance = [&](int t, bool odd) {
        const int z = t - 2;
        const quad_rows rows = next.rows;
        quad b, x;
        FOR_QUAD(e)
            b[e] = fma(-alpha, next.q[e], next.b[e]);
        fetch(min(t + 1, last));
        if (!odd)
            coarse.fetch(level, w, z >> 1);

        const quad scale = scale_of<flat>(rows, last_rows.along_z);
        FOR_QUAD(e)
            x[e] = first_sweep(scale[e], b[e]);
        const auto once =
            first.advance(x, b, rows.row_sums, last_rows.along_z, shared.own(FIRST_STAGE + odd));
        FOR_QUAD(e)
            x[e] = swept(once.x[e], SECOND_WEIGHT, last_scale[e], once.defect[e], last_b[e]);
        const auto twice = second.advance(x, last_b, last_rows.row_sums, older_along_z,
                                          shared.own(SECOND_STAGE + odd));
        FOR_QUAD(e)
            second.partial[e] = is_solved_alone(last_scale[e]) ? 0 : second.partial[e];

        const bool stores = w.owns && z >= w.first_plane;
        if (stores && z < w.end_plane) {
            set_quad(in.x, z * area + w.column, twice.x);
            if (in.q)
                set_quad(in.new_b, z * area + w.column, older_b);
            FOR_QUAD(e)
                sums = grown(sums, older_b[e], twice.x[e], twice.defect[e]);
        }
        if (odd && stores && in.squares && ((z + 1) % LEAF_PLANES == 0 || t == last)) {
            const int number = (z / LEAF_PLANES * area + w.column) / QUAD;
            in.squares[number] = sums.squares;
            in.products[number] = sums.products;
            sums = {};
        }
        float *coarse_b = in.coarse_b + ((z >> 1) * area_of(level.coarse) + coarse_column);
        if (!odd)
            coarse.even = twice.defect;
        else if (const quad sum = coarse.finish_along_z(twice.defect, w); stores && !every_axis)
            set_quad(coarse_b, 0, sum);

        __syncthreads();
        first.add_own_plane<flat>(rows, shared.own(FIRST_STAGE + odd), quads);
        second.add_own_plane<flat>(last_rows, shared.own(SECOND_STAGE + odd), quads);
        if (every_axis && odd && stores && w.y % 2 == 0)
            set_coarse_pair(coarse_b, coarse.gather(quads),
                            ends_before_padding(level.fine, level.coarse, w.x));

        older_along_z = last_rows.along_z;
        last_rows = rows;
        last_rows.keep_packed();
        older_b = last_b;
        last_b = b;
        last_scale = scale;
    };

    const int begin = w.first_plane - HALO_BEFORE;
    last_rows.along_z = rows_at<flat>(level, w, begin - 1).along_z;
    fetch(begin);
    for (int t = begin;; t += 2) {
        advance(t, true);
        if (t == last)
            break;
        advance(t + 1, false);
    }
}

// [DESCEND] PRESMOOTH DEFECT RESTRICT [SUM_LEAVES]
int match(const gpu_properties *, const step *steps, int count)
{
    const int first = is_kernel(steps, DESCEND);
    const step *level = steps + first;
    if (!begins_with(level, count - first, {PRESMOOTH, DEFECT, RESTRICT}) ||
        !can_march(level[0], level[2]))
        return 0;
    return first + 3 + begins_with(level + 3, count - first - 3, {SUM_LEAVES});
}

bool pays(const gpu_properties *gpu, const step *steps)
{
    return repays_marching(gpu, *steps);
}

cudaError_t launch_down(const launch *launch, const rewritten *matched)
{
    const step *steps = matched->steps, *sweep = steps + is_kernel(steps, DESCEND);
    const step &last = steps[matched->count - 1];
    const smoothing &level = inputs_of<smoothing>(*sweep);
    const transfer &p = inputs_of<transfer>(sweep[2]);
    going_down in = {
        star_level_of(launch->gpu, *sweep, sweep[2], steps->shape, HALO_BEFORE + HALO_AFTER),
        level.b};
    in.x = level.to;
    in.coarse_b = p.to;
    if (sweep > steps) {
        const descent &update = inputs_of<descent>(*steps);
        in.b = update.r;
        in.q = update.q;
        in.alpha = update.alpha;
        in.new_b = update.to;
    }
    if (is_kernel(&last, SUM_LEAVES)) {
        in.squares = inputs_of<leaves>(last).squares;
        in.products = inputs_of<leaves>(last).products;
    }

    void (*const kernels[2][2])(going_down) = {{march_down<false, false>, march_down<false, true>},
                                               {march_down<true, false>, march_down<true, true>}};
    return start_marching(launch, kernels[level.a.directions == STAR_2D][p.axes != ALONG_Z_ALONE],
                          in);
}

} // namespace

extern "C" const rewrite marching_down = {match, nullptr, launch_down, pays};
