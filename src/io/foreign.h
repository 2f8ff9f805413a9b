/* Files that users often bring, but that are neither HDF5 nor Matrix Market. */
#ifndef IO_FOREIGN_H
#define IO_FOREIGN_H

#include <stddef.h>

/* What a file that begins with these bytes is, and what to do about it. */
const char *describe_foreign(const char *start, size_t length);

#endif
