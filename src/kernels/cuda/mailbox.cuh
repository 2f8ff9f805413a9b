// How the blocks of one kernel swap their tile sums.
#ifndef KERNELS_CUDA_MAILBOX_CUH
#define KERNELS_CUDA_MAILBOX_CUH

#include "kernels/cuda/blocks.cuh"

// A tile sum in two halves, each written whole beside the number of the pass. So the reader needs
// no flag to wait for first, and a meeting costs one trip to memory.
struct alignas(16) letter {
    unsigned long long low, high;
};

struct mailbox {
    letter descend[2][TILE], advance[1][TILE];
    unsigned passes;
};
static_assert(sizeof(mailbox) <= MAILBOX_BYTES);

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

// Between these two and the letters, what one block has stored is seen by the others.
ROW void release_stores()
{
    asm volatile("fence.acq_rel.gpu;" ::: "memory");
}

ROW void acquire_stores()
{
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12080
    asm volatile("fence.acquire.gpu;" ::: "memory");
#else
    release_stores();
#endif
}

#endif
