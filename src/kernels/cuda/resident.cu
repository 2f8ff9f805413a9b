// Many iterations of a small system in one launch, in the precision that SINGLE names.
//
// Each block keeps the same tiles throughout. No other block needs their q and x, so those stay
// in shared memory, as do the matrix's rows if there is room. The blocks meet only to swap tile
// sums, and each then makes the same decision on its own copy of the scalars.
#include "kernels/cuda/visit.cuh"
#include "kernels/decisions.h"

namespace
{

constexpr int GROUPS = 2; // of THREADS, each on a tile at a time
constexpr int BLOCK = GROUPS * THREADS;
constexpr size_t STATIC_BYTES = 6 * 1024;

// A tile sum in two halves, each written whole beside the number of the pass. So the reader needs
// no flag to wait for first, and a meeting costs one trip to memory.
struct __align__(16) letter
{
    unsigned long long low, high;
};

struct mailbox {
    letter descend[2][TILE], advance[1][TILE];
    unsigned passes;
};
static_assert(sizeof(mailbox) <= MAILBOX_BYTES);

struct residence {
    iteration in; // of the first ADVANCE
    void *other_p;
    cg_state *state;
    mailbox *mail;
    int tiles, tiles_each, repeats;
};

ROW void post(letter *to, double sum, unsigned pass)
{
    const unsigned long long stamp = static_cast<unsigned long long>(pass) << 32;
    asm volatile("st.volatile.global.v2.u64 [%0], {%1, %2};" ::"l"(to),
                 "l"(stamp | unsigned(__double2loint(sum))),
                 "l"(stamp | unsigned(__double2hiint(sum)))
                 : "memory");
}

// This thread's fold of the tile sums, once they have come.
ROW double collect(const letter *letters, int tiles, unsigned pass)
{
    double sums[ROWS_PER_THREAD];
    for (bool complete = false; !complete;) {
        complete = true;
        FOR_UNROLLED(int k = 0; k < ROWS_PER_THREAD; k++) {
            const int tile = threadIdx.x % THREADS + k * THREADS;
            letter got = {static_cast<unsigned long long>(pass) << 32,
                          static_cast<unsigned long long>(pass) << 32};
            if (tile < tiles)
                asm volatile("ld.volatile.global.v2.u64 {%0, %1}, [%2];"
                             : "=l"(got.low), "=l"(got.high)
                             : "l"(letters + tile)
                             : "memory");
            complete &= got.low >> 32 == pass && got.high >> 32 == pass;
            sums[k] = __hiloint2double(int(got.high), int(got.low));
        }
    }
    return fold_own(sums, false);
}

ROW void fence()
{
    asm volatile("fence.acq_rel.gpu;" ::: "memory");
}

struct own_tiles {
    int first, count;
    double *folds;
};

// One pass over this block's tiles, the meeting, and the decision. With `publishes`, what any
// block has stored so far is seen by all afterwards.
template <kernel id, int form, decision then, bool publishes>
ROW void run_pass(const residence &plan, const iteration &in, void *const *out, own_tiles own,
                  letter (*letters)[TILE], unsigned pass, cg_state *state)
{
    constexpr int sums = outputs_of(id, form).sums;
    __shared__ double collected[sums * THREADS];
    const int group = threadIdx.x / THREADS, member = threadIdx.x % THREADS;
    const int warp = threadIdx.x / WARP;

    for (int k = group; k < own.count; k += GROUPS)
        visit<id, form, ROWS_PER_THREAD>(&in, out, (own.first + k) * TILE + member, in.a.n,
                                         own.folds + k * sums * THREADS + member);
    __syncthreads();
    for (int job = warp; job < own.count * sums; job += BLOCK / WARP) {
        const double sum = fold_in_warp<THREADS>(own.folds + job * THREADS, THREADS, false);
        if (threadIdx.x % WARP == 0) {
            if (publishes)
                fence();
            post(&letters[job % sums][own.first + job / sums], sum, pass);
        }
    }

    __syncwarp();
    if (group < sums)
        collected[threadIdx.x] = collect(letters[group], plan.tiles, pass);
    __syncthreads();
    if (warp == 0) {
        double totals[MOST_TOTALS] = {};
        FOR_UNROLLED(int t = 0; t < sums; t++)
            totals[t] = fold_in_warp<THREADS>(collected + t * THREADS, THREADS, false) + 0.0;
        if (threadIdx.x == 0)
            decide(then, state, totals, sums);
    } else if (publishes && threadIdx.x == WARP) {
        fence();
    }
    __syncthreads();
}

template <class T> ROW T *writable(const void *array)
{
    return static_cast<T *>(const_cast<void *>(array));
}

template <kernel descend, int form>
__global__ __launch_bounds__(BLOCK, 1) void iterate(const __grid_constant__ residence plan)
{
    extern __shared__ double memory[];
    __shared__ cg_state state;
    if (plan.state->stop)
        return;
    if (threadIdx.x == 0) {
        state = *plan.state;
        state.log = blockIdx.x == 0 ? state.log : nullptr;
    }

    const int first_tile = blockIdx.x * plan.tiles_each, pitch = plan.tiles_each * TILE;
    const own_tiles own = {first_tile, min(plan.tiles_each, plan.tiles - first_tile), memory};
    const int first = first_tile * TILE, end = min(first + pitch, plan.in.a.n);
    real *q = reinterpret_cast<real *>(memory + plan.tiles_each * 2 * THREADS) - first;
    real *x = q + pitch, *terms = x + pitch;

    iteration in = plan.in;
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
    in.state = &state;
    if constexpr ((form & ON_CHIP) != 0) {
        in.a.values = terms;
        in.a.diagonal = terms + (form & UNROLLED_BITS) * pitch;
        in.a.pitch = pitch;
    }
    unsigned pass = plan.mail->passes;
    void *next_p = plan.other_p;
    __syncthreads();

    for (int k = 0; k < 2 * plan.repeats && !state.stop; k++) {
        void *const descended[] = {writable<real>(in.r), writable<real>(in.z)};
        run_pass<descend, NO_MATRIX, TEST_AND_CHOOSE_BETA, true>(
            plan, in, descended, own, plan.mail->descend, ++pass, &state);
        if (state.stop)
            break;
        void *const advanced[] = {next_p, x, q};
        run_pass<ADVANCE, form, CHOOSE_ALPHA, false>(plan, in, advanced, own, plan.mail->advance,
                                                     pass, &state);
        next_p = writable<real>(in.p);
        in.p = advanced[0];
    }

    for (int i = first + threadIdx.x; i < end; i += BLOCK) {
        writable<real>(plan.in.q)[i] = q[i];
        writable<real>(plan.in.x)[i] = x[i];
    }
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        *plan.state = state;
        plan.mail->passes = pass;
    }
}

int tiles_each(const card *card, const step *step)
{
    return (tiles_of(step->rows) - 1) / card->multiprocessors + 1;
}

// For this many arrays over a block's rows.
size_t shared_bytes(const card *card, const step *step, int arrays)
{
    const size_t value = step->single ? sizeof(float) : sizeof(double);
    return tiles_each(card, step) * (2 * THREADS * sizeof(double) + arrays * TILE * value);
}

bool has_room(const card *card, const step *step, int arrays)
{
    return shared_bytes(card, step, arrays) + 2 * STATIC_BYTES <= size_t(card->shared_bytes);
}

template <int form> cudaError_t launch_form(const launch *launch, const step *steps, residence plan)
{
    const card *card = &launch->card;
    constexpr int uppers = form & UNROLLED_BITS, with_rows = 2 + 2 * uppers + 1;
    if constexpr (uppers > 0 && !(form & ON_CHIP))
        if (has_room(card, steps, with_rows))
            return launch_form<form | ON_CHIP>(launch, steps, plan);

    const auto kernel =
        steps->kernel == DESCEND ? iterate<DESCEND, form> : iterate<DESCEND_JACOBI, form>;
    const cudaError_t status = cudaFuncSetAttribute(
        kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, card->shared_bytes - 2 * STATIC_BYTES);
    if (status != cudaSuccess)
        return status;
    void *arguments[] = {&plan};
    return cudaLaunchCooperativeKernel(
        kernel, (plan.tiles - 1) / plan.tiles_each + 1, BLOCK, arguments,
        shared_bytes(card, steps, form & ON_CHIP ? with_rows : 2), launch->stream);
}

} // namespace

#if !SINGLE
bool fits_resident(const card *card, const step *steps, int count)
{
    return card->cooperative && count == 4 && steps[1].kernel == ADVANCE &&
           steps[0].in.shape.form == NO_MATRIX && tiles_of(steps->rows) <= TILE &&
           has_room(card, steps, 2);
}
#endif

#define FORM_CASE(id, form) \
    case form:              \
        return launch_form<form>(launch, steps, plan);

cudaError_t IN_THIS_PRECISION(launch_resident)(const launch *launch, const step *steps, int repeats,
                                               void *mail)
{
    const step &advance = steps[1];
    const residence plan = {advance.in.iteration,
                            advance.out[0],
                            advance.state,
                            static_cast<mailbox *>(mail),
                            tiles_of(advance.rows),
                            tiles_each(&launch->card, steps),
                            repeats};
    switch (advance.in.shape.form) {
        NARROW_BANDS(FORM_CASE, ADVANCE)
        FORM_CASE(ADVANCE, SLICED)
    }
    return launch_form<ANY>(launch, steps, plan);
}
