/* cgsolve: conjugate gradients for sparse symmetric systems, on a GPU or the CPU.
 *
 * Open a device, describe the matrix, create a solver once, and solve as often as you like.
 * The same numbers and options give the same bits on any device, with any threads or ranks.
 *
 * Errors.   A call that can fail returns a status and, if `error` is not NULL, explains a failure
 *           there. The library never prints or exits, and has no global state.
 * Structs.  A struct that starts with `size` may grow in later releases. Set `size` to its sizeof.
 *           Unless it has an init function, zero is the default of every other member.
 * Arrays.   On a CUDA device, arrays may be in host memory or in that GPU's; the library tells
 *           which. It keeps no pointer to them after a call returns. Rows count from 0 in messages.
 * Threads.  Use a solver from one thread at a time. Separate solvers may run in separate threads,
 *           on one device handle or several. No call changes the current CUDA device. Neither CUDA
 *           nor OpenMP's threads survive a fork, so fork before opening a device. */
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

/* The most rows that one process holds of a matrix or a vector. There may be any number of values.
 */
#define CGSOLVE_MAX_ROWS 2000000000

/* The version of the library that is running, which may be later than CGSOLVE_VERSION. */
CGSOLVE_API const char *cgsolve_version(void);

/* ---- Errors ---------------------------------------------------------------------------------- */

/* Whether a call worked. Why an iteration ended is a cgsolve_reason. */
typedef enum cgsolve_status {
    CGSOLVE_OK = 0,
    CGSOLVE_INVALID_ARGUMENT = 1,
    CGSOLVE_INVALID_MATRIX = 2, /* a bad size, index or pointer array, or a NaN or Inf */
    CGSOLVE_NOT_SYMMETRIC = 3,
    CGSOLVE_ONE_TRIANGLE = 4, /* only one triangle is stored, and `triangle` does not say so */
    CGSOLVE_NOT_DEFINITE = 5, /* the diagonal alone proves that CG cannot solve the system */
    CGSOLVE_INVALID_RHS = 6,
    CGSOLVE_INVALID_GUESS = 7,
    CGSOLVE_UNSUITED_PRECONDITIONER = 8,
    CGSOLVE_NO_MEMORY = 9,
    CGSOLVE_NO_MEMORY_FOR_PRECONDITIONER = 10, /* CGSOLVE_JACOBI would fit */
    CGSOLVE_NO_DEVICE = 11,
    CGSOLVE_DEVICE_FAILED = 12,
    CGSOLVE_INVALID_FILE = 13, /* this and the next two come from cgsolve_io.h */
    CGSOLVE_FOREIGN_FILE = 14, /* the output would replace a file that cgsolve did not write */
    CGSOLVE_WRITE_FAILED = 15,
    CGSOLVE_INVALID_COORDINATES = 16,
    CGSOLVE_CALLBACK_FAILED = 17 /* a cgsolve_callback did not return 0 */
} cgsolve_status;

typedef struct cgsolve_error {
    char message[1024]; /* names the offending value; no final full stop or newline */
} cgsolve_error;

/* ---- Devices --------------------------------------------------------------------------------- */

/* The CPU or one GPU, with a stream and a memory pool. */
typedef struct cgsolve_device cgsolve_device;

/* Bytes that go to another rank, or come from it. Those between two ranks keep their order. */
typedef struct cgsolve_message {
    int32_t rank;
    int32_t incoming;
    void *data;
    int64_t bytes; /* at least 1 */
} cgsolve_message;

typedef enum cgsolve_reduction { CGSOLVE_SUM = 0, CGSOLVE_MAXIMUM = 1 } cgsolve_reduction;

/* How the processes that share one system reach each other. cgsolve_mpi.h fills this in, and says
 * what changes on such a device. Only another transport than MPI needs it. */
typedef struct cgsolve_ranks {
    uint64_t size;
    int32_t rank, count;
    int64_t rank_on_host; /* by which "cuda" and "auto" share out a host's GPUs */
    void *context;

    /* Both return 0 if they worked. With no `stream` they take host memory, and have finished when
     * they return. With one they take device memory, and queue their work there, where it may be
     * captured in a graph. All ranks reduce together, in place; a sum wraps round. An exchange
     * involves only the ranks that it names. */
    int (*reduce)(void *context, int64_t *words, int64_t count, int reduction, void *stream);
    int (*exchange)(void *context, const cgsolve_message *messages, int count, void *stream);

    /* Optional. All ranks call this as the device opens, each with its GPU current. `gpu` is that
     * GPU's UUID, or NULL on the CPU. It returns nonzero, on all or none, to be given streams. */
    int (*connect)(void *context, const char *gpu);
    /* Needed if it does. With `raise`, tells the others that this rank will not do its part of what
     * they have queued. Returns nonzero once any rank has said so, having cancelled its own. */
    int (*alarm)(void *context, int raise);
    /* Optional. The last call, when the device closes or fails to open. */
    void (*close)(void *context);
} cgsolve_ranks;

typedef struct cgsolve_device_options {
    uint64_t size;
    /* CPU threads, at most 4096; 0 takes all usable cores. Fewer are used if no more can start. */
    int64_t threads;
    /* The cudaStream_t that all work is queued on, which must outlive the device. NULL makes a
     * stream that is ordered with CUDA's default one, be that the legacy or the per-thread one. */
    void *stream;
    const cgsolve_ranks *ranks; /* is copied; NULL for one process */
} cgsolve_device_options;

typedef struct cgsolve_device_info {
    uint64_t size;
    const char *name;     /* "cpu" or "cuda:N" */
    const char *hardware; /* "NVIDIA H100 80GB HBM3", or "8 threads" */
    const char *why;      /* why "auto" took the CPU; otherwise "" */
    void *stream;         /* the cudaStream_t, or NULL on the CPU */
    int64_t gpu;          /* the N of "cuda:N", or -1 on the CPU */
    int64_t rank, ranks;  /* 0 and 1 in one process */
    int64_t gpu_to_gpu;   /* nonzero if the ranks' vectors travel without passing through a host */
} cgsolve_device_info;

/* 1 if this build has the CUDA back end, whether or not the machine has a GPU; otherwise 0. */
CGSOLVE_API int cgsolve_has_cuda(void);

/* `name` is "cpu", "cuda:N", "cuda" for the thread's current GPU, or "auto" (also NULL) for that
 * GPU if it is usable and the CPU otherwise. Any other name is CGSOLVE_INVALID_ARGUMENT, and a
 * GPU that is absent or unusable is CGSOLVE_NO_DEVICE. `options` may be NULL. */
CGSOLVE_API cgsolve_status cgsolve_device_open(const char *name,
                                               const cgsolve_device_options *options,
                                               cgsolve_device **device, cgsolve_error *error);

/* Destroy the device's solvers and operators, and free its memory, first. Accepts NULL. */
CGSOLVE_API void cgsolve_device_close(cgsolve_device *device);

/* The strings last as long as the device. */
CGSOLVE_API void cgsolve_device_describe(const cgsolve_device *device, cgsolve_device_info *info);

/* Device memory from the pool, for callers who have no CUDA code of their own. Free accepts NULL.
 * A copy goes in any direction, and has finished when it returns. */
CGSOLVE_API cgsolve_status cgsolve_device_allocate(cgsolve_device *device, size_t bytes,
                                                   void **memory, cgsolve_error *error);
CGSOLVE_API void cgsolve_device_free(cgsolve_device *device, void *memory);
CGSOLVE_API cgsolve_status cgsolve_device_copy(cgsolve_device *device, void *to, const void *from,
                                               size_t bytes, cgsolve_error *error);

/* ---- The caller's own operators -------------------------------------------------------------- */

/* Where the vectors lie that the caller's code is handed. On the CPU the two are the same. */
typedef enum cgsolve_memory { CGSOLVE_HOST_MEMORY = 0, CGSOLVE_DEVICE_MEMORY = 1 } cgsolve_memory;

/* A linear map that the caller applies: the matrix A, or a preconditioner's rough inverse of it.
 * The library copies this struct, and calls `apply` only within a solve, on the solving thread,
 * with the current CUDA device and the rounding mode as the caller had them. */
typedef struct cgsolve_callback {
    uint64_t size;
    /* Writes all n values of `out`, in the caller's own units, and leaves `in` as it is. In device
     * memory it queues that work on `stream`, and need not wait for it. Anything but 0 ends the
     * call with CGSOLVE_CALLBACK_FAILED. It may use the library, but not the solver that calls it.
     */
    int (*apply)(void *context, const double *in, double *out, void *stream);
    void *context;
    int64_t memory; /* a cgsolve_memory */
} cgsolve_callback;

/* ---- Matrices -------------------------------------------------------------------------------- */

typedef enum cgsolve_precision { CGSOLVE_DOUBLE = 0, CGSOLVE_SINGLE = 1 } cgsolve_precision;
typedef enum cgsolve_index_type { CGSOLVE_INT32 = 0, CGSOLVE_INT64 = 1 } cgsolve_index_type;

typedef enum cgsolve_format {
    /* As SciPy's dia_matrix: A(j - offsets[k], j) is values[k * stride + j], for j < width.
     * Offsets come in any order, and may not repeat. */
    CGSOLVE_DIAGONALS = 1,
    /* As LAPACK's band storage: A(i, j) is values[(superdiagonals + i - j) + j * stride]. For
     * uplo = 'U' set superdiagonals = kd and triangle = CGSOLVE_UPPER; for 'L', superdiagonals = 0
     * and CGSOLVE_LOWER. `diagonals` is then kd + 1, and `stride` is ldab. */
    CGSOLVE_BAND = 2,
    /* In these three, entries come in any order, and repeated ones are summed. */
    CGSOLVE_CSR = 3, /* pointers, columns, values */
    CGSOLVE_CSC = 4, /* pointers, rows, values */
    CGSOLVE_COO = 5, /* rows, columns, values */
    /* No entries, but n and `product`. Nothing then checks that A is symmetric, and the only
     * preconditioners are none, which CGSOLVE_AUTO takes, and a callback. */
    CGSOLVE_MATRIX_FREE = 6
} cgsolve_format;

typedef enum cgsolve_triangle {
    /* A must be symmetric to rounding: |aij - aji| <= t max(|aij|, |aji|, min(|aii|, |ajj|)), with
     * t = 1e-12, or 1e-6 for float values. The mean of each pair is used. A row that holds only its
     * diagonal entry gives its unknown outright, and may keep its column. */
    CGSOLVE_BOTH = 0,
    CGSOLVE_UPPER = 1, /* mirror this triangle, and ignore the other */
    CGSOLVE_LOWER = 2
} cgsolve_triangle;

/* Points at the caller's arrays. Cells of a diagonal that lie outside the matrix are ignored. */
typedef struct cgsolve_matrix {
    uint64_t size;
    int32_t format;   /* a cgsolve_format */
    int32_t triangle; /* a cgsolve_triangle */
    int64_t n;
    const void *values;
    int32_t value_type; /* a cgsolve_precision: double or float */

    /* CSR, CSC and COO */
    int32_t index_base;   /* 0 or 1 */
    int32_t pointer_type; /* a cgsolve_index_type */
    int32_t index_type;   /* a cgsolve_index_type, for rows and columns */
    int64_t entries;      /* the length of values; 0 in CSR and CSC takes it from the pointers */
    const void *pointers; /* n + 1 of them */
    const void *rows;
    const void *columns;

    /* Diagonals and band */
    int64_t diagonals;
    const int64_t *offsets;
    int64_t width;  /* 0 means n; columns past it are zero */
    int64_t stride; /* 0 means width for diagonals, and `diagonals` for a band */
    int64_t superdiagonals;

    const cgsolve_callback *product; /* matrix-free: out = A in */

    /* On several ranks, how many of the n rows this one brings: see cgsolve_mpi.h. In one process
     * it is 0 or n. */
    int64_t own_rows;
} cgsolve_matrix;

/* ---- Setting up ------------------------------------------------------------------------------ */

/* A matrix on a device, with its preconditioner and all the memory that solving needs. */
typedef struct cgsolve_solver cgsolve_solver;

typedef enum cgsolve_preconditioner {
    CGSOLVE_AUTO = 0, /* chosen from the matrix alone; goes on with others if its choice fails */
    CGSOLVE_NONE = 1,
    CGSOLVE_JACOBI = 2,
    CGSOLVE_MULTIGRID = 3, /* for 2-D and 3-D grids */
    CGSOLVE_CHOLESKY = 4,  /* for narrow bands, also periodic or renumbered ones */
    CGSOLVE_AMG = 5,       /* algebraic multigrid, for any matrix */
    CGSOLVE_CALLBACK = 100 /* the caller's, which `inverse` selects */
} cgsolve_preconditioner;

/* Bits of `warnings` in cgsolve_solver_info and cgsolve_result. */
typedef enum cgsolve_warning {
    CGSOLVE_ROUGHLY_SYMMETRIC = 1, /* float values, symmetric to 1e-6 but not to 1e-12 */
    CGSOLVE_SWAMPED_RHS = 2,       /* known or stiff rows swell |b|; the rest miss rtol */
    CGSOLVE_GUESS_DROPPED = 4,     /* the guess is so large that b is lost, so zero was used */
    CGSOLVE_FINISHED_IN_DOUBLE = 8,
    CGSOLVE_FINISHED_WITH_JACOBI = 16,
    CGSOLVE_INACCURATE_SOLUTION = 32, /* the residual is small, but x is probably far off */
    CGSOLVE_COORDINATES_UNUSED = 64,  /* their count is not that of the nodes found in the matrix */
    CGSOLVE_SETTLED_FOR_JACOBI = 128, /* what CGSOLVE_AUTO chose did not fit in memory */
    CGSOLVE_PRECONDITIONER_REBUILT = 256, /* the kept one had gone stale */
    CGSOLVE_PRECONDITIONER_CHANGED = 512  /* CGSOLVE_AUTO went on to its next choice */
} cgsolve_warning;

typedef struct cgsolve_setup_options {
    uint64_t size;
    int32_t preconditioner; /* a cgsolve_preconditioner */
    /* A cgsolve_precision. CGSOLVE_SINGLE iterates in float, and checks and corrects in double:
     * b and x are double, and the tolerance means the same, in both. Multigrid and Cholesky are
     * faster without, and ignore it. */
    int32_t precision;
    /* A hint, from which CGSOLVE_AMG gives elasticity its rotations. There is a point for each node
     * that has unknowns, or else for each row, in the order of the rows. Point k starts at
     * coordinates[k * dimensions], and dimensions is 2 or 3. */
    const double *coordinates;
    int64_t points, dimensions;
    /* The caller's preconditioner, out = M^-1 in, with `preconditioner` left at CGSOLVE_AUTO. It
     * must be positive definite, or have the sign of A. It may vary from one call to the next.
     * With this or a matrix-free A, the iteration is in double. */
    const cgsolve_callback *inverse;
} cgsolve_setup_options;

typedef struct cgsolve_solver_info {
    uint64_t size;
    int64_t n;
    int64_t nonzeros; /* this and the next two count nonzero values, in both triangles */
    int64_t diagonals;
    int64_t half_bandwidth;
    const char *storage;    /* "diagonals", "row table", "sliced rows" or "matrix-free" */
    int32_t preconditioner; /* a cgsolve_preconditioner; never CGSOLVE_AUTO */
    uint32_t warnings;
    /* For a report: "64 x 64 x 32 grid, 7 levels", or "no grid found", or "". */
    const char *preconditioner_detail;
    int64_t device_bytes;    /* all the device memory that the solver holds */
    int64_t iteration_bytes; /* what one iteration moves, apart from its preconditioner's cycle or
                                solves */
    double load_seconds;     /* checking the matrix and storing it on the device */
    double setup_seconds;    /* the rest of cgsolve_solver_create */
} cgsolve_solver_info;

/* Checks and copies the matrix, and sets the preconditioner up. `options` may be NULL.
 * On failure *solver is NULL; for lack of memory the message says how many bytes are needed. */
CGSOLVE_API cgsolve_status cgsolve_solver_create(cgsolve_device *device,
                                                 const cgsolve_matrix *matrix,
                                                 const cgsolve_setup_options *options,
                                                 cgsolve_solver **solver, cgsolve_error *error);

/* Replaces the matrix by one of the same size. `keep_preconditioner` is cheaper while the values
 * change slowly: structured multigrid's levels or the Cholesky factors of the old matrix go on
 * serving, and algebraic multigrid keeps its aggregates and redoes only the arithmetic. A solve
 * sets it up afresh if it has gone stale. The answer is checked against the new matrix either way.
 * On failure the solver keeps the old matrix. */
CGSOLVE_API cgsolve_status cgsolve_solver_update(cgsolve_solver *solver,
                                                 const cgsolve_matrix *matrix,
                                                 int keep_preconditioner, cgsolve_error *error);

/* Accepts NULL. */
CGSOLVE_API void cgsolve_solver_destroy(cgsolve_solver *solver);

/* The strings last until the solver is updated or destroyed. A solve that replaces the
 * preconditioner rewrites them. */
CGSOLVE_API void cgsolve_solver_describe(const cgsolve_solver *solver, cgsolve_solver_info *info);

/* ---- Solving --------------------------------------------------------------------------------- */

/* Why the iteration ended, from best to worst. After each, x is finite. */
typedef enum cgsolve_reason {
    CGSOLVE_CONVERGED = 0,       /* b - Ax, recomputed for this very x, meets the tolerance */
    CGSOLVE_ITERATION_LIMIT = 1, /* x is the last iterate */
    CGSOLVE_STAGNATED = 2,       /* rounding keeps the tolerance out of reach; x is the best */
    CGSOLVE_NOT_POSITIVE_DEFINITE = 3, /* A is indefinite, or singular with no solution for b */
    CGSOLVE_OVERFLOW = 4,              /* the solution does not fit in a double */
    CGSOLVE_INTERRUPTED = 5,           /* the caller asked to stop; x is the last iterate */
    CGSOLVE_PRECONDITIONER_FAILED = 6  /* it proved not to be positive; A is not blamed */
} cgsolve_reason;

/* The next part of the convergence history. The device reports in batches of iterations, which on
 * a GPU aim to last no more than about 40 ms. A part may begin by repeating the last iteration of
 * the part before it, when the true residual has replaced the updated one. The last value of the
 * last part is the true one. */
typedef struct cgsolve_progress {
    uint64_t size;
    int64_t first; /* residual_norms[k] is |r| after iteration first + k; 0 is the start */
    int64_t count; /* at least 1 */
    const double *residual_norms;
    double tolerance; /* max(rtol |b|, atol); the solve may aim lower */
    int64_t vector;   /* which of those of cgsolve_solve_many this is, from 0 */
} cgsolve_progress;

/* Called on the solving thread. Return 0 to go on, and anything else to stop. */
typedef int (*cgsolve_monitor)(void *context, const cgsolve_progress *progress);

/* The same, but once for each iteration, from 1 on, with its x. That is ready when the call begins,
 * and lasts until it returns. Observing slows a solve, and changes no bit of it. */
typedef int (*cgsolve_observer)(void *context, int64_t vector, int64_t iteration, const double *x);

typedef struct cgsolve_solve_options {
    uint64_t size;
    double rtol; /* converged means |b - Ax| <= max(rtol |b|, atol), in the 2-norm; default 1e-8 */
    double atol; /* default 0; both may be 0 */
    int64_t max_iterations; /* the default, -1, means max(10000, 100 n) */
    int64_t use_guess;      /* nonzero starts from what x holds; the default starts from zero */
    cgsolve_monitor monitor;
    void *context; /* handed to the monitor and the observer */
    /* Nonzero first removes from b its mean on each connected part of A whose rows sum to zero.
     * What is left counts as b in the tolerance and in the result. The caller's b is unchanged. */
    int64_t project_rhs;
    cgsolve_observer observer;
    int64_t observer_memory; /* a cgsolve_memory */
} cgsolve_solve_options;

/* Fills in the defaults. Call as cgsolve_solve_options_init(&options, sizeof options). */
CGSOLVE_API void cgsolve_solve_options_init(cgsolve_solve_options *options, size_t size);

typedef struct cgsolve_result {
    uint64_t size;
    int32_t reason;    /* a cgsolve_reason */
    uint32_t warnings; /* cgsolve_warning bits */
    int64_t iterations;
    double residual_norm;     /* the true |b - Ax| */
    double relative_residual; /* the same over |b|, or 0 if b = 0 */
    int32_t preconditioner;   /* the one in use at the end */
    int32_t precision;        /* likewise */
    const char *explanation;  /* static text: the likely cause, or "" if converged */
    double solve_seconds;
    /* The norm of b's part in the null space, if project_rhs removed it, or if it is the cause of
     * CGSOLVE_NOT_POSITIVE_DEFINITE, when x is the least-squares solution. Otherwise 0. */
    double imbalance;
    /* From cgsolve_solve_many, as in cgsolve_estimates. cgsolve_solve spares the time, and gives
     * NaN. */
    double condition_estimate, energy_error_estimate;
} cgsolve_result;

/* Solves Ax = b, and returns when x is ready. It allocates only to replace a preconditioner, to
 * project b, to centre x along a null vector, to look into weak couplings, or for an observer. b
 * and x hold n values, and may be the same array. CGSOLVE_OK means that x and *result are written,
 * not that x converged: look at result->reason. A refusal leaves x as it was. `options` and
 * `result` may be NULL. */
CGSOLVE_API cgsolve_status cgsolve_solve(cgsolve_solver *solver, const double *b, double *x,
                                         const cgsolve_solve_options *options,
                                         cgsolve_result *result, cgsolve_error *error);

/* Solves for `count` vectors, which lie one after another in b and in x. Each gets the bits that
 * cgsolve_solve would give it in its turn. Where it pays and there is room, several share each pass
 * over the matrix, and their reports to the monitor alternate. A history starts again from 0 if an
 * earlier vector has replaced the preconditioner. A request to stop ends them all as
 * CGSOLVE_INTERRUPTED, unless they have ended. A failure's message names the vector, and those
 * before it are solved. `results` is NULL, or an array whose first member has its `size` set. */
CGSOLVE_API cgsolve_status cgsolve_solve_many(cgsolve_solver *solver, int64_t count,
                                              const double *b, double *x,
                                              const cgsolve_solve_options *options,
                                              cgsolve_result *results, cgsolve_error *error);

/* z = M^-1 r by the solver's preconditioner alone, for another method or another solver. It is
 * symmetric, has the sign of A, and is near its inverse. Multigrid works in float, and is linear to
 * that precision. r and z hold n values, and may be the same array. Returns when z is ready. */
CGSOLVE_API cgsolve_status cgsolve_precondition(cgsolve_solver *solver, const double *r, double *z,
                                                cgsolve_error *error);

/* What CG's own coefficients tell of the last solve. NaN where it took no step. */
typedef struct cgsolve_estimates {
    uint64_t size;
    double condition;    /* of the preconditioned matrix, by Lanczos; approached from below */
    double energy_error; /* |x - exact| / |x| in the energy norm, |v|^2 = v'Av */
} cgsolve_estimates;

CGSOLVE_API void cgsolve_solver_estimate(const cgsolve_solver *solver,
                                         cgsolve_estimates *estimates);

/* The words of the command line and the result file, such as "iteration-limit", "jacobi" and
 * "single", and a sentence for one warning bit. Static text, or NULL for an unknown value. */
CGSOLVE_API const char *cgsolve_reason_name(int reason);
CGSOLVE_API const char *cgsolve_preconditioner_name(int preconditioner);
CGSOLVE_API const char *cgsolve_precision_name(int precision);
CGSOLVE_API const char *cgsolve_warning_text(uint32_t warning);

/* ---- Building blocks ------------------------------------------------------------------------- */

/* Vectors here are float or double as `precision` says, and must be in the device's memory. The
 * work is queued on the device's stream, among the caller's own, and the call does not wait for
 * it. Make these calls from one thread at a time for each device. */

/* A symmetric matrix, stored for multiplying. It need not be definite. */
typedef struct cgsolve_operator cgsolve_operator;

CGSOLVE_API cgsolve_status cgsolve_operator_create(cgsolve_device *device,
                                                   const cgsolve_matrix *matrix,
                                                   cgsolve_precision precision,
                                                   cgsolve_operator **a, cgsolve_error *error);
CGSOLVE_API void cgsolve_operator_destroy(cgsolve_operator *a);

/* y = Ax, each row one chain of fma in ascending column order. x and y may not overlap. */
CGSOLVE_API cgsolve_status cgsolve_spmv(const cgsolve_operator *a, const void *x, void *y,
                                        cgsolve_error *error);

/* y = fma(alpha, x, y), with alpha rounded to `precision`. */
CGSOLVE_API cgsolve_status cgsolve_axpy(cgsolve_device *device, cgsolve_precision precision,
                                        int64_t n, double alpha, const void *x, void *y,
                                        cgsolve_error *error);

/* The sum of x[i] y[i], and of x[i], in double and in a fixed order: tiles of 1024 terms are
 * folded by halves, then their sums likewise. If `result` is in host memory, the call waits. */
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
