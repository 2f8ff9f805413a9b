/* cgsolve_io: reads matrices and vectors from users' files, and writes results. It is a library of
 * its own, so that the solver needs no HDF5, libarchive or matio. The rules of cgsolve.h hold here.
 *
 * Sources.  A source is "file", or "file:/path" for one object or for a group to search. An
 *           existing file whose own name holds a colon wins. The content decides how a file is
 *           read, never its name. Every message begins with the file that it is about.
 * Memory.   What is read belongs to the library until you free it. Such structs may grow, so
 *           never make one yourself. A large matrix is mapped from its HDF5 file: do not change or
 *           shorten that file in place while you use the matrix. Replacing or deleting it is safe.
 * Writing.  A file is written under a temporary name, synced and renamed, so it is whole or
 *           absent, and a failure (CGSOLVE_WRITE_FAILED) leaves its folder as it was.
 * Threads.  Call this library, and HDF5 itself, from one thread at a time. HDF5's error stack is
 *           never printed, and your own HDF5 error handler is put back. Reading a MAT-file of
 *           versions 5 to 7 replaces matio's handler, which cannot be put back. */
#ifndef CGSOLVE_IO_H
#define CGSOLVE_IO_H

#include "cgsolve.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A program calls this before any other use of HDF5. It turns off HDF5's clean-up at exit, which
 * crashes after a failed write, so close your own HDF5 files yourself. */
CGSOLVE_API void cgsolve_io_start(void);

/* ---- Reading --------------------------------------------------------------------------------- */

/* A bad file is CGSOLVE_INVALID_FILE, and one whose data would not fit is CGSOLVE_NO_MEMORY. After
 * a failure the outputs are NULL. Indices, symmetry, NaN and Inf are the solver's to check. */

typedef struct cgsolve_file_matrix {
    /* Ready for cgsolve_solver_create. To pick a triangle, set `triangle` in a copy, but only if
     * it is CGSOLVE_BOTH: otherwise the file has declared the one triangle that it stores. */
    const cgsolve_matrix *matrix;
    const char *name;    /* the file and the object, as "matrix.h5:/A" or "matrix.mtx" */
    const char *layout;  /* "diagonals", "CSR", "MATLAB sparse", "Matrix Market", ... */
    const char *warning; /* why the file may not have been read as it was meant, or "" */
    int64_t is_slab;     /* nonzero if it holds only one rank's slab: see below */
} cgsolve_file_matrix;

/* Reads the only matrix in the source or, among several, the one named A. */
CGSOLVE_API cgsolve_status cgsolve_read_matrix(const char *source, cgsolve_file_matrix **matrix,
                                               cgsolve_error *error);

/* Says which name wins when several objects have a size that fits. */
typedef enum cgsolve_role {
    CGSOLVE_RIGHT_HAND_SIDE = 0, /* b */
    CGSOLVE_GUESS = 1,           /* x0, then x */
    CGSOLVE_REFERENCE = 2,       /* x_ref, then x */
    /* coordinates. These are an array of points by 2 or 3, or its transpose, for a matrix of n
     * rows. They come back as one vector for each axis, with the count of points as their n. */
    CGSOLVE_COORDINATES = 3
} cgsolve_role;

typedef struct cgsolve_file_vectors {
    int64_t n;
    int64_t count;        /* at least 1 */
    const double *values; /* vector v starts at values + v * rows, however the file held it */
    const char *name;     /* the file and the object */
    /* How the dataset lay in the file. Where there was no such dataset, (n) or (count, n). */
    const int64_t *shape;
    int32_t rank;        /* the length of `shape` */
    int32_t interleaved; /* 1 if the last axis counted the vectors, as in (n, count) */
    const char *warning; /* as for a matrix */
    int64_t rows;        /* how many values of each vector are here: n, unless it is a slab */
    int64_t is_slab;
} cgsolve_file_vectors;

/* Reads one or more vectors of n values each. */
CGSOLVE_API cgsolve_status cgsolve_read_vectors(const char *source, int64_t n, cgsolve_role role,
                                                cgsolve_file_vectors **vectors,
                                                cgsolve_error *error);

/* Reads a matrix and its right-hand sides, and says so if the two sources look swapped. With a
 * NULL `rhs_source`, the right-hand side is looked for in the matrix's file. */
CGSOLVE_API cgsolve_status cgsolve_read_system(const char *matrix_source, const char *rhs_source,
                                               cgsolve_file_matrix **matrix,
                                               cgsolve_file_vectors **rhs, cgsolve_error *error);

/* For a system on several ranks, as in cgsolve_mpi.h. A rank's slab is the rows from its start up
 * to that of the next rank. The cuts are even, and lie where the solver moves no row. */
CGSOLVE_API int64_t cgsolve_slab_start(int64_t n, int rank, int ranks);

/* These read only that slab of CSR, CSC, diagonals, a band or dense vectors in an HDF5 file, with
 * the values that the calls above would give. A matrix then has `own_rows` set, and coordinates are
 * cut by their count of points. Anything else is read whole by rank 0, to be sent on, and gives the
 * other ranks CGSOLVE_OK and NULL. A system whose matrix is NULL has no right-hand side either.
 * The ranks do not communicate, so a flaw in one slab fails only its own rank. */
CGSOLVE_API cgsolve_status cgsolve_read_matrix_slab(const char *source, int rank, int ranks,
                                                    cgsolve_file_matrix **matrix,
                                                    cgsolve_error *error);
CGSOLVE_API cgsolve_status cgsolve_read_vectors_slab(const char *source, int64_t n,
                                                     cgsolve_role role, int rank, int ranks,
                                                     cgsolve_file_vectors **vectors,
                                                     cgsolve_error *error);
CGSOLVE_API cgsolve_status cgsolve_read_system_slab(const char *matrix_source,
                                                    const char *rhs_source, int rank, int ranks,
                                                    cgsolve_file_matrix **matrix,
                                                    cgsolve_file_vectors **rhs,
                                                    cgsolve_error *error);

/* Both accept NULL. */
CGSOLVE_API void cgsolve_file_matrix_free(cgsolve_file_matrix *matrix);
CGSOLVE_API void cgsolve_file_vectors_free(cgsolve_file_vectors *vectors);

/* ---- Writing --------------------------------------------------------------------------------- */

typedef struct cgsolve_output_rules {
    uint64_t size;
    const char *const *inputs; /* sources never to replace, by any link; the list ends with NULL */
    const char *signature;     /* how cgsolve's own files begin; NULL stands for result files */
    int64_t force; /* nonzero lets the output replace a file that is not cgsolve's own */
} cgsolve_output_rules;

/* Tells, before the work is done, whether `path` may be written. The functions below ask
 * only if a solution has `rules`.
 * CGSOLVE_INVALID_ARGUMENT: it is an input or no regular file, or its folder cannot be written.
 * CGSOLVE_FOREIGN_FILE: only `force` would allow it. `rules` may be NULL. */
CGSOLVE_API cgsolve_status cgsolve_check_output(const char *path, const cgsolve_output_rules *rules,
                                                cgsolve_error *error);

/* The content of a result file. All arrays are in host memory, and NULL text is written as "". */
typedef struct cgsolve_solution {
    uint64_t size;
    int64_t n;
    int64_t count;                    /* of vectors; 0 means 1 */
    const double *x;                  /* one vector after another */
    const cgsolve_file_vectors *like; /* gives /x its shape; NULL means (n), or (count, n) */

    /* `count` of each. For one vector, only each_history is looked at. */
    const double *const *each_history; /* iterations + 1 residual norms */
    const char *const *each_status;
    const int64_t *each_iterations;
    const double *each_relative_residual;

    /* The root attributes of the same names. The first three are the worst over the vectors. */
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
    const double *reference_error; /* NULL leaves it out */
    int64_t project_rhs;           /* nonzero if b's part in the null space was removed */
    double imbalance;              /* the norm of that part; the largest over the vectors */
    const double *each_imbalance;  /* `count` of them; NULL leaves them out */

    /* If not NULL, these are checked just before the file takes its place, so that one which has
     * appeared during the work is spared. */
    const cgsolve_output_rules *rules;

    /* If x is NULL, as when it lies on several ranks, this is asked for a few megabytes at a time:
     * `rows` values of one vector, from row `first` on. Anything but 0 ends the call with
     * CGSOLVE_CALLBACK_FAILED. */
    int (*fetch)(void *context, int64_t vector, int64_t first, int64_t rows, double *values);
    void *context;
} cgsolve_solution;

CGSOLVE_API cgsolve_status cgsolve_write_solution(const char *path,
                                                  const cgsolve_solution *solution,
                                                  cgsolve_error *error);

/* Writes x alone, with all its bits, in the format that the path's ending names: .npy, in the shape
 * of /x; or .mtx, .txt or .csv, with a column for each vector. It needs only n, count and x. */
CGSOLVE_API cgsolve_status cgsolve_export_solution(const char *path,
                                                   const cgsolve_solution *solution,
                                                   cgsolve_error *error);

/* Whether the path has one of those endings, in any case. */
CGSOLVE_API int cgsolve_is_export_name(const char *path);

/* cgsolve_check_output for such a file, whose signature it knows. */
CGSOLVE_API cgsolve_status cgsolve_check_export(const char *path, const cgsolve_output_rules *rules,
                                                cgsolve_error *error);

/* Writes a CGSOLVE_DIAGONALS matrix with both triangles as SciPy's dia_matrix holds it:
 * /A/data, /A/offsets, and the attribute `shape`. */
CGSOLVE_API cgsolve_status cgsolve_write_diagonals(const char *path, const cgsolve_matrix *matrix,
                                                   cgsolve_error *error);

/* Writes n values as the one dataset of a file, under a name such as "b". */
CGSOLVE_API cgsolve_status cgsolve_write_vector(const char *path, const char *name, int64_t n,
                                                const double *values, cgsolve_error *error);

/* Writes any other content, such as a plot. */
CGSOLVE_API cgsolve_status cgsolve_write_bytes(const char *path, const void *bytes, size_t length,
                                               cgsolve_error *error);

#ifdef __cplusplus
}
#endif

#endif
