// What the two marching kernels share. They serve a narrow level whose stencil is a star, and so
// has no negative couplings. Each does several steps of the cycle in one pass over memory.
//
// A thread owns a quad, and walks along z. Its neighbours along z pass through its own registers,
// and those in the plane through shared memory. Each sweep trails a plane behind the one before it,
// and is right on a smaller part of the block's tile, so tiles overlap by a halo.
#pragma once

#include "kernels/multigrid/halo.cuh"
#include "kernels/multigrid/scale.h"

// A block has a quad of halo at either end of its lines.
struct tiling {
    int quads, lines;      // its threads along x and y,
    int lines_before;      // of which so many lines are the halo below
    int own_lines, planes; // what it stores
    int tiles_x, tiles_y, tiles_z;
    int first_plane, end_plane; // of all the blocks together
};

// A flat grid has two dimensions, so its tile is one line. With more threads, each would have too
// few registers.
constexpr int FLAT_THREADS = 64;
template <bool flat> constexpr int MOST_THREADS = flat ? FLAT_THREADS : 384;
template <bool flat> constexpr int BLOCKS_AT_ONCE = flat ? 8 : 1;
template <bool flat> constexpr int MOST_QUADS = flat ? FLAT_THREADS : 20;

// A level, with its arrays as the threads read them.
struct star_level {
    grid fine, coarse;
    tiling tiles;
    bool sums_at_walls, repeats;
    const uint16_t *along[AXES], *row_sums, *weights[AXES];
    const int *skip;
};

// Where a thread walks. x and y may lie off the grid, and `column` is where they wrap to.
struct walker {
    int x, y, first_plane, end_plane;
    int column, left, below; // in a plane: its quad, the point before that, and the quad below
    bool owns, at_wall;
};

ROW walker walker_on(const star_level &level, int block)
{
    const tiling &t = level.tiles;
    const int line = level.fine.line, lines = level.fine.side[Y_AXIS];
    const int quad = threadIdx.x % t.quads - 1, row = threadIdx.x / t.quads - t.lines_before;
    walker w;
    w.x = QUAD * (block % t.tiles_x * (t.quads - 2) + quad);
    w.y = block / t.tiles_x % t.tiles_y * t.own_lines + row;
    const int start =
        t.first_plane / LEAF_PLANES * LEAF_PLANES + block / t.tiles_x / t.tiles_y * t.planes;
    w.first_plane = max(start, t.first_plane);
    w.end_plane = min(start + t.planes, t.end_plane);
    w.owns = quad >= 0 && quad < t.quads - 2 && row >= 0 && row < t.own_lines && w.x < line &&
             w.y < lines;

    const int x = wrapped(w.x, line), y = wrapped(w.y, lines);
    w.column = x + line * y;
    w.left = (x > 0 ? x : line) - 1 + line * y;
    w.below = x + line * ((y > 0 ? y : lines) - 1);
    w.at_wall = !level.sums_at_walls || touches_wall(level.fine, x, y);
    return w;
}

// The index at which that plane starts, on a grid with these many points in each.
ROW int start_of(const grid &grid, int z, int area)
{
    return plane_of(grid, z) * area;
}

// A quad's rows of the matrix, but for the couplings to the plane behind.
struct quad_rows {
    narrow_quad along_x, along_y, along_z, below, row_sums;
    uint32_t left;

    __device__ float before(int e) const
    {
        return beside(widened(left), along_x, 0, e - 1);
    }

    // Or the compiler would carry the widened values from step to step, and run out of registers.
    __device__ void keep_packed()
    {
        for (narrow_quad *q : {&along_x, &along_y, &along_z, &below, &row_sums})
            asm volatile("" : "+r"(q->words[0]), "+r"(q->words[1]));
    }
};

template <bool flat> ROW quad_rows rows_at(const star_level &level, const walker &w, int z)
{
    const int plane = plane_of(level.fine, z);
    const int start = model_of(level.fine, level.repeats, plane) * area_of(level.fine);
    const int i = start + w.column;
    quad_rows rows = {quad_at(level.along[X_AXIS], i), {}, quad_at(level.along[Z_AXIS], i)};
    rows.left = level.along[X_AXIS][start + w.left];
    if (!flat) {
        rows.along_y = quad_at(level.along[Y_AXIS], i);
        rows.below = quad_at(level.along[Y_AXIS], start + w.below);
    }
    if (w.at_wall || is_wall_plane(level.fine, plane))
        rows.row_sums = quad_at(level.row_sums, i);
    return rows;
}

template <bool flat> ROW quad scale_of(const quad_rows &rows, const narrow_quad &behind)
{
    quad scale;
    FOR_QUAD(e) {
        float pull = flat ? behind[e] : behind[e] + rows.below[e];
        pull = pull + rows.before(e) + rows.along_x[e];
        pull = (flat ? pull : pull + rows.along_y[e]) + rows.along_z[e];
        const float size = scale_from(rows.row_sums[e], pull, NARROW);
        scale[e] = pull > 0 ? size : -size;
    }
    return scale;
}

// Each stage has a plane for even steps and one for odd ones, so a step needs only one barrier.
enum { FIRST_STAGE = 0, SECOND_STAGE = 2, STAGE_PLANES = 4 };

// Forms b - A x as x arrives, plane by plane. The chain of fma for each point is that of the plain
// steps: the row sum and the plane behind, then its own plane, and last the plane ahead.
struct defect_stage {
    quad x, partial;

    struct finished {
        quad x, defect;
    };

    // Takes the next plane's x, b and row sums, with its couplings to the last. Returns the last.
    __device__ finished advance(const quad &next_x, const quad &b, const narrow_quad &row_sums,
                                const narrow_quad &between, float *shared)
    {
        finished last = {x};
        FOR_QUAD(e) {
            const float rise = next_x[e] - x[e];
            last.defect[e] = fma(between[e], rise, partial[e]);
            partial[e] = fma(between[e], -rise, fma(-row_sums[e], next_x[e], b[e]));
        }
        x = next_x;
        set_quad(shared, 0, x);
        return last;
    }

    // After the barrier.
    template <bool flat>
    __device__ void add_own_plane(const quad_rows &rows, const float *shared, int quads)
    {
        const float left = shared[-1], right = shared[QUAD];
        const quad below = flat ? quad{} : quad_at(shared, -QUAD * quads);
        const quad above = flat ? quad{} : quad_at(shared, QUAD * quads);
        FOR_QUAD(e) {
            float sum = flat ? partial[e] : fma(rows.below[e], below[e] - x[e], partial[e]);
            sum = fma(rows.before(e), beside(left, x, right, e - 1) - x[e], sum);
            sum = fma(rows.along_x[e], beside(left, x, right, e + 1) - x[e], sum);
            partial[e] = flat ? sum : fma(rows.along_y[e], above[e] - x[e], sum);
        }
    }
};

constexpr int ALONG_Z_ALONE = 1 << Z_AXIS;

// Either z alone is halved, or every axis.
inline bool can_march(const step &sweep, const step &move)
{
    const stencil &a = inputs_of<smoothing>(sweep).a;
    const transfer &p = inputs_of<transfer>(move);
    const int every_axis = a.directions == STAR_2D ? 5 : 7;
    return (sweep.shape.form & (NARROW | COLUMNS)) == NARROW &&
           a.directions == (a.grid.side[Y_AXIS] > 1 ? STAR_3D : STAR_2D) &&
           (p.axes == ALONG_Z_ALONE || p.axes == every_axis) &&
           a.grid.side[Z_AXIS] >= LEAF_PLANES && has_halos(p) && sweep.skip == move.skip;
}

// A smaller level has too few tiles to hide the time that each takes.
inline bool repays_marching(const gpu_properties *gpu, const step &sweep)
{
    return sweep.shape.rows >= 3 * gpu->threads;
}

// The tiling that takes the least time, if that goes with the planes that a multiprocessor walks
// through, and with the size of each. Blocks start at whole leaves.
template <bool flat>
tiling choose_tiling(const gpu_properties &gpu, const grid &grid, const shape &stored, int halo)
{
    constexpr int FIXED_COST = 128; // of a step, in threads
    const int quads = grid.line / QUAD, lines = grid.side[Y_AXIS], area = grid.line * lines;
    const int lines_of_halo = flat ? 0 : halo, at_once = gpu.multiprocessors * BLOCKS_AT_ONCE<flat>;
    tiling t = {}, best = {};
    t.first_plane = stored.first / area / 2 * 2;
    t.end_plane = std::min(parts_of(stored.rows / area, 2) * 2, grid.side[Z_AXIS]);
    const int planes = t.end_plane - t.first_plane / LEAF_PLANES * LEAF_PLANES;
    t.tiles_x = parts_of(quads, MOST_QUADS<flat> - 2);
    t.quads = parts_of(quads, t.tiles_x) + 2;
    t.lines_before = lines_of_halo - lines_of_halo / 2;
    const int most_lines = flat ? 1 : (MOST_THREADS<flat> / t.quads - halo) / 2 * 2;

    int64_t least = INT64_MAX;
    for (t.own_lines = most_lines; 2 * t.own_lines > most_lines; t.own_lines -= 2)
        for (t.planes = LEAF_PLANES; t.planes <= 32 * LEAF_PLANES; t.planes += LEAF_PLANES) {
            t.lines = t.own_lines + lines_of_halo;
            t.tiles_y = parts_of(lines, t.own_lines);
            t.tiles_z = parts_of(planes, t.planes);
            const int64_t rounds = parts_of(t.tiles_x * t.tiles_y * t.tiles_z, at_once);
            const int64_t time =
                rounds * (std::min(t.planes, planes) + halo + 1) * (t.quads * t.lines + FIXED_COST);
            best = time < least ? t : best;
            least = std::min(time, least);
        }
    return best;
}

// It stores the planes of `stored`, in whole pairs.
inline star_level star_level_of(const gpu_properties &gpu, const step &sweep, const step &move,
                                const shape &stored, int halo)
{
    const stencil &a = inputs_of<smoothing>(sweep).a;
    const transfer &p = inputs_of<transfer>(move);
    const tiling tiles =
        (a.directions == STAR_2D ? choose_tiling<true> : choose_tiling<false>)(gpu, a.grid, stored,
                                                                               halo);
    star_level level = {a.grid, p.coarse, tiles, a.sums_at_walls, a.repeats};
    for (int axis = 0; axis < AXES; axis++) {
        const int slot = slot_of(a.directions, CENTRE + direction_unit(axis));
        level.along[axis] = static_cast<const uint16_t *>(a.couplings) + slot * a.pitch;
        level.weights[axis] = static_cast<const uint16_t *>(p.weights[axis]);
    }
    level.row_sums = static_cast<const uint16_t *>(a.row_sums);
    level.skip = sweep.skip;
    return level;
}

template <class Inputs>
cudaError_t start_marching(const launch *launch, void (*kernel)(Inputs), const Inputs &in)
{
    const tiling &t = in.level.tiles;
    return start(launch, kernel, t.tiles_x * t.tiles_y * t.tiles_z, t.quads * t.lines, 0, in);
}
