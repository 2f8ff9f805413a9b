/* Vectors in float64, one after another, from any object that holds some. */
#pragma once

#include "cgsolve_io.h"

/* cgsolve_read_vectors, told the path of the matrix if that is in the same file, or else NULL. */
cgsolve_status read_vectors(const char *source, int64_t n, cgsolve_role role,
                            const char *matrix_path, cgsolve_file_vectors **vectors,
                            cgsolve_error *error);
