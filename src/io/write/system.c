/* Writes a matrix or a vector as the readers take it. */
#include "common/sized_struct.h"
#include "io/write/writer.h"

static bool is_plain_diagonals(const cgsolve_matrix *matrix)
{
    return matrix->format == CGSOLVE_DIAGONALS && matrix->triangle == CGSOLVE_BOTH &&
           matrix->n > 0 && matrix->diagonals > 0 && matrix->offsets && matrix->values &&
           matrix->width >= 0 &&
           (matrix->stride == 0 || matrix->stride == (matrix->width ? matrix->width : matrix->n));
}

/* Copies the caller's struct to `a`, and checks it. */
static bool read_diagonals(struct task *task, const cgsolve_matrix *callers, cgsolve_matrix *a)
{
    *a = (cgsolve_matrix){0};
    cgsolve_error why;
    if (!READ_SIZED_STRUCT(cgsolve_matrix, superdiagonals, a, callers, &why))
        return FAIL(task, CGSOLVE_INVALID_ARGUMENT, "%s", why.message);
    return is_plain_diagonals(a) ||
           FAIL(task, CGSOLVE_INVALID_ARGUMENT,
                "the matrix must be diagonals of both triangles, with no gaps between them");
}

cgsolve_status cgsolve_write_diagonals(const char *path, const cgsolve_matrix *matrix,
                                       cgsolve_error *error)
{
    struct writer writer;
    begin_writing(&writer, path);
    cgsolve_matrix a;
    if (read_diagonals(&writer.task, matrix, &a)) {
        const int64_t n = a.n, width = a.width ? a.width : n;
        put_dataset(&writer, "A/data",
                    a.value_type == CGSOLVE_SINGLE ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE,
                    (struct shape){2, {a.diagonals, width}}, a.values);
        put_dataset(&writer, "A/offsets", H5T_NATIVE_INT64, (struct shape){1, {a.diagonals}},
                    a.offsets);
        put_attribute(&writer, "A", "shape", H5T_NATIVE_INT64, (struct shape){1, {2}},
                      (int64_t[]){n, n});
    }
    return end_writing(&writer, error);
}

cgsolve_status cgsolve_write_vector(const char *path, const char *name, int64_t n,
                                    const double *values, cgsolve_error *error)
{
    struct writer writer;
    begin_writing(&writer, path);
    if (!name || !*name || n < 1 || !values)
        record_failure(&writer.task, CGSOLVE_INVALID_ARGUMENT,
                       "the vector needs a name and values");
    put_dataset(&writer, name, H5T_NATIVE_DOUBLE, (struct shape){1, {n}}, values);
    return end_writing(&writer, error);
}
