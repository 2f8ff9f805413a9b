/* CG's scalar updates, as the back ends call them. */
#include "kernels/cg/scalars.h"

static void update_on_cpu(int which, void *state, const double *totals)
{
    update_scalars(which, state, totals);
}

const struct updater cg_updater = {update_on_cpu, IF_CUDA(launch_cg_update)};
