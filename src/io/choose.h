/* Picks the object that the user means, from all that an HDF5 file holds. */
#ifndef IO_CHOOSE_H
#define IO_CHOOSE_H

#include "wish.h"

/* Searches from task->path, and leaves the chosen object's path there. */
bool choose(struct task *task, hid_t file, const struct wish *wish);

#endif
