/* cgsolve.h of release 1.0, without its comments. Never edit this copy. */
#ifndef CGSOLVE_H
#define CGSOLVE_H
#include <stddef.h>
#include <stdint.h>
#ifdef __cplusplus
extern "C" {
#endif
#if defined(__GNUC__)
#define CGSOLVE_API __attribute__((visibility("default")))
#else
#define CGSOLVE_API
#endif
#define CGSOLVE_VERSION "1.0.0"
#define CGSOLVE_MAX_ROWS 2000000000
CGSOLVE_API const char *cgsolve_version(void);
typedef enum cgsolve_status {
    CGSOLVE_OK = 0,
    CGSOLVE_INVALID_ARGUMENT = 1,
    CGSOLVE_INVALID_MATRIX = 2,
    CGSOLVE_NOT_SYMMETRIC = 3,
    CGSOLVE_ONE_TRIANGLE = 4,
    CGSOLVE_NOT_DEFINITE = 5,
    CGSOLVE_INVALID_RHS = 6,
    CGSOLVE_INVALID_GUESS = 7,
    CGSOLVE_UNSUITED_PRECONDITIONER = 8,
    CGSOLVE_NO_MEMORY = 9,
    CGSOLVE_NO_MEMORY_FOR_PRECONDITIONER = 10,
    CGSOLVE_NO_DEVICE = 11,
    CGSOLVE_DEVICE_FAILED = 12,
    CGSOLVE_INVALID_FILE = 13,
    CGSOLVE_FOREIGN_FILE = 14,
    CGSOLVE_WRITE_FAILED = 15
} cgsolve_status;
typedef struct cgsolve_error {
    char message[1024];
} cgsolve_error;
typedef struct cgsolve_device cgsolve_device;
typedef struct cgsolve_device_options {
    uint64_t size;
    int64_t threads;
    void *stream;
} cgsolve_device_options;
typedef struct cgsolve_device_info {
    uint64_t size;
    const char *name;
    const char *hardware;
    const char *why;
    void *stream;
    int64_t gpu;
} cgsolve_device_info;
CGSOLVE_API int cgsolve_has_cuda(void);
CGSOLVE_API cgsolve_status cgsolve_device_open(const char *name,
                                               const cgsolve_device_options *options,
                                               cgsolve_device **device, cgsolve_error *error);
CGSOLVE_API void cgsolve_device_close(cgsolve_device *device);
CGSOLVE_API void cgsolve_device_describe(const cgsolve_device *device, cgsolve_device_info *info);
CGSOLVE_API cgsolve_status cgsolve_device_allocate(cgsolve_device *device, size_t bytes,
                                                   void **memory, cgsolve_error *error);
CGSOLVE_API void cgsolve_device_free(cgsolve_device *device, void *memory);
CGSOLVE_API cgsolve_status cgsolve_device_copy(cgsolve_device *device, void *to, const void *from,
                                               size_t bytes, cgsolve_error *error);
typedef enum cgsolve_precision { CGSOLVE_DOUBLE = 0, CGSOLVE_SINGLE = 1 } cgsolve_precision;
typedef enum cgsolve_index_type { CGSOLVE_INT32 = 0, CGSOLVE_INT64 = 1 } cgsolve_index_type;
typedef enum cgsolve_format {
    CGSOLVE_DIAGONALS = 1,
    CGSOLVE_BAND = 2,
    CGSOLVE_CSR = 3,
    CGSOLVE_CSC = 4,
    CGSOLVE_COO = 5
} cgsolve_format;
typedef enum cgsolve_triangle {
    CGSOLVE_BOTH = 0,
    CGSOLVE_UPPER = 1,
    CGSOLVE_LOWER = 2
} cgsolve_triangle;
typedef struct cgsolve_matrix {
    uint64_t size;
    int32_t format;
    int32_t triangle;
    int64_t n;
    const void *values;
    int32_t value_type;
    int32_t index_base;
    int32_t pointer_type;
    int32_t index_type;
    int64_t entries;
    const void *pointers;
    const void *rows;
    const void *columns;
    int64_t diagonals;
    const int64_t *offsets;
    int64_t width;
    int64_t stride;
    int64_t superdiagonals;
} cgsolve_matrix;
typedef struct cgsolve_solver cgsolve_solver;
typedef enum cgsolve_preconditioner {
    CGSOLVE_AUTO = 0,
    CGSOLVE_NONE = 1,
    CGSOLVE_JACOBI = 2,
    CGSOLVE_MULTIGRID = 3,
    CGSOLVE_CHOLESKY = 4
} cgsolve_preconditioner;
typedef enum cgsolve_warning {
    CGSOLVE_ROUGHLY_SYMMETRIC = 1,
    CGSOLVE_SWAMPED_RHS = 2,
    CGSOLVE_GUESS_DROPPED = 4,
    CGSOLVE_FINISHED_IN_DOUBLE = 8,
    CGSOLVE_FINISHED_WITH_JACOBI = 16,
    CGSOLVE_INACCURATE_SOLUTION = 32
} cgsolve_warning;
typedef struct cgsolve_setup_options {
    uint64_t size;
    int32_t preconditioner;
    int32_t precision;
} cgsolve_setup_options;
typedef struct cgsolve_solver_info {
    uint64_t size;
    int64_t n;
    int64_t nonzeros;
    int64_t diagonals;
    int64_t half_bandwidth;
    const char *storage;
    int32_t preconditioner;
    uint32_t warnings;
    const char *preconditioner_detail;
    int64_t device_bytes;
    int64_t iteration_bytes;
    double load_seconds;
    double setup_seconds;
} cgsolve_solver_info;
CGSOLVE_API cgsolve_status cgsolve_solver_create(cgsolve_device *device,
                                                 const cgsolve_matrix *matrix,
                                                 const cgsolve_setup_options *options,
                                                 cgsolve_solver **solver, cgsolve_error *error);
CGSOLVE_API cgsolve_status cgsolve_solver_update(cgsolve_solver *solver,
                                                 const cgsolve_matrix *matrix,
                                                 int keep_preconditioner, cgsolve_error *error);
CGSOLVE_API void cgsolve_solver_destroy(cgsolve_solver *solver);
CGSOLVE_API void cgsolve_solver_describe(const cgsolve_solver *solver, cgsolve_solver_info *info);
typedef enum cgsolve_reason {
    CGSOLVE_CONVERGED = 0,
    CGSOLVE_ITERATION_LIMIT = 1,
    CGSOLVE_STAGNATED = 2,
    CGSOLVE_NOT_POSITIVE_DEFINITE = 3,
    CGSOLVE_OVERFLOW = 4,
    CGSOLVE_INTERRUPTED = 5
} cgsolve_reason;
typedef struct cgsolve_progress {
    uint64_t size;
    int64_t first;
    int64_t count;
    const double *residual_norms;
    double tolerance;
} cgsolve_progress;
typedef int (*cgsolve_monitor)(void *context, const cgsolve_progress *progress);
typedef struct cgsolve_solve_options {
    uint64_t size;
    double rtol;
    double atol;
    int64_t max_iterations;
    int64_t use_guess;
    cgsolve_monitor monitor;
    void *context;
} cgsolve_solve_options;
CGSOLVE_API void cgsolve_solve_options_init(cgsolve_solve_options *options, size_t size);
typedef struct cgsolve_result {
    uint64_t size;
    int32_t reason;
    uint32_t warnings;
    int64_t iterations;
    double residual_norm;
    double relative_residual;
    int32_t preconditioner;
    int32_t precision;
    const char *explanation;
    double solve_seconds;
} cgsolve_result;
CGSOLVE_API cgsolve_status cgsolve_solve(cgsolve_solver *solver, const double *b, double *x,
                                         const cgsolve_solve_options *options,
                                         cgsolve_result *result, cgsolve_error *error);
typedef struct cgsolve_estimates {
    uint64_t size;
    double condition;
    double energy_error;
} cgsolve_estimates;
CGSOLVE_API void cgsolve_solver_estimate(const cgsolve_solver *solver,
                                         cgsolve_estimates *estimates);
CGSOLVE_API const char *cgsolve_reason_name(int reason);
CGSOLVE_API const char *cgsolve_preconditioner_name(int preconditioner);
CGSOLVE_API const char *cgsolve_precision_name(int precision);
CGSOLVE_API const char *cgsolve_warning_text(uint32_t warning);
typedef struct cgsolve_operator cgsolve_operator;
CGSOLVE_API cgsolve_status cgsolve_operator_create(cgsolve_device *device,
                                                   const cgsolve_matrix *matrix,
                                                   cgsolve_precision precision,
                                                   cgsolve_operator **a, cgsolve_error *error);
CGSOLVE_API void cgsolve_operator_destroy(cgsolve_operator *a);
CGSOLVE_API cgsolve_status cgsolve_spmv(const cgsolve_operator *a, const void *x, void *y,
                                        cgsolve_error *error);
CGSOLVE_API cgsolve_status cgsolve_axpy(cgsolve_device *device, cgsolve_precision precision,
                                        int64_t n, double alpha, const void *x, void *y,
                                        cgsolve_error *error);
CGSOLVE_API cgsolve_status cgsolve_dot(cgsolve_device *device, cgsolve_precision precision,
                                       int64_t n, const void *x, const void *y, double *result,
                                       cgsolve_error *error);
CGSOLVE_API cgsolve_status cgsolve_sum(cgsolve_device *device, cgsolve_precision precision,
                                       int64_t n, const void *x, double *result,
                                       cgsolve_error *error);
#ifdef __cplusplus
}
#endif
#endif
