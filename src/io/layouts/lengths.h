/* Whether the arrays that a layout has opened agree with each other, and with the declared size. */
#pragma once

#include "io/hdf5/node.h"

/* Also fills in the sizes that follow from the lengths. */
bool check_lengths(struct task *task, struct node *node);
