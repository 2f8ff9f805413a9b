/* Vectors in float64, one after another, from any object that holds some. */
#ifndef IO_READ_VECTORS_H
#define IO_READ_VECTORS_H

#include "cgsolve_io.h"

/* cgsolve_read_vectors, which prefers the b that is nearest to the path `near`, if not NULL. */
cgsolve_status read_vectors_near(const char *source, int64_t n, cgsolve_role role, const char *near,
                                 cgsolve_file_vectors **vectors, cgsolve_error *error);

#endif
