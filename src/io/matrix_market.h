/* Matrix Market text, plain or gzipped. */
#ifndef IO_MATRIX_MARKET_H
#define IO_MATRIX_MARKET_H

#include "object.h"

/* Reads the file and closes its descriptor. Free the object whether or not that works. */
bool read_matrix_market(struct task *task, int descriptor, struct object *object);

#endif
