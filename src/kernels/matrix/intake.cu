// TAKE_DIAGONALS on a GPU. A thread takes one row after another, and keeps its totals in registers.
// The blocks move through the matrix together, so the cache holds what is read again as a mirror.
#include "kernels/cuda/fold.cuh"
#include "kernels/matrix/intake.h"

namespace
{

// The pairs of entries whose loads are in flight together, if the form does not give their count.
constexpr int PAIRS_AT_ONCE = 8;

template <int form> ROW void take_row(const intake &in, const source &s, int i, summary *own)
{
    constexpr int unrolled = form & UNROLLED_BITS, at_once = unrolled ? unrolled : PAIRS_AT_ONCE;
    const int middle = unrolled ? unrolled : s.count / 2;
    const auto entry = [&](bool exists, int place, int64_t j) {
        return exists ? given_at(&s, s.diagonals[place], j) : 0;
    };
    const double diagonal = entry(i < s.n, middle, i);
    row_sums sums = {};
    double strongest_earlier = 0;

    for (int first = 0; first < middle; first += at_once) {
        double given[at_once];
        FOR_UNROLLED(int k = 0; k < at_once; k++) {
            const int place = min(first + k, middle), j = i + (int)s.diagonals[place].offset;
            given[k] = entry(place < middle && j >= 0 && i < s.n, place, j);
        }
        FOR_UNROLLED(int k = 0; k < at_once; k++) {
            const double value = scaled(given[k], in.scale);
            sums.all += value;
            sums.others += fabs(value);
            strongest_earlier = larger(strongest_earlier, fabs(value));
        }
    }
    sums.all += scaled(diagonal, in.scale);

    for (int first = 1; first <= middle; first += at_once) {
        double given[at_once], mirror[at_once];
        FOR_UNROLLED(int k = 0; k < at_once; k++) {
            const int d = min(first + k, middle), offset = (int)s.diagonals[middle + d].offset;
            const bool exists = first + k <= middle && offset < s.n - i;
            given[k] = entry(exists, middle + d, (int64_t)i + offset);
            mirror[k] = entry(exists, middle - d, i);
        }
        FOR_UNROLLED(int k = 0; k < at_once; k++) {
            const double value = scaled(given[k], in.scale);
            if (first + k <= middle)
                in.values[(first + k) * in.pitch + i] = value;
            note_pair(own, given[k], mirror[k], value);
            sums.all += value;
            sums.others += fabs(value);
        }
    }
    const finished_row row = finish_row(&in, i, diagonal, sums, strongest_earlier);
    in.values[i] = row.diagonal;
    if (in.pivots)
        in.pivots[i] = row.pivot;
    FOR_UNROLLED(int total = 0; total < TAKEN_TOTALS; total++)
        note(own, total, as_integer(total, row.total[total]));
}

// As many blocks share a multiprocessor as leave each the registers that it needs.
template <int form> constexpr int blocks_of = form &UNROLLED_BITS ? 3 : 2;

template <int form>
__global__ void __launch_bounds__(THREADS, blocks_of<form>)
    take_rows(const __grid_constant__ intake in, int first, int end)
{
    __shared__ int64_t of_warps[TAKEN_TOTALS][THREADS / WARP];
    wait_for_turn();
    const source s = specialised(&in.source, form);
    summary own = {};
    for (int64_t i = first + blockIdx.x * THREADS + threadIdx.x; i < end; i += gridDim.x * THREADS)
        take_row<form>(in, s, (int)i, &own);

    FOR_UNROLLED(int total = 0; total < TAKEN_TOTALS; total++) {
        int64_t value = own.of[total];
        FOR_UNROLLED(int half = WARP / 2; half > 0; half /= 2)
            value = merged(total, value, __shfl_down_sync(~0U, value, half));
        if (threadIdx.x % WARP == 0)
            of_warps[total][threadIdx.x / WARP] = value;
    }
    __syncthreads();
    if (const int total = threadIdx.x; total < TAKEN_TOTALS) {
        int64_t value = 0;
        for (const int64_t of_warp : of_warps[total])
            value = merged(total, value, of_warp);
        hand_in(in.summaries, total, value);
    }
}

template <int form> cudaError_t launch_form(const launch *launch, const step *step)
{
    const auto &in = *static_cast<const intake *>(step->in);
    const int resident = blocks_of<form> * launch->gpu.multiprocessors;
    const int blocks = min(resident, (rows_to_run(&step->shape) - 1) / THREADS + 1);
    return start(launch, take_rows<form>, blocks, THREADS, 0, in, step->shape.first,
                 step->shape.rows);
}

} // namespace

int launch_intake(const launch *launch, const step *step)
{
    const auto &in = *static_cast<const intake *>(step->in);
    if (step->shape.form != USUAL_DIAGONALS)
        return launch_form<ANY>(launch, step);
    switch (in.source.count / 2) {
    case 1:
        return launch_form<USUAL_DIAGONALS | 1>(launch, step);
    case 2:
        return launch_form<USUAL_DIAGONALS | 2>(launch, step);
    case 3:
        return launch_form<USUAL_DIAGONALS | 3>(launch, step);
    case 4:
        return launch_form<USUAL_DIAGONALS | 4>(launch, step);
    default:
        return launch_form<USUAL_DIAGONALS>(launch, step);
    }
}
