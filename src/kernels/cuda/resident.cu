// Many iterations of a small system in one launch, in the precision that SINGLE names.
//
// Each block keeps the same tiles throughout. No other block needs their q and x, so those stay
// in shared memory, as do the matrix's rows if there is room. The blocks meet only to swap tile
// sums, and each then makes the same decision on its own copy of the scalars.
//
// An iteration is a chain of waits, so those that can run side by side do: one warp waits for the
// neighbours' stores while another, the clerk, waits for the sums. The clerk hands on alpha or
// beta at once and decides during the next wait, so a stop is seen one pass late.
#include "kernels/cuda/mailbox.cuh"
#include "kernels/cuda/visit.cuh"
#include "kernels/decisions.h"

namespace
{

constexpr int GROUPS = 2; // of THREADS, each on a tile at a time
constexpr int BLOCK = GROUPS * THREADS;
constexpr int CLERK = BLOCK - WARP, COURIER = CLERK - WARP; // the first threads of two warps
constexpr size_t STATIC_BYTES = 4 * 1024;

struct residence {
    iteration in; // of the first ADVANCE
    void *other_p;
    cg_state *state;
    mailbox *mail;
    int tiles, tiles_each, repeats;
    int reach; // in blocks
};

struct own_tiles {
    int first, count;
    double *folds;
};

struct scalars {
    cg_state handed; // all threads read alpha and beta here
    // The clerk's: the state, and the totals that it has yet to decide from.
    cg_state decided;
    double totals[2];
    bool pending;
};

template <kernel id, decision then> ROW void decide_pending(scalars *s)
{
    if (s->pending)
        decide(then, &s->decided, s->totals, outputs_of(id, ANY).sums);
    s->pending = !s->decided.stop;
}

// One pass over this block's tiles, and the meeting. Returns false if the decision on the pass
// before has ended the round.
template <kernel id, int form, kernel before, decision after_that>
ROW bool run_pass(const residence &plan, const iteration &in, void *const *out, own_tiles own,
                  unsigned pass, scalars *s)
{
    constexpr int sums = outputs_of(id, form).sums;
    constexpr bool descends = id != ADVANCE; // the next pass needs other blocks' r and p
    letter(*letters)[TILE] = descends ? plan.mail->descend : plan.mail->advance;
    const int group = threadIdx.x / THREADS, member = threadIdx.x % THREADS;
    const int warp = threadIdx.x / WARP;

    for (int k = group; k < own.count; k += GROUPS)
        visit<id, form, ROWS_PER_THREAD>(&in, out, (own.first + k) * TILE + member, in.a.n,
                                         own.folds + k * sums * THREADS + member);
    __syncthreads();
    for (int job = warp; job < own.count * sums; job += BLOCK / WARP) {
        const double sum = fold_in_warp<THREADS>(own.folds + job * THREADS, THREADS, false);
        if (threadIdx.x % WARP == 0)
            post(&letters[job % sums][own.first + job / sums], letter_of(sum, pass));
    }

    bool ended = false;
    if (descends && warp == COURIER / WARP)
        swap_stores(plan.mail, plan.reach, pass);
    if (warp == CLERK / WARP) {
        if (threadIdx.x == CLERK) {
            decide_pending<before, after_that>(s);
            ended = s->decided.stop;
        }
        __syncwarp();
        double totals[sums];
        FOR_UNROLLED(int t = 0; t < sums; t++)
            totals[t] = collect(letters[t], plan.tiles, pass);
        if (threadIdx.x == CLERK) {
            s->totals[0] = totals[0];
            s->totals[sums - 1] = totals[sums - 1];
            if (descends)
                s->handed.beta = next_beta(&s->decided, totals[sums - 1]);
            else
                s->handed.alpha = next_alpha(&s->decided, totals[0]);
        }
    }
    return !__syncthreads_or(ended);
}

template <class T> ROW T *writable(const void *array)
{
    return static_cast<T *>(const_cast<void *>(array));
}

template <kernel descend, int form>
__global__ __launch_bounds__(BLOCK, 1) void iterate(const __grid_constant__ residence plan)
{
    extern __shared__ double memory[];
    __shared__ scalars s;
    if (plan.state->stop)
        return;
    if (threadIdx.x == CLERK) {
        s.decided = *plan.state;
        s.decided.log = blockIdx.x == 0 ? s.decided.log : nullptr;
        s.pending = false;
        s.handed.alpha = s.decided.alpha;
        s.handed.beta = s.decided.beta;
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
    in.state = &s.handed;
    if constexpr ((form & ON_CHIP) != 0) {
        in.a.values = terms;
        in.a.diagonal = terms + (form & UNROLLED_BITS) * pitch;
        in.a.pitch = pitch;
    }
    unsigned pass = plan.mail->passes;
    void *next_p = plan.other_p;
    __syncthreads();

    for (int k = 0; k < 2 * plan.repeats; k++) {
        void *const advanced[] = {next_p, x, q};
        if (!run_pass<ADVANCE, form, descend, TEST_AND_CHOOSE_BETA>(plan, in, advanced, own, ++pass,
                                                                    &s)) {
            if (threadIdx.x == CLERK)
                s.decided.alpha = 0; // x has taken the step that was due
            break;
        }
        void *const descended[] = {writable<real>(in.r), writable<real>(in.z)};
        if (!run_pass<descend, NO_MATRIX, ADVANCE, CHOOSE_ALPHA>(plan, in, descended, own, pass,
                                                                 &s))
            break;
        next_p = writable<real>(in.p);
        in.p = advanced[0];
    }

    for (int i = first + threadIdx.x; i < end; i += BLOCK) {
        writable<real>(plan.in.q)[i] = q[i];
        writable<real>(plan.in.x)[i] = x[i];
    }
    if (blockIdx.x == 0 && threadIdx.x == CLERK) {
        decide_pending<descend, TEST_AND_CHOOSE_BETA>(&s);
        *plan.state = s.decided;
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
    return shared_bytes(card, step, arrays) + STATIC_BYTES <= size_t(card->shared_bytes);
}

template <int form> cudaError_t launch_form(const launch *launch, const step *steps, residence plan)
{
    const card *card = &launch->card;
    constexpr int uppers = form & UNROLLED_BITS, with_rows = 2 + 2 * uppers + 1;
    if constexpr (uppers > 0 && !(form & ON_CHIP))
        if (has_room(card, steps, with_rows))
            return launch_form<form | ON_CHIP>(launch, steps, plan);

    const auto kernel =
        steps[1].kernel == DESCEND ? iterate<DESCEND, form> : iterate<DESCEND_JACOBI, form>;
    const cudaError_t status = cudaFuncSetAttribute(
        kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, card->shared_bytes - STATIC_BYTES);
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
    return card->cooperative && count == 4 && steps[0].kernel == ADVANCE &&
           steps[1].in.shape.form == NO_MATRIX && tiles_of(steps->rows) <= TILE &&
           has_room(card, steps, 2);
}
#endif

#define FORM_CASE(id, form) \
    case form:              \
        return launch_form<form>(launch, steps, plan);

cudaError_t IN_THIS_PRECISION(launch_resident)(const launch *launch, const step *steps, int repeats,
                                               void *mail)
{
    const step &advance = steps[0];
    const matrix &a = advance.in.iteration.a;
    const int each = tiles_each(&launch->card, steps), reach = a.slices ? a.n : a.shape.reach;
    const residence plan = {advance.in.iteration,
                            advance.out[0],
                            advance.state,
                            static_cast<mailbox *>(mail),
                            tiles_of(a.n),
                            each,
                            repeats,
                            (reach + each * TILE - 1) / (each * TILE)};
    switch (advance.in.shape.form) {
        NARROW_BANDS(FORM_CASE, ADVANCE)
        FORM_CASE(ADVANCE, SLICED)
    }
    return launch_form<ANY>(launch, steps, plan);
}
