/* The reductions and exchanges of cgsolve_ranks, by MPI on host memory. */
#pragma once

#include <mpi.h>
#include <stdbool.h>

#include "cgsolve.h"

enum tag { DATA_TAG, ALARM_TAG };

/* Between MPI_Init and MPI_Finalize. At other times MPI aborts on most calls. */
bool mpi_is_running(void);

/* Both return whether they worked. */
bool reduce_by_mpi(MPI_Comm comm, int64_t *words, int64_t count, int reduction);
bool exchange_by_mpi(MPI_Comm comm, const cgsolve_message *messages, int count);
