// A visit to a coarse level in two dimensions, as two launches in place of six or seven. A block
// holds a patch of the level with a halo, and each sweep is right on one point less of that.
#include "kernels/multigrid/halo.cuh"

namespace
{

enum class way { down_from_zero, down, up };

// Of the steps for each way, so many read their neighbours.
constexpr int passes_of[] = {2, 3, 2};

struct visit {
    stencil a;
    transfer p;
    const float *b, *x;
    float *to;
    const int *skip;
};

// A thread has a quad. There is one of halo at either end of a line.
template <way kind, int quads, int lines> struct patch {
    static constexpr int QUADS = quads, THREADS = quads * lines;
    static constexpr int PASSES = passes_of[int(kind)];
    static constexpr int HALO = PASSES + (kind != way::up); // restriction needs one point more
    static constexpr int OWN_QUADS = quads - 2, OWN_LINES = lines - 2 * HALO;
};

// Where a quad lies once it has wrapped round, and what the steps from it add to its index.
struct place {
    int x, z, index;
    int left, right, below;
};

ROW place place_on(const grid &grid, int x, int z)
{
    x = wrapped(x, grid.line);
    z = wrapped(z, grid.side[Z_AXIS]);
    return {x,
            z,
            x + grid.line * z,
            x > 0 ? -1 : grid.line - 1,
            x + QUAD < grid.line ? QUAD : -x,
            (plane_of(grid, z - 1) - z) * grid.line};
}

ROW const uint16_t *halves(const void *array)
{
    return static_cast<const uint16_t *>(array);
}

ROW quad correction_at(const transfer &p, const place &at)
{
    const auto on_line = [&](int z) {
        const int cell = at.x / 2 + p.coarse.line * z;
        return interpolated_along_x(
            *reinterpret_cast<const float2 *>(p.from + cell), p.from[cell + at.right / 2],
            *reinterpret_cast<const uint32_t *>(halves(p.weights[X_AXIS]) + cell));
    };
    const narrow_quad along_z = quad_at(halves(p.weights[Z_AXIS]), at.x + p.fine.line * (at.z / 2));
    quad lower = on_line(at.z / 2);
    const quad upper = on_line(plane_of(p.coarse, at.z / 2 + 1));
    FOR_QUAD(e)
        lower[e] = at.z % 2 ? interpolated(weights_in(along_z, e), lower[e], upper[e]) : lower[e];
    return lower;
}

// The weights for the two coarse points of a quad on an even line. Each has those to its left too.
struct restriction {
    narrow_quad after, before, along_x;
    uint32_t left_after, left_before;

    __device__ void load(const transfer &p, const place &at)
    {
        const uint16_t *z = halves(p.weights[Z_AXIS]), *x = halves(p.weights[X_AXIS]);
        const int own = at.x + p.fine.line * (at.z / 2),
                  cell = at.x / 2 + p.coarse.line * (at.z / 2);
        const int last = at.x + p.fine.line * plane_of(p.coarse, at.z / 2 - 1);
        after = quad_at(z, own), left_after = z[own + at.left];
        before = quad_at(z, last), left_before = z[last + at.left];
        along_x = {{*reinterpret_cast<const uint32_t *>(x + cell), x[cell + (at.left >> 1)]}};
    }

    __device__ float2 of(const float *defect, int pitch) const
    {
        const auto along_z = [&](int e, uint32_t next, uint32_t last) {
            return gathered(defect[e], weights_from(next, NARROW).below, defect[e + pitch],
                            weights_from(last, NARROW).above, defect[e - pitch]);
        };
        quad sums;
        FOR_QUAD(e)
            sums[e] = along_z(e, after.half(e), before.half(e));
        return gathered_along_x(along_z(-1, left_after, left_before), sums, along_x.words[0],
                                along_x.words[1]);
    }
};

// A quad's rows of the matrix. The directions of a box, in ascending order, are numbered 0 to 8.
template <direction_set directions> struct held_rows {
    static constexpr int BOX = 9, MIDDLE = BOX / 2;
    narrow_quad entries[BOX]; // as they lie in memory, with the row sums in the middle
    uint32_t outer[MIDDLE];   // a backward one lies at its neighbour, so may be beside the quad

    static __device__ constexpr int direction_of(int k)
    {
        return CENTRE + (k % 3 - 1) + (k / 3 - 1) * direction_unit(Z_AXIS);
    }

    __device__ void load(const stencil &a, const place &at)
    {
        entries[MIDDLE] = quad_at(halves(a.row_sums), at.index);
        FOR_UNROLLED(int k = 0; k < BOX; k++) {
            if (!has_direction(directions, direction_of(k)))
                continue;
            const uint16_t *slot =
                halves(a.couplings) + slot_of(directions, direction_of(k)) * a.pitch;
            const int line = at.index + (k < 3 ? at.below : 0);
            entries[k] = quad_at(slot, line);
            if (k < MIDDLE && k % 3 != 1)
                outer[k % MIDDLE] = slot[line + (k % 3 == 0 ? at.left : at.right)];
        }
    }

    __device__ quad defect(const quad &x, quad b, const float *shared, int pitch) const
    {
        FOR_QUAD(e)
            b[e] = fma(-entries[MIDDLE][e], x[e], b[e]);
        FOR_UNROLLED(int k = 0; k < BOX; k++) {
            if (!has_direction(directions, direction_of(k)))
                continue;
            const float *line = shared + (k / 3 - 1) * pitch;
            const quad there = k / 3 == 1 ? x : quad_at(line, 0);
            const int dx = k % 3 - 1;
            const float edge = k < MIDDLE && dx != 0 ? widened(outer[k % MIDDLE]) : 0;
            FOR_QUAD(e)
                b[e] = fma(beside(edge, entries[k], edge, k < MIDDLE ? e + dx : e),
                           beside(line[-1], there, line[QUAD], e + dx) - x[e], b[e]);
        }
        return b;
    }
};

template <direction_set directions, way kind, class Patch>
__global__ void __launch_bounds__(Patch::THREADS, 2)
    visit_by_patches(const __grid_constant__ visit in, int across)
{
    constexpr int PITCH = QUAD * Patch::QUADS;
    __shared__ shared_planes<2, Patch::THREADS, Patch::QUADS> shared;
    const grid &grid = in.a.grid;
    const int column = int(threadIdx.x) % Patch::QUADS - 1;
    const int line = int(threadIdx.x) / Patch::QUADS - Patch::HALO;
    const int x_at = QUAD * (blockIdx.x % across * Patch::OWN_QUADS + column);
    const int z_at = blockIdx.x / across * Patch::OWN_LINES + line;
    const bool owns = column >= 0 && column < Patch::OWN_QUADS && x_at < grid.line && line >= 0 &&
                      line < Patch::OWN_LINES && z_at < grid.side[Z_AXIS];
    const bool restricts = kind != way::up && owns && z_at % 2 == 0;
    const place at = place_on(grid, x_at, z_at);

    wait_for_turn();
    const bool skipped = in.skip && *in.skip; // acted on later, lest the other loads wait for it
    held_rows<directions> rows;
    rows.load(in.a, at);
    const narrow_quad scale = quad_at(halves(in.a.scale), at.index);
    const quad b = quad_at(in.b, at.index);
    const quad start = kind == way::down_from_zero ? quad{} : quad_at(in.x, at.index);
    const quad correction = kind == way::up ? correction_at(in.p, at) : quad{};
    quad x, defect;
    FOR_QUAD(e)
        x[e] = kind == way::down_from_zero ? first_sweep(scale[e], b[e])
               : kind == way::up           ? start[e] + correction[e]
                                           : start[e];

    restriction coarse;
    FOR_UNROLLED(int pass = 0; pass < Patch::PASSES; pass++) {
        if (restricts && pass == Patch::PASSES - 2)
            coarse.load(in.p, at);
        set_quad(shared.own(pass % 2), 0, x);
        __syncthreads();
        defect = rows.defect(x, b, shared.own(pass % 2), PITCH);
        const float weight = (pass + (kind != way::down)) % 2 ? SECOND_WEIGHT : FIRST_WEIGHT;
        if (kind == way::up || pass < Patch::PASSES - 1)
            FOR_QUAD(e)
                x[e] = swept(x[e], weight, scale[e], defect[e], b[e]);
    }
    if (owns && !skipped)
        set_quad(in.to, at.index, x);

    if constexpr (kind != way::up) {
        FOR_QUAD(e)
            defect[e] = is_solved_alone(scale[e]) ? 0 : defect[e];
        set_quad(shared.own(Patch::PASSES % 2), 0, defect);
        __syncthreads();
        if (restricts && !skipped)
            set_coarse_pair(in.p.to + (at.x / 2 + in.p.coarse.line * (at.z / 2)),
                            coarse.of(shared.own(Patch::PASSES % 2), PITCH),
                            ends_before_padding(grid, in.p.coarse, at.x));
    }
}

template <way kind, class Patch> cudaError_t start_patches(const launch *launch, const visit &in)
{
    const int across = parts_of(in.a.grid.line / QUAD, Patch::OWN_QUADS);
    const int blocks = across * parts_of(in.a.grid.side[Z_AXIS], Patch::OWN_LINES);
    return start(launch,
                 in.a.directions == STAR_2D ? visit_by_patches<STAR_2D, kind, Patch>
                                            : visit_by_patches<BOX_2D, kind, Patch>,
                 blocks, Patch::THREADS, 0, in, across);
}

// Large patches have less halo, and small ones spread a small level over more multiprocessors.
template <way kind> cudaError_t start_visit(const launch *launch, const visit &in)
{
    return in.a.n > launch->gpu.threads / 2 ? start_patches<kind, patch<kind, 16, 32>>(launch, in)
                                            : start_patches<kind, patch<kind, 8, 16>>(launch, in);
}

bool suits(const step &sweep, const step &move)
{
    const stencil &a = inputs_of<smoothing>(sweep).a;
    return (sweep.shape.form & (NARROW | COLUMNS)) == NARROW && a.grid.side[Y_AXIS] == 1 &&
           (a.directions == STAR_2D || a.directions == BOX_2D) &&
           inputs_of<transfer>(move).axes == (1 << X_AXIS | 1 << Z_AXIS) &&
           has_halos(inputs_of<transfer>(move)) && sweep.skip == move.skip;
}

// The finest level's defect is needed for its sums, so that level is left to others.
int match(const gpu_properties *, const step *steps, int count)
{
    if (begins_with(steps, count, {PRESMOOTH, DEFECT, RESTRICT, SUM_LEAVES}))
        return 0;
    if (begins_with(steps, count, {PRESMOOTH, DEFECT, RESTRICT}))
        return suits(steps[0], steps[2]) ? 3 : 0;
    if (begins_with(steps, count, {SWEEP, SWEEP, DEFECT, RESTRICT}))
        return suits(steps[0], steps[3]) ? 4 : 0;
    if (begins_with(steps, count, {PROLONG, SWEEP, SWEEP}))
        return suits(steps[1], steps[0]) ? 3 : 0;
    return 0;
}

cudaError_t launch_visit(const launch *launch, const rewritten *matched)
{
    const step *steps = matched->steps;
    if (is_kernel(steps, PROLONG)) {
        const transfer &p = inputs_of<transfer>(steps[0]);
        const smoothing &last = inputs_of<smoothing>(steps[2]);
        return start_visit<way::up>(launch, {last.a, p, last.b, p.x, last.to, steps->skip});
    }
    const smoothing &first = inputs_of<smoothing>(steps[0]);
    const visit in = {first.a, inputs_of<transfer>(steps[matched->count - 1]),     first.b,
                      first.x, inputs_of<smoothing>(steps[matched->count - 3]).to, steps->skip};
    return is_kernel(steps, PRESMOOTH) ? start_visit<way::down_from_zero>(launch, in)
                                       : start_visit<way::down>(launch, in);
}

} // namespace

extern "C" const rewrite patches = {match, nullptr, launch_visit};
