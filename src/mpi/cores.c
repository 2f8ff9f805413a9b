#include "mpi/cores.h"

#include <omp.h>
#include <sched.h>
#include <stdlib.h>

/* With OMP_PROC_BIND or OMP_PLACES, OpenMP has bound this thread to the first of its places. */
static void add_places(cpu_set_t *cores)
{
    int ids[CPU_SETSIZE];
    for (int place = 0; place < omp_get_num_places(); place++) {
        const int count = omp_get_place_num_procs(place);
        if (count > CPU_SETSIZE)
            continue;
        omp_get_place_proc_ids(place, ids);
        for (int i = 0; i < count; i++)
            CPU_SET(ids[i], cores);
    }
}

/* Those that this process may run on. All, if there are too many to tell. */
static cpu_set_t usable_cores(void)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        for (int core = 0; core < CPU_SETSIZE; core++)
            CPU_SET(core, &cores);
    add_places(&cores);
    return cores;
}

int share_of_cores(MPI_Comm host)
{
    const cpu_set_t usable = usable_cores();
    int ranks_on[CPU_SETSIZE];
    for (int core = 0; core < CPU_SETSIZE; core++)
        ranks_on[core] = CPU_ISSET(core, &usable) ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, ranks_on, CPU_SETSIZE, MPI_INT, MPI_SUM, host);

    const int most = omp_get_max_threads();
    const char *asked = getenv("OMP_NUM_THREADS");
    if (asked && *asked)
        return most;

    double share = 1e-6; /* so that thirds add up to a whole */
    for (int core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &usable))
            share += 1.0 / ranks_on[core];
    return share < 1 ? 1 : share < most ? (int)share : most;
}
