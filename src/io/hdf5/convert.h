/* HDF5 converts between every width and byte order, so all readers name their numbers by its types.
 */
#pragma once

#include "io/array.h"

hid_t native_type(enum element element);

/* The narrowest that holds every number of that type, or else the nearest. */
enum element element_for(hid_t type);

/* The array's bytes are numbers of that type. Makes them elements, in place. */
bool convert_numbers(struct task *task, struct array *array, hid_t type, enum element element);
