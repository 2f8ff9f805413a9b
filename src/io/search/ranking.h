/* Ranks all the objects of an HDF5 file or an outline against a query, to find the one that the
 * user means. */
#pragma once

#include "io/search/query.h"

/* Searches from task->path, and leaves the chosen object's path there. */
bool find_best_match(struct task *task, hid_t file, const struct query *query);
