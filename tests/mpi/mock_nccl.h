/* A libnccl.so.2 that moves host memory by MPI, among all ranks, and fails when it is told to. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

struct mock_nccl {
    int version;
    const char *failing; /* the name of a function, or "" */
    int async_error;
    atomic_bool has_graph; /* as in NCCL, an abort then begins but does not return */
    atomic_bool is_cancelled;
    atomic_int made, destroyed, aborted;
};

extern struct mock_nccl mock_nccl;
