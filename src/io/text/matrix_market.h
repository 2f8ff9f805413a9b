/* Matrix Market text, plain or gzipped. */
#pragma once

#include "io/object.h"

/* Reads the file and closes its descriptor. Free the object whether or not that works. */
bool read_matrix_market(struct task *task, int descriptor, struct object *object);
