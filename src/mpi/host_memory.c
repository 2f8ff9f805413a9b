#include "mpi/host_memory.h"

#include <stdlib.h>

/* MPI 3 counts in int, so anything longer goes in pieces. */
enum { PIECE_BYTES = 1 << 30, PIECE_WORDS = PIECE_BYTES / sizeof(int64_t) };

/* An exchange of no more pieces than this allocates nothing, and so cannot fail on one rank. */
enum { FEW_PIECES = 1024 };

static int piece_of(int64_t left, int most)
{
    return left < most ? (int)left : most;
}

bool mpi_is_running(void)
{
    int begun = 0, ended = 0;
    MPI_Initialized(&begun);
    MPI_Finalized(&ended);
    return begun && !ended;
}

bool reduce_by_mpi(MPI_Comm comm, int64_t *words, int64_t count, int reduction)
{
    const bool sums = reduction == CGSOLVE_SUM; /* unsigned, since only those may wrap round */
    bool ok = mpi_is_running();
    for (int64_t done = 0; ok && done < count; done += PIECE_WORDS)
        ok = MPI_Allreduce(MPI_IN_PLACE, words + done, piece_of(count - done, PIECE_WORDS),
                           sums ? MPI_UINT64_T : MPI_INT64_T, sums ? MPI_SUM : MPI_MAX,
                           comm) == MPI_SUCCESS;
    return ok;
}

/* Starts each piece of the message, and adds it to the requests. */
static bool start(MPI_Comm comm, const cgsolve_message *message, MPI_Request *requests, int *count)
{
    for (int64_t done = 0; done < message->bytes; done += PIECE_BYTES) {
        char *piece = (char *)message->data + done;
        const int bytes = piece_of(message->bytes - done, PIECE_BYTES), rank = message->rank;
        MPI_Request *request = &requests[*count];
        if ((message->incoming
                 ? MPI_Irecv(piece, bytes, MPI_BYTE, rank, DATA_TAG, comm, request)
                 : MPI_Isend(piece, bytes, MPI_BYTE, rank, DATA_TAG, comm, request)) != MPI_SUCCESS)
            return false;
        ++*count;
    }
    return true;
}

bool exchange_by_mpi(MPI_Comm comm, const cgsolve_message *messages, int count)
{
    int64_t pieces = 0;
    for (int i = 0; i < count; i++)
        pieces += (messages[i].bytes + PIECE_BYTES - 1) / PIECE_BYTES;
    MPI_Request few[FEW_PIECES];
    MPI_Request *requests = pieces <= FEW_PIECES ? few : malloc(pieces * sizeof(MPI_Request));

    bool ok = requests && mpi_is_running();
    int started = 0;
    for (int i = 0; ok && i < count; i++)
        ok = start(comm, &messages[i], requests, &started);
    for (int i = 0; i < started; i++)
        ok &= MPI_Wait(&requests[i], MPI_STATUS_IGNORE) == MPI_SUCCESS;

    if (requests != few)
        free(requests);
    return ok;
}
