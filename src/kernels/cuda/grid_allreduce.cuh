// How the blocks of one kernel sum across the grid, and learn of each other's stores.
#pragma once

#include "kernels/cuda/fold.cuh"

// A sum in two halves, each written whole beside the number of the pass. So the reader needs no
// flag to wait for first, and an allreduce costs one trip to memory.
struct alignas(16) stamped_sum {
    unsigned long long low, high;
};

ROW stamped_sum stamped(double sum, unsigned pass)
{
    const unsigned long long stamp = static_cast<unsigned long long>(pass) << 32;
    return {stamp | unsigned(__double2loint(sum)), stamp | unsigned(__double2hiint(sum))};
}

ROW bool is_from(stamped_sum got, unsigned pass)
{
    return got.low >> 32 == pass && got.high >> 32 == pass;
}

ROW void publish(stamped_sum *to, stamped_sum what)
{
    asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(to), "l"(what.low),
                 "l"(what.high)
                 : "memory");
}

ROW void fetch(const stamped_sum *from, stamped_sum *got)
{
    asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(got->low), "=l"(got->high)
                 : "l"(from)
                 : "memory");
}

// Waits for the sums of tiles first, first + apart, ..., and folds them.
template <int count, int apart>
ROW double gather(const stamped_sum *sums_of_tiles, int first, int tiles, unsigned pass)
{
    double sums[count];
    for (bool complete = false; !complete; complete = __all_sync(~0U, complete)) {
        complete = true;
        FOR_UNROLLED(int k = 0; k < count; k++) {
            stamped_sum got = stamped(0, pass);
            if (first + k * apart < tiles)
                fetch(sums_of_tiles + first + k * apart, &got);
            complete &= is_from(got, pass);
            sums[k] = __hiloint2double(int(got.high), int(got.low));
        }
    }
    return fold_own(sums, false);
}

// A warp waits for the sums of all tiles, and lane 0 gets their total.
ROW double allreduce(const stamped_sum *sums_of_tiles, int tiles, unsigned pass)
{
    const int lane = threadIdx.x % WARP;
    double own = 0;
    if (tiles <= WARP)
        own = gather<1, WARP>(sums_of_tiles, lane, tiles, pass);
    else if (tiles <= 8 * WARP)
        own = gather<8, WARP>(sums_of_tiles, lane, tiles, pass);
    else // in two halves, for want of registers
#pragma unroll 1
        for (int first = lane; first < 2 * WARP; first += WARP)
            own += gather<TILE / WARP / 2, 2 * WARP>(sums_of_tiles, first, tiles, pass);
    return fold_lanes(own, false) + 0.0;
}

// A warp shows this block's stores to the others, and waits for those of the blocks within `reach`.
ROW void exchange_stores(stamped_sum *flags, int reach, unsigned pass)
{
    const int lane = threadIdx.x % WARP, own = blockIdx.x;
    if (lane == 0) {
        asm volatile("fence.acq_rel.gpu;" ::: "memory");
        publish(&flags[own], stamped(0, pass));
    }
    __syncwarp();
    for (int block = max(own - reach, 0) + lane; block <= own + reach && block < gridDim.x;
         block += WARP)
        for (stamped_sum got = stamped(0, ~pass); !is_from(got, pass);)
            fetch(&flags[block], &got);
    __syncwarp();
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12080
    asm volatile("fence.acquire.gpu;" ::: "memory");
#else
    asm volatile("fence.acq_rel.gpu;" ::: "memory");
#endif
}
