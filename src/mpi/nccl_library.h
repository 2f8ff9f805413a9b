/* The part of NCCL's interface that is used here. It is loaded at run time, so that building needs
 * neither NCCL nor CUDA. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { NCCL_SUCCESS = 0, NCCL_IN_PROGRESS = 7 };          /* ncclResult_t */
enum { NCCL_UINT8 = 1, NCCL_INT64 = 4, NCCL_UINT64 = 5 }; /* ncclDataType_t */
enum { NCCL_SUM = 0, NCCL_MAX = 2 };                      /* ncclRedOp_t */

typedef struct ncclComm *nccl_comm;

struct nccl_id {
    char bytes[128];
};

struct nccl_library {
    int version; /* 22809 for 2.28.9 */
    int (*GetVersion)(int *version);
    int (*GetUniqueId)(struct nccl_id *id);
    int (*CommInitRank)(nccl_comm *comm, int ranks, struct nccl_id id, int rank);
    int (*CommGetAsyncError)(nccl_comm comm, int *error);
    int (*CommAbort)(nccl_comm comm);
    int (*CommDestroy)(nccl_comm comm);
    int (*AllReduce)(const void *in, void *out, size_t count, int type, int operation,
                     nccl_comm comm, void *stream);
    int (*Send)(const void *data, size_t count, int type, int peer, nccl_comm comm, void *stream);
    int (*Recv)(void *data, size_t count, int type, int peer, nccl_comm comm, void *stream);
    int (*GroupStart)(void);
    int (*GroupEnd)(void);
};

/* False if NCCL is absent or too old. */
bool load_nccl(struct nccl_library *nccl);
