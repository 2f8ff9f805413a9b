// Many iterations of a small system in one launch: two-pass CG, with Jacobi or no preconditioner.
//
// Each block keeps the same tiles throughout. No other block needs their q and x, so those stay
// in shared memory, as do the matrix's rows if there is room. Each pass ends in an allreduce over
// the grid, after which every block makes the same update to its own copy of the scalars.
//
// An iteration is a chain of waits, so those that can run side by side do: one warp waits for the
// neighbours' stores while another waits for the sums. That one hands on alpha or beta at once, and
// does the rest of the update during its next wait, so a stop is seen one pass late.
#include "kernels/cg/iteration.h"
#include "kernels/cg/scalars.h"
#include "kernels/cuda/grid_allreduce.cuh"
#include "kernels/cuda/rewrite.h"
#include "kernels/cuda/tile.cuh"

namespace
{

ITERATION_KERNELS(DEFINE_ROWS)
using Product = ROWS_OF(DIRECTION_AND_PRODUCT);
using Residual = ROWS_OF(UPDATE_RESIDUAL);
using WithJacobi = ROWS_OF(RESIDUAL_AND_JACOBI);

constexpr int GROUPS = 2; // of THREADS, each on a tile at a time
constexpr int BLOCK = GROUPS * THREADS;
constexpr int SUM_WARP = BLOCK / WARP - 1, STORE_WARP = SUM_WARP - 1;
constexpr int UPDATER = SUM_WARP * WARP; // the thread that keeps the scalars
constexpr int PRODUCT_FLAGS = Z_IS(REAL) | X_STEP;
constexpr size_t STATIC_BYTES = 4 * 1024;

// What the blocks tell each other, in device memory.
struct exchange {
    stamped_sum residual_sums[2][TILE], product_sums[1][TILE]; // one from each tile
    stamped_sum stored[TILE];                                  // one from each block
    unsigned passes;
};

struct job {
    direction_update in; // of the first pass
    void *r, *z;
    bool jacobi;
    cg_state *state;
    exchange *shared;
    int tiles, tiles_each, repeats;
    int reach; // in blocks
};

struct own_tiles {
    int first, count;
    double *folds;
};

struct scalars {
    cg_state handed; // all threads read alpha and beta here
    // The updater's: the state, and the totals that it has yet to apply.
    cg_state updated;
    double totals[2];
    bool pending;
};

ROW void apply_pending(cg_update update, scalars *s)
{
    if (s->pending)
        update_scalars(update, &s->updated, s->totals);
    s->pending = !s->updated.stop;
}

// One pass over this block's tiles, and the allreduce. Returns false if the update from the pass
// before has ended the restart.
template <class Rows, int form, cg_update before>
ROW bool run_pass(const job &job, const typename Rows::inputs &in, own_tiles own, unsigned pass,
                  scalars *s)
{
    constexpr int sums = count_totals(Rows::traits);
    constexpr bool moves_r = before == CHOOSE_ALPHA; // the next pass needs other blocks' r and p
    stamped_sum(*tile_sums)[TILE] = moves_r ? job.shared->residual_sums : job.shared->product_sums;
    const int group = threadIdx.x / THREADS, member = threadIdx.x % THREADS;
    const int warp = threadIdx.x / WARP;

    for (int k = group; k < own.count; k += GROUPS)
        run_rows<Rows, form, ROWS_PER_THREAD>(&in, (own.first + k) * TILE + member, in.a.n,
                                              own.folds + k * sums * THREADS + member);
    __syncthreads();
    for (int k = warp; k < own.count * sums; k += BLOCK / WARP) {
        const double sum = fold_in_warp<THREADS>(own.folds + k * THREADS, THREADS, false);
        if (threadIdx.x % WARP == 0)
            publish(&tile_sums[k % sums][own.first + k / sums], stamped(sum, pass));
    }

    bool ended = false;
    if (moves_r && warp == STORE_WARP)
        exchange_stores(job.shared->stored, job.reach, pass);
    if (warp == SUM_WARP) {
        if (threadIdx.x == UPDATER) {
            apply_pending(before, s);
            ended = s->updated.stop;
        }
        __syncwarp();
        double totals[sums];
        FOR_UNROLLED(int t = 0; t < sums; t++)
            totals[t] = allreduce(tile_sums[t], job.tiles, pass);
        if (threadIdx.x == UPDATER) {
            s->totals[0] = totals[0];
            s->totals[R_DOT_Z] = totals[sums - 1]; // which is r.r, where z is r
            if (moves_r)
                s->handed.beta = next_beta(&s->updated, totals[sums - 1]);
            else
                s->handed.alpha = next_alpha(&s->updated, totals[P_DOT_Q]);
        }
    }
    return !__syncthreads_or(ended);
}

template <int form>
__global__ __launch_bounds__(BLOCK, 1) void iterate(const __grid_constant__ job job)
{
    extern __shared__ double memory[];
    __shared__ scalars s;
    constexpr cg_update test = TEST_AND_BETA_FROM_RZ;
    if (job.state->stop)
        return;
    if (threadIdx.x == UPDATER) {
        s.updated = *job.state;
        s.updated.log = blockIdx.x == 0 ? s.updated.log : nullptr;
        s.pending = false;
        s.handed.alpha = s.updated.alpha;
        s.handed.beta = s.updated.beta;
    }

    const int first_tile = blockIdx.x * job.tiles_each, pitch = job.tiles_each * TILE;
    const own_tiles own = {first_tile, min(job.tiles_each, job.tiles - first_tile), memory};
    const int first = first_tile * TILE, end = min(first + pitch, job.in.a.n);
    real *q = reinterpret_cast<real *>(memory + job.tiles_each * 2 * THREADS) - first;
    real *x = q + pitch, *terms = x + pitch;

    direction_update in = job.in;
    for (int i = first + threadIdx.x; i < end; i += BLOCK) {
        q[i] = AT(in.q, i);
        x[i] = AT(in.x, i);
        if constexpr ((form & ON_CHIP) != 0) {
            const struct terms row = terms_of(&in.a, i, form & UNROLLED_BITS);
            FOR_TERMS(k, row, form)
                terms[k * pitch + i] = term_of(&in.a, &row, k, form & UNROLLED_BITS).value;
        }
    }
    in.q = q;
    in.x = x;
    in.state = &s.handed;
    if constexpr ((form & ON_CHIP) != 0) {
        in.a.values = terms;
        in.a.diagonal = terms + (form & UNROLLED_BITS) * pitch;
        in.a.pitch = pitch;
    }
    const residual_update residual = {in.a, in.state, nullptr, q, job.r, job.z};
    unsigned pass = job.shared->passes;
    __syncthreads();

    for (int k = 0; k < 2 * job.repeats; k++) {
        if (!run_pass<Product, form | PRODUCT_FLAGS, test>(job, in, own, ++pass, &s)) {
            if (threadIdx.x == UPDATER)
                s.updated.alpha = 0; // x has taken the step that was due
            break;
        }
        if (job.jacobi ? !run_pass<WithJacobi, ANY, CHOOSE_ALPHA>(job, residual, own, pass, &s)
                       : !run_pass<Residual, ANY, CHOOSE_ALPHA>(job, residual, own, pass, &s))
            break;
        void *older_p = const_cast<void *>(in.p);
        in.p = in.next_p;
        in.next_p = older_p;
    }

    for (int i = first + threadIdx.x; i < end; i += BLOCK) {
        static_cast<real *>(job.in.q)[i] = q[i];
        static_cast<real *>(job.in.x)[i] = x[i];
    }
    if (blockIdx.x == 0 && threadIdx.x == UPDATER) {
        apply_pending(test, &s);
        *job.state = s.updated;
        job.shared->passes = pass;
    }
}

int tiles_each(const gpu_properties *gpu, int rows)
{
    return (tiles_of(rows) - 1) / gpu->multiprocessors + 1;
}

// For this many arrays over a block's rows.
size_t shared_bytes(const gpu_properties *gpu, int rows, int arrays)
{
    return tiles_each(gpu, rows) * (2 * THREADS * sizeof(double) + arrays * TILE * sizeof(real));
}

bool has_room(const gpu_properties *gpu, int rows, int arrays)
{
    return shared_bytes(gpu, rows, arrays) + STATIC_BYTES <= size_t(gpu->shared_bytes);
}

template <int form> cudaError_t launch_form(const launch *launch, job job)
{
    const gpu_properties *gpu = &launch->gpu;
    constexpr int uppers = form & UNROLLED_BITS, with_rows = 2 + 2 * uppers + 1;
    if constexpr (uppers > 0 && !(form & ON_CHIP))
        if (has_room(gpu, job.in.a.n, with_rows))
            return launch_form<form | ON_CHIP>(launch, job);

    const void *function = reinterpret_cast<const void *>(iterate<form>);
    const cudaError_t status = cudaFuncSetAttribute(
        function, cudaFuncAttributeMaxDynamicSharedMemorySize, gpu->shared_bytes - STATIC_BYTES);
    if (status != cudaSuccess)
        return status;
    void *arguments[] = {&job};
    return cudaLaunchCooperativeKernel(
        function, (job.tiles - 1) / job.tiles_each + 1, BLOCK, arguments,
        shared_bytes(gpu, job.in.a.n, form & ON_CHIP ? with_rows : 2), launch->stream);
}

// The two passes of an iteration that stores q, and moves x in each.
bool is_iteration(const step &product, const step &residual)
{
    const bool plain =
        is_kernel(&residual, UPDATE_RESIDUAL) && residual.then.which == TEST_AND_BETA_FROM_RR;
    return product.shape.real == REAL && is_kernel(&product, DIRECTION_AND_PRODUCT) &&
           (product.shape.form & ~(UNROLLED_BITS | SLICED)) == PRODUCT_FLAGS &&
           (plain || is_kernel(&residual, RESIDUAL_AND_JACOBI)) && residual.shape.form == ANY;
}

int match(const gpu_properties *gpu, const step *steps, int count)
{
    const int rows = steps->shape.rows;
    if (count != 4 || !gpu->cooperative || tiles_of(rows) > TILE || !has_room(gpu, rows, 2))
        return 0;
    return is_iteration(steps[0], steps[1]) && is_iteration(steps[2], steps[3]) ? count : 0;
}

size_t pack(const rewritten *, void *)
{
    return sizeof(exchange);
}

#define FORM_CASE(form) \
    case form:          \
        return launch_form<form>(launch, job);

cudaError_t launch_iterations(const launch *launch, const rewritten *matched)
{
    const step &product = matched->steps[0], &residual = matched->steps[1];
    const auto &first = *static_cast<const direction_update *>(product.in);
    const auto &second = *static_cast<const residual_update *>(residual.in);
    const matrix &a = first.a;
    const int each = tiles_each(&launch->gpu, a.n), reach = a.slices ? a.n : a.shape.reach;
    job job = {first, second.r, second.z, is_kernel(&residual, RESIDUAL_AND_JACOBI)};
    job.state = static_cast<cg_state *>(product.then.scalars);
    job.shared = static_cast<exchange *>(matched->memory);
    job.tiles = tiles_of(a.n);
    job.tiles_each = each;
    job.repeats = matched->repeats;
    job.reach = (reach + each * TILE - 1) / (each * TILE);
    switch (product.shape.form & ~PRODUCT_FLAGS) {
        GENERAL_FORMS(FORM_CASE, 0)
        SHORT_BANDS(FORM_CASE, 0)
    }
    return cudaErrorInvalidValue;
}

} // namespace

extern "C" const rewrite IN_REAL(persistent_cg) = {match, pack, launch_iterations};
