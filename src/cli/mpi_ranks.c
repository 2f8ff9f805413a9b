/* ranks.h on MPI_COMM_WORLD. If a call of MPI fails, MPI itself ends the job. */
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cgsolve_mpi.h"
#include "ranks.h"

enum tag { REQUEST, ANSWER };
enum { LONGEST_MESSAGE = 1 << 30 }; /* MPI counts in int */

struct request {
    const char *address;
    size_t bytes;
};

static int this_rank, all_ranks;

void start_ranks(void)
{
    int granted;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &granted);
    MPI_Comm_rank(MPI_COMM_WORLD, &this_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &all_ranks);
}

int own_rank(void)
{
    return this_rank;
}

int rank_count(void)
{
    return all_ranks;
}

void fetch_from_rank(int rank, const void *there, void *here, size_t bytes)
{
    if (rank == this_rank) {
        memcpy(here, there, bytes);
        return;
    }
    for (size_t done = 0; done < bytes; done += LONGEST_MESSAGE) {
        const struct request request = {(const char *)there + done,
                                        MIN(bytes - done, LONGEST_MESSAGE)};
        MPI_Sendrecv(&request, sizeof request, MPI_BYTE, rank, REQUEST, (char *)here + done,
                     (int)request.bytes, MPI_BYTE, rank, ANSWER, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

/* False if there is none. */
static bool answer_a_request(void)
{
    int has_come;
    MPI_Status sender;
    MPI_Iprobe(MPI_ANY_SOURCE, REQUEST, MPI_COMM_WORLD, &has_come, &sender);
    if (!has_come)
        return false;
    struct request request;
    MPI_Recv(&request, sizeof request, MPI_BYTE, sender.MPI_SOURCE, REQUEST, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    MPI_Send(request.address, (int)request.bytes, MPI_BYTE, sender.MPI_SOURCE, ANSWER,
             MPI_COMM_WORLD);
    return true;
}

/* The ranks meet while they read, and MPI is called from one thread only. */
bool may_open_on_thread(void)
{
    return false;
}

/* A rank may wait long for rank 0's files, so it sleeps where MPI would spin. */
int meet_ranks(bool has_failed)
{
    enum { NAP_MICROSECONDS = 50 };
    int first = has_failed ? this_rank : all_ranks, all_have_come = false;
    MPI_Request meeting;
    MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &meeting);
    while (!all_have_come) {
        if (!answer_a_request())
            usleep(NAP_MICROSECONDS);
        MPI_Request_get_status(meeting, &all_have_come, MPI_STATUS_IGNORE);
    }
    MPI_Wait(&meeting, MPI_STATUS_IGNORE);
    return first < all_ranks ? first : NO_RANK;
}

void broadcast(int root, void *data, size_t bytes)
{
    MPI_Bcast(data, (int)bytes, MPI_BYTE, root, MPI_COMM_WORLD);
}

cgsolve_status open_on_ranks(const char *name, const cgsolve_device_options *options,
                             cgsolve_device **device, cgsolve_error *error)
{
    return cgsolve_mpi_open(MPI_COMM_WORLD, name, options, device, error);
}

void end_ranks(void)
{
    MPI_Finalize();
}
