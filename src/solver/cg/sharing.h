/* Several solves on one set-up, whose iterations run abreast and share the passes over a matrix. */
#pragma once

#include "kernels/sharing/kernels.h"
#include "solver/cg/solve.h"

/* A shared pass costs about as much as this many of a single solve's. */
enum { FEWEST_SHARERS = 3 };

bool sharing_pays(const struct plans *plans);

/* The bytes of room that iterate_abreast needs. */
int64_t room_for_sharing(const struct plans *plans);

/* Takes up to SHARERS open solves through their first restart, for as long as enough go on. */
void iterate_abreast(struct solve *const *solves, int count, void *room);
