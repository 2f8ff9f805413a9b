// A sweep with a quad for each thread. A point at a time, a thread would spend longer issuing its
// loads than the memory does serving them.
#include <type_traits>

#include "kernels/multigrid/quad.cuh"

namespace
{

enum class sweep_kind { presmooth, sweep, defect, last_sweep, turn, multiply };

// The index of a quad, and what a step along each axis adds to it, wrapping round.
struct quad_place {
    point first;
    int left, right; // from the quad's first point to those beside it
    int to_model;    // from an index of a vector to that of its entries

    __device__ int line(int direction) const
    {
        return neighbour(&first, direction - direction_step(direction, X_AXIS));
    }
};

ROW quad_place place_of(const stencil &a, int i)
{
    const grid &grid = a.grid;
    const point first = point_of(&grid, i);
    const int x = first.at[X_AXIS], z = first.at[Z_AXIS];
    return {first, x == 0 ? grid.line - 1 : -1, x + QUAD == grid.line ? -x : QUAD,
            (model_of(grid, a.repeats, z) - z) * area_of(grid)};
}

template <direction_set directions, int width, sweep_kind kind> struct quad_sweep {
    using entry = std::conditional_t<width == NARROW, uint16_t, float>;

    const smoothing &in;
    const quad_place at;

    __device__ auto entries_at(const void *array, int64_t first, int i) const
    {
        return quad_at(static_cast<const entry *>(array) + first, i + at.to_model);
    }

    __device__ float one_entry(const void *array, int64_t first, int i) const
    {
        return entry_at(array, first + (i + at.to_model), 0, width);
    }

    __device__ float one_x(int i) const
    {
        return kind == sweep_kind::presmooth ? first_sweep(one_entry(in.a.scale, 0, i), in.b[i])
                                             : in.x[i];
    }

    __device__ quad x_on(int line) const
    {
        if constexpr (kind != sweep_kind::presmooth)
            return quad_at(in.x, line);
        const auto scale = entries_at(in.a.scale, 0, line);
        quad x = quad_at(in.b, line);
        FOR_QUAD(e)
            x[e] = first_sweep(scale[e], x[e]);
        return x;
    }

    // The compiler drops the loads that a direction has no use for, and merges those that repeat.
    __device__ void add_terms(quad &defect, const quad &x, int direction) const
    {
        const int dx = direction_step(direction, X_AXIS), line = at.line(direction);
        const quad there = x_on(line);
        const float left = one_x(line + at.left), right = one_x(line + at.right);

        const int64_t first = slot_of(directions, direction) * in.a.pitch;
        const bool forward = direction > CENTRE;
        const auto couplings = entries_at(in.a.couplings, first, forward ? at.first.index : line);
        const float outer = one_entry(in.a.couplings, first, line + (dx < 0 ? at.left : at.right));
        FOR_QUAD(e)
            defect[e] = fma(beside(outer, couplings, outer, forward ? e : e + dx),
                            beside(left, there, right, e + dx) - x[e], defect[e]);
    }

    __device__ quad defect_of(const quad &x, quad b) const
    {
        const grid &grid = in.a.grid;
        const int *place = at.first.at;
        decltype(entries_at(nullptr, 0, 0)) row_sums = {};
        if (!in.a.sums_at_walls || touches_wall(grid, place[X_AXIS], place[Y_AXIS]) ||
            is_wall_plane(grid, place[Z_AXIS]))
            row_sums = entries_at(in.a.row_sums, 0, at.first.index);
        FOR_QUAD(e)
            b[e] = fma(-row_sums[e], x[e], b[e]);
        FOR_UNROLLED(int direction = 0; direction < DIRECTIONS; direction++)
            if (has_direction(directions, direction))
                add_terms(b, x, direction);
        return b;
    }

    // Also gives the terms of the step's total, if it has one.
    __device__ quad result(double *terms) const
    {
        const int i = at.first.index;
        const bool multiplies = kind == sweep_kind::multiply, turns = kind == sweep_kind::turn;
        const float beta = turns ? *in.beta : 0;
        const quad old_p = beta != 0 ? quad_at(in.old_p, i) : quad{};
        const auto scale = entries_at(in.a.scale, 0, i);
        const quad x = x_on(i), b = multiplies ? quad{} : quad_at(in.b, i);
        quad out = defect_of(x, b);
        FOR_QUAD(e) {
            if (multiplies)
                out[e] = -out[e];
            else if (kind == sweep_kind::defect)
                out[e] = is_solved_alone(scale[e]) ? 0 : out[e];
            else
                out[e] = swept(x[e], in.weight, scale[e], out[e], b[e]);
            out[e] = turns ? fma(beta, old_p[e], out[e]) : out[e];
            terms[e] = multiplies ? (double)(x[e] * out[e]) : times(b[e], out[e]);
        }
        return out;
    }
};

// A block is a tile.
template <direction_set directions, int width, sweep_kind kind>
__global__ void __launch_bounds__(THREADS)
    sweep_by_quads(const __grid_constant__ smoothing in, const step step, double *partials)
{
    const int tile = own_block(step), i = start_of_tile(&step.shape, tile) + QUAD * threadIdx.x;
    const quad_sweep<directions, width, kind> own = {in, place_of(in.a, i)};
    wait_for_turn();
    if (step.skip && *step.skip)
        return;
    double terms[QUAD] = {};
    if (i < step.shape.rows)
        set_quad(in.to, i, own.result(terms));

    if constexpr (kind == sweep_kind::last_sweep || kind == sweep_kind::multiply) {
        __shared__ double2 tile_terms[TILE / 2];
        tile_terms[2 * threadIdx.x] = {terms[0], terms[1]};
        tile_terms[2 * threadIdx.x + 1] = {terms[2], terms[3]};
        __syncthreads();
        if (threadIdx.x < WARP) {
            const double sum = fold_in_warp<TILE>(&tile_terms->x, TILE, false);
            if (threadIdx.x == 0)
                partials[tile] = sum;
        }
    }
}

using quad_kernel = void (*)(smoothing, step, double *);

template <int width, sweep_kind kind> quad_kernel kernel_on(direction_set directions)
{
    switch (directions) {
    case STAR_2D:
        return sweep_by_quads<STAR_2D, width, kind>;
    case STAR_3D:
        return sweep_by_quads<STAR_3D, width, kind>;
    case BOX_2D:
        return sweep_by_quads<BOX_2D, width, kind>;
    case STAR_HALVED_IN_Z:
        return sweep_by_quads<STAR_HALVED_IN_Z, width, kind>;
    case BOX_3D:
        return sweep_by_quads<BOX_3D, width, kind>;
    }
    return nullptr;
}

template <sweep_kind kind> quad_kernel kernel_of_width(const stencil &a)
{
    return a.shape.form & NARROW ? kernel_on<NARROW, kind>(a.directions)
                                 : kernel_on<0, kind>(a.directions);
}

quad_kernel kernel_for(const step &step)
{
    const auto &a = [&]() -> const stencil & { return inputs_of<smoothing>(step).a; };
    if (is_kernel(&step, PRESMOOTH))
        return kernel_of_width<sweep_kind::presmooth>(a());
    if (is_kernel(&step, SWEEP))
        return kernel_of_width<sweep_kind::sweep>(a());
    if (is_kernel(&step, DEFECT))
        return kernel_of_width<sweep_kind::defect>(a());
    if (is_kernel(&step, LAST_SWEEP))
        return kernel_on<0, sweep_kind::last_sweep>(a().directions);
    if (is_kernel(&step, TURN))
        return kernel_on<NARROW, sweep_kind::turn>(a().directions);
    if (is_kernel(&step, MULTIPLY_STENCIL))
        return kernel_on<0, sweep_kind::multiply>(a().directions);
    return nullptr;
}

int match(const gpu_properties *, const step *steps, int)
{
    return kernel_for(*steps) && !(steps->shape.form & COLUMNS) &&
           has_quads(inputs_of<smoothing>(*steps).a.grid);
}

// On a smaller level, more threads hide more of the wait for memory.
bool pays(const gpu_properties *gpu, const step *steps)
{
    return steps->shape.rows >= gpu->threads / 2;
}

cudaError_t launch_quads(const launch *launch, const rewritten *matched)
{
    const step &step = *matched->steps;
    return start(launch, kernel_for(step), tiles_of(rows_to_run(&step.shape)), THREADS, 0,
                 inputs_of<smoothing>(step), step, launch->partials);
}

} // namespace

extern "C" const rewrite quad_sweeps = {match, nullptr, launch_quads, pays};
