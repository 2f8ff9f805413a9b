/* Files that users often bring, but that are neither HDF5 nor Matrix Market. */
#pragma once

#include <stddef.h>

/* What a file that begins with these bytes is, and what to do about it. */
const char *describe_unsupported(const char *start, size_t length);
