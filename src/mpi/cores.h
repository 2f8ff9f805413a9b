/* Sharing out a host's cores among its ranks. */
#pragma once

#include <mpi.h>

/* How many threads this rank should run. Collective on `host`, the ranks that share its memory. */
int share_of_cores(MPI_Comm host);
