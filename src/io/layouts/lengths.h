/* Whether the arrays that a layout has opened agree with each other, and with the declared size. */
#ifndef IO_LAYOUTS_LENGTHS_H
#define IO_LAYOUTS_LENGTHS_H

#include "io/hdf5/node.h"

/* Also fills in the sizes that follow from the lengths. */
bool check_lengths(struct task *task, struct node *node);

#endif
