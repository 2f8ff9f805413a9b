/* ranks.h for a run of one process. */
#include <string.h>

#include "ranks.h"

void start_ranks(void)
{
}

int own_rank(void)
{
    return 0;
}

int rank_count(void)
{
    return 1;
}

void fetch_from_rank(int rank, const void *there, void *here, size_t bytes)
{
    (void)rank;
    memcpy(here, there, bytes);
}

bool may_open_on_thread(void)
{
    return true;
}

int meet_ranks(bool has_failed)
{
    return has_failed ? 0 : NO_RANK;
}

void broadcast(int root, void *data, size_t bytes)
{
    (void)root, (void)data, (void)bytes;
}

cgsolve_status open_on_ranks(const char *name, const cgsolve_device_options *options,
                             cgsolve_device **device, cgsolve_error *error)
{
    return cgsolve_device_open(name, options, device, error);
}

void end_ranks(void)
{
}
