// CG's scalar updates on a GPU, in the kernel that finishes the sums.
#include "kernels/cg/scalars.h"
#include "kernels/cuda/finish.cuh"

int launch_cg_update(const launch *launch, const tile_sums *sums)
{
    return launch_finish<cg_state>(launch, sums);
}
