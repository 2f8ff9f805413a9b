/* The public calls that read, on a file that may be open already and stays so. */
#pragma once

#include "io/search/source.h"

cgsolve_status read_matrix(const char *source, struct open_file *file, struct share share,
                           cgsolve_file_matrix **matrix, cgsolve_error *error);

/* In its file. */
bool was_dense(const cgsolve_file_matrix *matrix);

/* `matrix_path` is that of the matrix if it is in the same file, or else NULL. */
cgsolve_status read_vectors(const char *source, struct open_file *file, struct share share,
                            int64_t n, cgsolve_role role, const char *matrix_path,
                            cgsolve_file_vectors **vectors, cgsolve_error *error);
