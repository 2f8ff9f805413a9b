#include "mpi/nccl_library.h"

#include <dlfcn.h>

enum { FIRST_VERSION_WITH_GRAPHS = 20900 };

#define FIND(name) (*(void **)&nccl->name = dlsym(library, "nccl" #name))

bool load_nccl(struct nccl_library *nccl)
{
    /* It stays loaded, since some of its threads outlive a communicator. */
    void *library = dlopen("libnccl.so.2", RTLD_NOW | RTLD_LOCAL);
    return library && FIND(GetVersion) && FIND(GetUniqueId) && FIND(CommInitRank) &&
           FIND(CommGetAsyncError) && FIND(CommAbort) && FIND(CommDestroy) && FIND(AllReduce) &&
           FIND(Send) && FIND(Recv) && FIND(GroupStart) && FIND(GroupEnd) &&
           nccl->GetVersion(&nccl->version) == NCCL_SUCCESS &&
           nccl->version >= FIRST_VERSION_WITH_GRAPHS;
}
