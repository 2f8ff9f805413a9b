/* The public calls: they fill in a cgsolve_ranks, and open a device with it. */
#include <stdlib.h>

#include "cgsolve_mpi.h"
#include "common/sized_struct.h"
#include "mpi/cores.h"
#include "mpi/gpu_memory.h"
#include "mpi/host_memory.h"

struct transport {
    MPI_Comm comm;
    struct gpu_links *links; /* NULL unless the GPUs reach each other by NCCL */
};

static int reduce(void *context, int64_t *words, int64_t count, int reduction, void *stream)
{
    const struct transport *transport = context;
    return stream ? !reduce_by_nccl(transport->links, words, count, reduction, stream)
                  : !reduce_by_mpi(transport->comm, words, count, reduction);
}

static int exchange(void *context, const cgsolve_message *messages, int count, void *stream)
{
    const struct transport *transport = context;
    return stream ? !exchange_by_nccl(transport->links, messages, count, stream)
                  : !exchange_by_mpi(transport->comm, messages, count);
}

static int connect_gpus(void *context, const char *gpu)
{
    struct transport *transport = context;
    transport->links = link_gpus(transport->comm, gpu);
    return transport->links != NULL;
}

static int check_alarm(void *context, int raise)
{
    const struct transport *transport = context;
    return transport->links && links_are_broken(transport->links, raise);
}

static void close_transport(void *context)
{
    struct transport *transport = context;
    unlink_gpus(transport->links);
    if (mpi_is_running())
        MPI_Comm_free(&transport->comm);
    free(transport);
}

static cgsolve_status refuse(cgsolve_error *error, cgsolve_status status, const char *message)
{
    if (error)
        snprintf(error->message, sizeof error->message, "%s", message);
    return status;
}

/* Why the ranks cannot even agree to fail, or NULL. */
static const char *why_unusable(MPI_Comm comm)
{
    int ended = 0, is_inter = 0;
    MPI_Finalized(&ended);
    if (!mpi_is_running())
        return ended ? "MPI has been finalised" : "MPI is not initialised: call MPI_Init first";
    if (comm == MPI_COMM_NULL)
        return "comm is MPI_COMM_NULL";
    if (MPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS)
        return "comm is not a communicator";
    return is_inter ? "comm is an intercommunicator: merge it first" : NULL;
}

static cgsolve_status read_options(const cgsolve_device_options *options,
                                   cgsolve_device_options *own, cgsolve_error *why)
{
    if (!READ_SIZED_STRUCT(cgsolve_device_options, stream, own, options, why))
        return CGSOLVE_INVALID_ARGUMENT;
    own->size = sizeof *own;
    return own->ranks ? refuse(why, CGSOLVE_INVALID_ARGUMENT, "ranks must be NULL: comm gives them")
                      : CGSOLVE_OK;
}

/* Gives every rank the status and the message of the first that failed. */
static cgsolve_status agree(MPI_Comm comm, cgsolve_status own, cgsolve_error *why)
{
    int rank = 0, count = 0, status = own;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &count);
    int first = own == CGSOLVE_OK ? count : rank;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm);
    if (first < count) {
        MPI_Bcast(&status, 1, MPI_INT, first, comm);
        MPI_Bcast(why->message, sizeof why->message, MPI_CHAR, first, comm);
    }
    return status;
}

/* Finds this rank's place among all, and among those of its host. Returns its share of the cores.
 */
static int find_place(MPI_Comm comm, cgsolve_ranks *ranks)
{
    MPI_Comm_rank(comm, &ranks->rank);
    MPI_Comm_size(comm, &ranks->count);

    MPI_Comm host = MPI_COMM_NULL;
    if (MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host) != MPI_SUCCESS)
        return 1;
    int rank_on_host = 0;
    MPI_Comm_rank(host, &rank_on_host);
    ranks->rank_on_host = rank_on_host;
    const int cores = share_of_cores(host);
    MPI_Comm_free(&host);
    return cores;
}

cgsolve_status cgsolve_mpi_open(MPI_Comm comm, const char *name,
                                const cgsolve_device_options *options, cgsolve_device **device,
                                cgsolve_error *error)
{
    if (device)
        *device = NULL;
    const char *unusable = why_unusable(comm);
    if (unusable)
        return refuse(error, CGSOLVE_INVALID_ARGUMENT, unusable);
    MPI_Comm copy = MPI_COMM_NULL;
    if (MPI_Comm_dup(comm, &copy) != MPI_SUCCESS)
        return refuse(error, CGSOLVE_DEVICE_FAILED, "MPI could not duplicate comm");

    struct transport *transport = calloc(1, sizeof *transport);
    cgsolve_device_options own = {0};
    cgsolve_error why = {""};
    cgsolve_status status = !device      ? refuse(&why, CGSOLVE_INVALID_ARGUMENT, "device is NULL")
                            : !transport ? refuse(&why, CGSOLVE_NO_MEMORY, "out of host memory")
                                         : read_options(options, &own, &why);
    status = agree(copy, status, &why);
    if (!transport || status != CGSOLVE_OK) {
        free(transport);
        MPI_Comm_free(&copy);
        return refuse(error, status, why.message);
    }

    transport->comm = copy;
    cgsolve_ranks ranks = {.size = sizeof ranks,
                           .context = transport,
                           .reduce = reduce,
                           .exchange = exchange,
                           .connect = connect_gpus,
                           .alarm = check_alarm,
                           .close = close_transport};
    const int cores = find_place(copy, &ranks);
    own.threads = own.threads == 0 ? cores : own.threads;
    own.ranks = &ranks;
    return cgsolve_device_open(name, &own, device, error);
}

cgsolve_status cgsolve_mpi_open_handle(MPI_Fint comm, const char *name,
                                       const cgsolve_device_options *options,
                                       cgsolve_device **device, cgsolve_error *error)
{
    return cgsolve_mpi_open(mpi_is_running() ? MPI_Comm_f2c(comm) : MPI_COMM_NULL, name, options,
                            device, error);
}
