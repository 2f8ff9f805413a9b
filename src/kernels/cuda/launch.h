/* What the CUDA back end's C half asks of its kernels. */
#ifndef KERNELS_CUDA_LAUNCH_H
#define KERNELS_CUDA_LAUNCH_H

#include <cuda_runtime_api.h>

#include "kernels/plan.h"

#ifdef __cplusplus
extern "C" {
#endif

struct card {
    int multiprocessors, threads_per_multiprocessor;
    int shared_bytes; /* the most for one block */
    bool cooperative; /* blocks can be made to run all at once */
    bool overlaps;    /* a kernel can be launched while the one before it ends */
};

struct launch {
    struct card card;
    cudaStream_t stream;
    double *partials;
    int pitch;
};

/* Fails if this build has no code for the card. */
cudaError_t probe_kernels(struct card *card);

/* A step is its rows, and then its totals and decision if it has any. */
cudaError_t launch_rows_double(const struct launch *launch, const struct step *step);
cudaError_t launch_rows_single(const struct launch *launch, const struct step *step);
cudaError_t launch_finish(const struct launch *launch, const struct step *step);

/* The product of an SPMV or MULTIPLY step, without its sum, through windows in shared memory. */
bool fits_windows(const struct card *card, const struct step *step);
cudaError_t launch_windows(const struct launch *launch, const struct step *step);

/* Small steps of multigrid's cycle with one `skip`, in device memory, as one kernel. */
enum { LONGEST_CHAIN = 96 };
bool fits_chain(const struct step *step);
cudaError_t launch_chain(const struct launch *launch, const struct step *steps, int count);

/* Iterations of plain or Jacobi CG as one kernel. `steps` are ADVANCE, DESCEND, ADVANCE, DESCEND,
 * and `mailbox` is device memory that starts as zeros. */
enum { MAILBOX_BYTES = 16 * (4 * TILE + 1) };
bool fits_resident(const struct card *card, const struct step *steps, int count);
cudaError_t launch_resident_double(const struct launch *launch, const struct step *steps,
                                   int repeats, void *mailbox);
cudaError_t launch_resident_single(const struct launch *launch, const struct step *steps,
                                   int repeats, void *mailbox);

#ifdef __cplusplus
}
#endif

#endif
