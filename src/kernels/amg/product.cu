// The sparse product on a GPU. A team gathers a row in a hash table in shared memory. A row that
// does not fit is passed on to a larger table, and from there to a block with a dense array.
#include "kernels/amg/product.h"
#include "kernels/cuda/fold.cuh"
#include "kernels/runtime/team.h"

namespace
{

constexpr int BLOCK = 128, LONE_BLOCK = 64, DENSE_BLOCK = 512, MOST_PROBES = 32, VACANT = -1;

// Calls `take` on this lane's share of the terms of row i, until it returns false. `across` lanes
// share a row of the right matrix.
template <int form, class Take>
ROW bool take_terms(const sparse_product &in, int i, team team, int across, Take take)
{
    const int factors = count_factors(&in, i, form);
    const double scale = unit_power(in.bounds[i], 1);
    if constexpr (form == BY_P) {
        constexpr int IN_FLIGHT = 4;
        FOR_ROLLED(int first = team.lane; first < factors; first += IN_FLIGHT * team.lanes) {
            factor left[IN_FLIGHT];
            interpolation p[IN_FLIGHT];
            FOR_UNROLLED(int u = 0; u < IN_FLIGHT; u++)
                left[u] = factor_at(&in, i, min(first + u * team.lanes, factors - 1), scale, form);
            FOR_UNROLLED(int u = 0; u < IN_FLIGHT; u++)
                p[u] = in.p[left[u].column];
            FOR_UNROLLED(int u = 0; u < IN_FLIGHT; u++)
                FOR_UNROLLED(int s = 0; s < WEIGHTS; s++)
                    if (first + u * team.lanes < factors && p[u].weight[s] > 0 &&
                        !take(p[u].column[s], term_in_units(left[u], p[u].weight[s])))
                        return false;
        }
    } else {
        for (int k = team.lane / across; k < factors; k += team.lanes / across) {
            const factor left = factor_at(&in, i, k, scale, form);
            const int *columns = in.right.columns + in.right.starts[left.column];
            const float *values = in.right.values + in.right.starts[left.column];
            const int length = length_of(&in.right, left.column);
            FOR_ROLLED(int m = team.lane % across; m < length; m += across)
                if (!take(columns[m], term_in_units(left, values[m])))
                    return false;
        }
    }
    return true;
}

ROW unsigned first_slot(int column, int slots)
{
    return __umulhi(column * 0x9E3779B1U, slots);
}

// Shared memory adds only 32 bits at once, so a sum is kept in halves.
template <int slots, bool fills> struct table {
    int columns[slots];
    unsigned low[fills ? slots : 1], high[fills ? slots : 1];

    __device__ void clear(team team)
    {
        FOR_LANES(slot, 0, slots, team) {
            columns[slot] = VACANT;
            if constexpr (fills)
                low[slot] = high[slot] = 0;
        }
        synchronise(team);
    }

    __device__ bool add(int column, int64_t term)
    {
        unsigned slot = first_slot(column, slots);
        for (int probes = 1;; probes++, slot = (slot + 1) % slots) {
            const int held = atomicCAS(&columns[slot], VACANT, column);
            if (held == VACANT || held == column)
                break;
            if (probes == MOST_PROBES)
                return false;
        }
        if constexpr (fills) {
            const unsigned part = (unsigned)term;
            const bool carry = atomicAdd(&low[slot], part) + part < part;
            atomicAdd(&high[slot], (unsigned)(term >> 32) + carry);
        }
        return true;
    }

    // Moves the entries to the front, and returns how many there are.
    __device__ int compact(team team)
    {
        int count = 0;
        FOR_LANES(slot, 0, slots, team) {
            const int column = columns[slot];
            const unsigned own_low = fills ? low[slot] : 0, own_high = fills ? high[slot] : 0;
            const int to = next_place(&count, column != VACANT, team);
            if constexpr (fills) {
                synchronise(team);
                if (column != VACANT)
                    columns[to] = column, low[to] = own_low, high[to] = own_high;
            }
        }
        synchronise(team);
        return count;
    }
};

// The rows that the pass before has passed on, and their count. Pass 0 takes all the rows.
ROW int *list_for(const sparse_product &in, int pass)
{
    return in.passed_on + (int64_t)(pass - 1) * in.left.rows;
}

ROW void pass_on(const sparse_product &in, int i, int pass)
{
    list_for(in, pass + 1)[atomicAdd(&in.flags[pass], 1)] = i;
}

template <int form, bool fills, int lanes, int slots, int pass>
__global__ void __launch_bounds__(BLOCK)
    multiply_in_tables(const __grid_constant__ sparse_product in)
{
    constexpr int teams = BLOCK / lanes;
    __shared__ table<slots, fills> tables[teams];
    auto &table = tables[threadIdx.x / lanes];
    const team team = {(int)threadIdx.x % lanes, lanes, true};

    wait_for_turn();
    const int rows = pass == 0 ? in.left.rows : in.flags[pass - 1];
    for (int64_t first = blockIdx.x * teams; first < rows; first += gridDim.x * teams) {
        const int64_t job = first + threadIdx.x / lanes;
        const int i = job >= rows ? -1 : pass == 0 ? job : list_for(in, pass)[job];
        table.clear(team);
        const bool fits = i >= 0 && length_of(&in.left, i) <= 2 * slots &&
                          take_terms<form>(in, i, team, 4, [&](int column, int64_t term) {
                              return table.add(column, term);
                          });
        synchronise(team);
        const bool failed = team_votes(!fits, team);
        const int count = table.compact(team);
        if (failed) {
            if (i >= 0 && team.lane == 0)
                pass_on(in, i, pass);
        } else if constexpr (fills) {
            FOR_LANES(k, 0, count, team) {
                const int column = table.columns[k];
                const int64_t at =
                    in.out.starts[i] + (in.sorted ? rank_of(column, table.columns, count) : k);
                in.out.columns[at] = column;
                in.out.values[at] =
                    from_units(&in, i, (uint64_t)table.high[k] << 32 | table.low[k]);
            }
        } else if (team.lane == 0) {
            in.out.starts[i] = count;
        }
        synchronise(team);
    }
}

// A short row of AP, which need not be sorted, is fastest with one thread and no atomic operations.
// The threads' tables are interleaved, so each keeps to its own bank.
template <bool fills, int slots>
__global__ void __launch_bounds__(LONE_BLOCK)
    multiply_alone(const __grid_constant__ sparse_product in)
{
    __shared__ int columns[slots][LONE_BLOCK];
    __shared__ int64_t sums[fills ? slots : 1][LONE_BLOCK];
    const int own = threadIdx.x, i = blockIdx.x * LONE_BLOCK + own;
    FOR_UNROLLED(int slot = 0; slot < slots; slot++)
        columns[slot][own] = VACANT;
    wait_for_turn();

    int count = 0;
    const bool fits = i < in.left.rows && length_of(&in.left, i) <= 2 * slots &&
                      take_terms<BY_P>(in, i, {0, 1}, 1, [&](int column, int64_t term) {
                          unsigned slot = first_slot(column, slots);
                          int held;
                          while ((held = columns[slot][own]) != column && held != VACANT)
                              slot = (slot + 1) % slots;
                          columns[slot][own] = column;
                          if constexpr (fills)
                              sums[slot][own] = term + (held == VACANT ? 0 : sums[slot][own]);
                          count += held == VACANT;
                          return count < slots;
                      });
    if (!fits && i < in.left.rows)
        pass_on(in, i, 0);
    if (fits && !fills)
        in.out.starts[i] = count;
    if constexpr (fills) {
        count = fits ? count : 0;
        for (int k = 0, slot = 0; k < count; k++, slot++) {
            while (columns[slot][own] == VACANT)
                slot++;
            columns[k][own] = columns[slot][own];
            sums[k][own] = sums[slot][own];
        }
        __syncwarp();
        // Four lanes store each row, as lone ones would fill a small part of each line.
        for (int turn = 0; turn < 4; turn++) {
            const int owner = own / WARP * WARP + turn * WARP / 4 + own % WARP / 4,
                      row = i - own + owner;
            const int length = __shfl_sync(~0U, count, owner);
            for (int k = own % 4; k < length; k += 4) {
                in.out.columns[in.out.starts[row] + k] = columns[k][owner];
                in.out.values[in.out.starts[row] + k] = from_units(&in, row, sums[k][owner]);
            }
        }
    }
}

// Each thread lists the columns of its own stretch of a bitmap, so the row comes out sorted. Atomic
// operations bypass the first cache, and so must the loads of what they leave.
template <bool fills>
ROW void write_dense_row(const sparse_product &in, int i, const unsigned *bitmap, int words,
                         const unsigned long long *sums)
{
    __shared__ int counts[DENSE_BLOCK];
    const int stretch = (words - 1) / DENSE_BLOCK + 1, first = threadIdx.x * stretch;
    const int end = min(first + stretch, words);
    int count = 0, before = 0;
    for (int word = first; word < end; word++)
        count += __popc(__ldcg(&bitmap[word]));
    counts[threadIdx.x] = count;
    __syncthreads();
    for (int thread = 0; thread < threadIdx.x; thread++)
        before += counts[thread];

    if constexpr (fills) {
        int64_t at = in.out.starts[i] + before;
        for (int word = first; word < end; word++)
            for (unsigned bits = __ldcg(&bitmap[word]); bits; bits &= bits - 1, at++) {
                const int column = word * WARP + __ffs(bits) - 1;
                in.out.columns[at] = column;
                in.out.values[at] = from_units(&in, i, __ldcg(&sums[column]));
            }
    } else if (threadIdx.x == DENSE_BLOCK - 1) {
        in.out.starts[i] = before + count;
    }
}

template <int form, bool fills>
__global__ void __launch_bounds__(DENSE_BLOCK)
    multiply_densely(const __grid_constant__ sparse_product in)
{
    const int64_t width = in.width + 1;
    auto *sums = reinterpret_cast<unsigned long long *>(in.scratch + 2 * width * blockIdx.x);
    auto *bitmap = reinterpret_cast<unsigned *>(sums + width);
    const int words = in.width / WARP + 1;
    const team block = {(int)threadIdx.x, DENSE_BLOCK};

    wait_for_turn();
    for (int job = blockIdx.x; job < in.flags[1]; job += gridDim.x) {
        const int i = list_for(in, 2)[job];
        FOR_LANES(word, 0, words, block)
            bitmap[word] = 0;
        __syncthreads();
        take_terms<form>(in, i, block, WARP, [&](int column, int64_t) {
            atomicOr(&bitmap[column / WARP], 1U << column % WARP);
            sums[column] = 0;
            return true;
        });
        __syncthreads();
        if constexpr (fills)
            take_terms<form>(in, i, block, WARP, [&](int column, int64_t term) {
                atomicAdd(&sums[column], term);
                return true;
            });
        __syncthreads();
        write_dense_row<fills>(in, i, bitmap, words, sums);
        __syncthreads();
    }
}

template <int form, bool fills, int lanes>
cudaError_t launch_first_pass(const launch *launch, const sparse_product &in)
{
    constexpr int slots = 8 * lanes; // what shared memory holds with every thread resident
    return start(launch, multiply_in_tables<form, fills, lanes, slots, 0>,
                 (in.left.rows - 1) / (BLOCK / lanes) + 1, BLOCK, 0, in);
}

// `terms` is about how many a row has.
template <int form, bool fills>
cudaError_t launch_passes(const launch *launch, const sparse_product &in, int terms)
{
    const auto alone = terms <= 24 ? multiply_alone<fills, 16> : multiply_alone<fills, 32>;
    cudaError_t status =
        form == BY_P && !in.sorted && terms <= 80
            ? start(launch, alone, (in.left.rows - 1) / LONE_BLOCK + 1, LONE_BLOCK, 0, in)
        : terms <= 128 ? launch_first_pass<form, fills, 8>(launch, in)
                       : launch_first_pass<form, fills, WARP>(launch, in);
    if (status == cudaSuccess)
        status = start(launch, multiply_in_tables<form, fills, WARP, 1024, 1>,
                       4 * launch->gpu.multiprocessors, BLOCK, 0, in);
    if (status == cudaSuccess)
        status = start(launch, multiply_densely<form, fills>, in.workers, DENSE_BLOCK, 0, in);
    return status;
}

} // namespace

int launch_product(const launch *launch, const step *step)
{
    const auto &in = *static_cast<const sparse_product *>(step->in);
    const auto by_p = in.out.columns ? launch_passes<BY_P, true> : launch_passes<BY_P, false>;
    const auto by_right = in.out.columns ? launch_passes<ANY, true> : launch_passes<ANY, false>;
    return (step->shape.form == BY_P ? by_p : by_right)(launch, in, step->shape.row_cost);
}
