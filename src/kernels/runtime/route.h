/* What route.c works out, and move.c follows. */
#pragma once

#include "kernels/runtime/move.h"

/* One message. `place` is in the array that it goes to, and `from` in the one that is held. A
 * message whose elements lie apart is first packed, and `from` is then among the packed ones. */
struct leg {
    int rank;
    bool packed;
    int64_t from, place, count;
};

struct legs {
    struct leg *of;
    int count;
    int64_t elements; /* that travel, which those for the rank itself do not */
};

struct route {
    struct legs outgoing, incoming;
    int64_t packed;
    const int64_t *packing; /* on the device: where each of those is held */
};
