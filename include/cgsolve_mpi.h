/* cgsolve on MPI: one system across many processes, with the bits that one process would give.
 *
 * Open the device here, and use it through cgsolve.h, with these differences.
 *
 * Calls.    Creating, updating, solving, preconditioning, destroying and closing are collective:
 *           all ranks make them in the same order, with the same options, from one thread at a
 *           time. All get the same status, message and result. The building blocks stay local.
 * Matrices. `n` and all indices are those of the whole system. A rank brings `own_rows` rows, which
 *           follow those of the rank before, and may bring none. CSR has own_rows + 1 pointers,
 *           which start from index_base. In CSC, diagonals and a band it is the columns that are
 *           the rank's own, and `width` counts from the first of them. COO may hold any entries.
 * Vectors.  b, x, and what callbacks and observers are handed hold the rank's own rows. The
 *           coordinates are those of the rank's own points, which follow those of the rank before.
 * Stopping. If any rank's monitor or observer asks to stop, all stop. */
#ifndef CGSOLVE_MPI_H
#define CGSOLVE_MPI_H

#include <mpi.h>

#include "cgsolve.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As cgsolve_device_open, and collective on `comm`, which it duplicates. "cuda" and "auto" share
 * out a host's GPUs among its ranks, and 0 threads its cores. Vectors travel by NCCL if that is
 * installed and every rank has a GPU of its own. Close the device before MPI_Finalize. */
CGSOLVE_API cgsolve_status cgsolve_mpi_open(MPI_Comm comm, const char *name,
                                            const cgsolve_device_options *options,
                                            cgsolve_device **device, cgsolve_error *error);

/* The same for a communicator of Fortran's, or mpi4py's comm.py2f(). */
CGSOLVE_API cgsolve_status cgsolve_mpi_open_handle(MPI_Fint comm, const char *name,
                                                   const cgsolve_device_options *options,
                                                   cgsolve_device **device, cgsolve_error *error);

#ifdef __cplusplus
}
#endif

#endif
