#include "mpi/gpu_memory.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mpi/alarm.h"
#include "mpi/host_memory.h"
#include "mpi/nccl_library.h"

enum { FIRST_VERSION_TO_SHARE_GPUS = 23000 };

struct gpu_links {
    struct nccl_library nccl;
    nccl_comm comm;
    struct alarm alarm;
    bool is_broken, has_aborter;
    pthread_t aborter;
};

static bool on_all_ranks(MPI_Comm comm, bool here)
{
    int all = here;
    return MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, comm) == MPI_SUCCESS && all &&
           here;
}

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static bool may_share_gpus(const struct nccl_library *nccl)
{
    return nccl->version >= FIRST_VERSION_TO_SHARE_GPUS &&
           strcmp(setting("NCCL_MULTI_RANK_GPU_ENABLE"), "1") == 0;
}

/* As NCCL sees it, to which NCCL_HOSTID can make one host look like several. Collective. */
static bool has_gpu_to_itself(MPI_Comm comm, int count, const char *gpu)
{
    typedef char identity[256];
    identity own = "", *all = malloc(count * sizeof *all);
    snprintf(own, sizeof own, "%s on %s", gpu, setting("NCCL_HOSTID"));
    int users = 0;
    if (on_all_ranks(comm, all != NULL) &&
        MPI_Allgather(own, sizeof own, MPI_CHAR, all, sizeof own, MPI_CHAR, comm) == MPI_SUCCESS)
        for (int rank = 0; rank < count; rank++)
            users += strcmp(all[rank], own) == 0;
    free(all);
    return users == 1;
}

/* ncclCommInitRank waits for all ranks, so what can be foreseen is settled before it. */
static bool make_communicator(struct gpu_links *links, MPI_Comm comm, const char *gpu)
{
    struct nccl_library *nccl = &links->nccl;
    int rank = 0, count = 0;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &count);
    struct nccl_id id = {""};
    if (!on_all_ranks(comm, load_nccl(nccl)) ||
        !on_all_ranks(comm, has_gpu_to_itself(comm, count, gpu) || may_share_gpus(nccl)) ||
        !on_all_ranks(comm, rank > 0 || nccl->GetUniqueId(&id) == NCCL_SUCCESS))
        return false;
    MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, comm);

    const bool is_made = nccl->CommInitRank(&links->comm, count, id, rank) == NCCL_SUCCESS;
    if (on_all_ranks(comm, is_made))
        return true;
    if (is_made)
        nccl->CommAbort(links->comm);
    return false;
}

struct gpu_links *link_gpus(MPI_Comm comm, const char *gpu)
{
    struct gpu_links *links = calloc(1, sizeof *links);
    if (!on_all_ranks(comm, gpu && links) || !make_communicator(links, comm, gpu)) {
        free(links);
        return NULL;
    }
    links->alarm.comm = comm;
    return links;
}

static void *abort_communicator(void *context)
{
    const struct gpu_links *links = context;
    links->nccl.CommAbort(links->comm);
    return NULL;
}

void unlink_gpus(struct gpu_links *links)
{
    if (!links)
        return;
    const bool all_is_well = mpi_is_running() && !settle_alarm(&links->alarm);
    if (links->has_aborter)
        pthread_join(links->aborter, NULL);
    else if (all_is_well)
        links->nccl.CommDestroy(links->comm);
    else
        abort_communicator(links);
    free(links);
}

static bool has_failed_meanwhile(const struct gpu_links *links)
{
    int error = NCCL_SUCCESS;
    return links->nccl.CommGetAsyncError(links->comm, &error) != NCCL_SUCCESS ||
           (error != NCCL_SUCCESS && error != NCCL_IN_PROGRESS);
}

bool links_are_broken(struct gpu_links *links, bool raise)
{
    if (!links->is_broken && mpi_is_running()) {
        if (raise || has_failed_meanwhile(links))
            raise_alarm(&links->alarm);
        links->is_broken = alarm_is_heard(&links->alarm);
    }
    /* ncclCommAbort ends the kernels at once, but returns only when every graph that holds one is
     * destroyed. So it needs a thread. */
    if (links->is_broken && !links->has_aborter)
        links->has_aborter = pthread_create(&links->aborter, NULL, abort_communicator, links) == 0;
    return links->is_broken;
}

static bool is_queued(struct gpu_links *links, int result)
{
    if (result != NCCL_SUCCESS)
        links_are_broken(links, true);
    return result == NCCL_SUCCESS;
}

bool reduce_by_nccl(struct gpu_links *links, int64_t *words, int64_t count, int reduction,
                    void *stream)
{
    if (links->is_broken)
        return false;
    const bool sums = reduction == CGSOLVE_SUM;
    return is_queued(links,
                     links->nccl.AllReduce(words, words, count, sums ? NCCL_UINT64 : NCCL_INT64,
                                           sums ? NCCL_SUM : NCCL_MAX, links->comm, stream));
}

static int post(const struct gpu_links *links, const cgsolve_message *message, void *stream)
{
    const struct nccl_library *nccl = &links->nccl;
    const int peer = message->rank;
    return message->incoming
               ? nccl->Recv(message->data, message->bytes, NCCL_UINT8, peer, links->comm, stream)
               : nccl->Send(message->data, message->bytes, NCCL_UINT8, peer, links->comm, stream);
}

bool exchange_by_nccl(struct gpu_links *links, const cgsolve_message *messages, int count,
                      void *stream)
{
    if (links->is_broken || !is_queued(links, links->nccl.GroupStart()))
        return false;
    int posted = NCCL_SUCCESS;
    for (int i = 0; i < count && posted == NCCL_SUCCESS; i++)
        posted = post(links, &messages[i], stream);
    const int ended = links->nccl.GroupEnd();
    return is_queued(links, posted == NCCL_SUCCESS ? ended : posted);
}
