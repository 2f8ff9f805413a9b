/* cgsolve_io.h of release 1.0, without its comments. Never edit this copy. */
#ifndef CGSOLVE_IO_H
#define CGSOLVE_IO_H
#include "cgsolve.h"
#ifdef __cplusplus
extern "C" {
#endif
CGSOLVE_API void cgsolve_io_start(void);
typedef struct cgsolve_file_matrix {
    const cgsolve_matrix *matrix;
    const char *name;
    const char *layout;
} cgsolve_file_matrix;
CGSOLVE_API cgsolve_status cgsolve_read_matrix(const char *source, cgsolve_file_matrix **matrix,
                                               cgsolve_error *error);
typedef enum cgsolve_role {
    CGSOLVE_RIGHT_HAND_SIDE = 0,
    CGSOLVE_GUESS = 1,
    CGSOLVE_REFERENCE = 2
} cgsolve_role;
typedef struct cgsolve_file_vectors {
    int64_t n;
    int64_t count;
    const double *values;
    const char *name;
    const int64_t *shape;
    int32_t rank;
    int32_t interleaved;
} cgsolve_file_vectors;
CGSOLVE_API cgsolve_status cgsolve_read_vectors(const char *source, int64_t n, cgsolve_role role,
                                                cgsolve_file_vectors **vectors,
                                                cgsolve_error *error);
CGSOLVE_API cgsolve_status cgsolve_read_system(const char *matrix_source, const char *rhs_source,
                                               cgsolve_file_matrix **matrix,
                                               cgsolve_file_vectors **rhs, cgsolve_error *error);
CGSOLVE_API void cgsolve_file_matrix_free(cgsolve_file_matrix *matrix);
CGSOLVE_API void cgsolve_file_vectors_free(cgsolve_file_vectors *vectors);
typedef struct cgsolve_output_rules {
    uint64_t size;
    const char *const *inputs;
    const char *signature;
    int64_t force;
} cgsolve_output_rules;
CGSOLVE_API cgsolve_status cgsolve_check_output(const char *path, const cgsolve_output_rules *rules,
                                                cgsolve_error *error);
typedef struct cgsolve_solution {
    uint64_t size;
    int64_t n;
    int64_t count;
    const double *x;
    const cgsolve_file_vectors *like;
    const double *const *each_history;
    const char *const *each_status;
    const int64_t *each_iterations;
    const double *each_relative_residual;
    const char *status;
    int64_t iterations;
    double relative_residual;
    double rtol;
    double atol;
    const char *device;
    const char *precision;
    const char *preconditioner;
    const char *matrix;
    const char *rhs;
    double read_seconds;
    double setup_seconds;
    double solve_seconds;
    double condition_estimate;
    double energy_error_estimate;
    const double *reference_error;
} cgsolve_solution;
CGSOLVE_API cgsolve_status cgsolve_write_solution(const char *path,
                                                  const cgsolve_solution *solution,
                                                  cgsolve_error *error);
CGSOLVE_API cgsolve_status cgsolve_write_diagonals(const char *path, const cgsolve_matrix *matrix,
                                                   cgsolve_error *error);
CGSOLVE_API cgsolve_status cgsolve_write_vector(const char *path, const char *name, int64_t n,
                                                const double *values, cgsolve_error *error);
CGSOLVE_API cgsolve_status cgsolve_write_bytes(const char *path, const void *bytes, size_t length,
                                               cgsolve_error *error);
#ifdef __cplusplus
}
#endif
#endif
