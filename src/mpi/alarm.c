#include "mpi/alarm.h"

#include "mpi/host_memory.h"

void raise_alarm(struct alarm *alarm)
{
    if (alarm->raised_here)
        return;
    alarm->raised_here = true;
    int own = 0, count = 0;
    MPI_Comm_rank(alarm->comm, &own);
    MPI_Comm_size(alarm->comm, &count);
    for (int rank = 0; rank < count; rank++) {
        MPI_Request request;
        if (rank != own &&
            MPI_Isend(NULL, 0, MPI_BYTE, rank, ALARM_TAG, alarm->comm, &request) == MPI_SUCCESS)
            MPI_Request_free(&request);
    }
}

bool alarm_is_heard(const struct alarm *alarm)
{
    int has_come = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, ALARM_TAG, alarm->comm, &has_come, MPI_STATUS_IGNORE);
    return alarm->raised_here || has_come;
}

bool settle_alarm(const struct alarm *alarm)
{
    int raisers = alarm->raised_here;
    MPI_Allreduce(MPI_IN_PLACE, &raisers, 1, MPI_INT, MPI_SUM, alarm->comm);
    for (int left = raisers - alarm->raised_here; left > 0; left--)
        MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, ALARM_TAG, alarm->comm, MPI_STATUS_IGNORE);
    MPI_Barrier(alarm->comm); /* a message may move only while its sender is within MPI */
    return raisers > 0;
}
