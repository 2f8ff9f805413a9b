/* These tests do without Check, since a rank that fails must end the others too. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static inline int rank_in(MPI_Comm comm)
{
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    return rank;
}

static inline int ranks_in(MPI_Comm comm)
{
    int count = 0;
    MPI_Comm_size(comm, &count);
    return count;
}

/* The launcher ends the job when a rank exits like this. */
static inline void expect(bool holds, const char *file, int line, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    _Exit(EXIT_FAILURE);
}

#define EXPECT(condition) expect(condition, __FILE__, __LINE__, #condition)

/* Fails with the library's message unless the call succeeds. The call passes &error. */
#define MUST(call)                                                       \
    do {                                                                 \
        cgsolve_error error = {""};                                      \
        expect((call) == CGSOLVE_OK, __FILE__, __LINE__, error.message); \
    } while (0)
