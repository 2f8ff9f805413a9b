/* Moving the elements of an array that is cut among the ranks to wherever they are wanted. */
#pragma once

#include "kernels/runtime/plan.h"

/* Elements of the whole array, and the place of the first in a rank's own. */
struct stretch {
    int64_t first, count, place;
};

/* Rank k holds the elements from cuts[k] on. All ranks make a route together, each with what it
 * wants, in ascending order. A route serves elements of any size. */
const struct route *make_route(struct arena *memory, const int64_t *cuts,
                               const struct stretch *wanted, int64_t count);

/* `held` is the first element that this rank holds. What is in its place already is not copied. */
void add_move(struct plan *plan, const struct route *route, const void *held, void *to,
              size_t size);
void queue_move(struct queue *queue, const struct route *route, const void *held, void *to,
                size_t size);

/* The same where it does no harm if the plan's steps are being skipped, which saves a copy. */
void add_refresh(struct plan *plan, const struct route *route, const void *held, void *to,
                 size_t size);

/* A copy within the device, which can be skipped and be a part of a graph. */
void add_copy(struct plan *plan, void *to, const void *from, size_t bytes);

struct move {
    const struct route *route;
    const char *held;
    char *to;
    int64_t size;
    char *packed, *arrivals, *on_host; /* room, where it is needed */
    cgsolve_message *messages;
};
DECLARE_F64(MOVE, , move, )
int run_move(struct queue *queue, const struct step *step);
