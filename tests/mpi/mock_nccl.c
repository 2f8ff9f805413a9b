/* The numbers are those of nccl.h. */
#include "mock_nccl.h"

#include <sched.h>
#include <string.h>

#include "expect.h"

typedef struct {
    char internal[128];
} ncclUniqueId;

struct mock_nccl mock_nccl;

static const ncclUniqueId the_id = {.internal = {[0] = 'a', [127] = 'z'}};
static MPI_Request group[16];
static int group_size = -1; /* outside a group */

static int result_of(const char *function)
{
    return strcmp(function, mock_nccl.failing) == 0 ? 2 : 0;
}

static void use(const void *comm)
{
    EXPECT(comm == &mock_nccl && !mock_nccl.is_cancelled);
}

static MPI_Datatype mpi_type(int type)
{
    EXPECT(type == 1 || type == 4 || type == 5);
    return type == 1 ? MPI_UINT8_T : type == 4 ? MPI_INT64_T : MPI_UINT64_T;
}

static MPI_Request *next_in_group(const void *comm)
{
    use(comm);
    EXPECT(group_size >= 0 && group_size < 16);
    return &group[group_size++];
}

int ncclGetVersion(int *version)
{
    *version = mock_nccl.version;
    return 0;
}

int ncclGetUniqueId(ncclUniqueId *id)
{
    *id = the_id;
    return result_of(__func__);
}

int ncclCommInitRank(void **comm, int ranks, ncclUniqueId id, int rank)
{
    EXPECT(ranks == ranks_in(MPI_COMM_WORLD) && rank == rank_in(MPI_COMM_WORLD));
    EXPECT(memcmp(&id, &the_id, sizeof id) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
    *comm = &mock_nccl;
    mock_nccl.made += result_of(__func__) == 0;
    return result_of(__func__);
}

int ncclCommGetAsyncError(void *comm, int *error)
{
    use(comm);
    *error = mock_nccl.async_error;
    return 0;
}

int ncclCommAbort(void *comm)
{
    use(comm);
    mock_nccl.is_cancelled = true;
    while (mock_nccl.has_graph)
        sched_yield();
    mock_nccl.aborted++;
    return 0;
}

int ncclCommDestroy(void *comm)
{
    use(comm);
    mock_nccl.destroyed++;
    return 0;
}

int ncclAllReduce(const void *in, void *out, size_t count, int type, int operation, void *comm,
                  void *stream)
{
    use(comm);
    EXPECT(in == out && stream && (operation == 0 || operation == 2));
    return result_of(__func__) || MPI_Allreduce(MPI_IN_PLACE, out, (int)count, mpi_type(type),
                                                operation ? MPI_MAX : MPI_SUM, MPI_COMM_WORLD);
}

int ncclSend(const void *data, size_t count, int type, int peer, void *comm, void *stream)
{
    EXPECT(stream);
    return result_of(__func__) || MPI_Isend(data, (int)count, mpi_type(type), peer, 0,
                                            MPI_COMM_WORLD, next_in_group(comm));
}

int ncclRecv(void *data, size_t count, int type, int peer, void *comm, void *stream)
{
    EXPECT(stream);
    return MPI_Irecv(data, (int)count, mpi_type(type), peer, 0, MPI_COMM_WORLD,
                     next_in_group(comm));
}

int ncclGroupStart(void)
{
    EXPECT(group_size == -1);
    group_size = 0;
    return 0;
}

int ncclGroupEnd(void)
{
    for (int i = 0; i < group_size; i++)
        MPI_Wait(&group[i], MPI_STATUS_IGNORE);
    group_size = -1;
    return 0;
}
