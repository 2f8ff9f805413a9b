/* A matrix and its right-hand sides together, and the mistakes that only show in the pair. */
#include <string.h>
#include <sys/stat.h>

#include "io/read/read.h"

static cgsolve_status refuse_source(const char *source, const char *cause, cgsolve_error *error)
{
    struct task task;
    begin_task(&task, source);
    record_failure(&task, CGSOLVE_INVALID_FILE, "%s", cause);
    return end_task(&task, error);
}

static cgsolve_status read_rhs(const cgsolve_file_matrix *matrix, struct open_file *file,
                               struct share share, const char *matrix_source,
                               const char *rhs_source, cgsolve_file_vectors **rhs,
                               cgsolve_error *error)
{
    const struct file_name own = file_of(matrix_source);
    const char *source = rhs_source ? rhs_source : own.text;
    const char *path = strchr(matrix->name + strlen(own.text), '/');
    const bool same_file = !rhs_source || in_same_file(rhs_source, matrix_source);
    if (same_file && !path)
        return refuse_source(source, "there is a matrix, but no right-hand side", error);
    if (!same_file)
        close_file(file);
    return read_vectors(source, file, share, matrix->matrix->n, CGSOLVE_RIGHT_HAND_SIDE,
                        same_file ? path : NULL, rhs, error);
}

/* The matrix is to be freed even if the right-hand side is refused. */
static cgsolve_status read_pair(const char *matrix_source, const char *rhs_source,
                                struct share share, cgsolve_file_matrix **matrix,
                                cgsolve_file_vectors **rhs, cgsolve_error *error)
{
    *rhs = NULL;
    struct open_file file = {0};
    cgsolve_status status = read_matrix(matrix_source, &file, share, matrix, error);
    if (*matrix)
        status = read_rhs(*matrix, &file, share, matrix_source, rhs_source, rhs, error);
    close_file(&file);
    return status;
}

/* A pipe would wait for ever for a second writer. */
static bool can_be_read_again(const char *source)
{
    struct stat status;
    return source && stat(file_of(source).text, &status) == 0 && S_ISREG(status.st_mode);
}

static bool look_swapped(const char *first, const char *second, struct share share)
{
    cgsolve_file_matrix *matrix;
    cgsolve_file_vectors *rhs;
    if (!can_be_read_again(first) || !can_be_read_again(second))
        return false;
    const bool is_pair = read_pair(second, first, share, &matrix, &rhs, NULL) == CGSOLVE_OK && rhs;
    cgsolve_file_matrix_free(matrix);
    cgsolve_file_vectors_free(rhs);
    return is_pair;
}

cgsolve_status cgsolve_read_system_slab(const char *matrix_source, const char *rhs_source, int rank,
                                        int ranks, cgsolve_file_matrix **matrix,
                                        cgsolve_file_vectors **rhs, cgsolve_error *error)
{
    const struct share share = {rank, ranks};
    const cgsolve_status status = read_pair(matrix_source, rhs_source, share, matrix, rhs, error);
    if (status == CGSOLVE_OK)
        return status;
    /* A right-hand side on a square grid passes for a dense matrix, but for no other. */
    const bool may_be_rhs = !*matrix || was_dense(*matrix);
    cgsolve_file_matrix_free(*matrix);
    *matrix = NULL;
    if (status == CGSOLVE_INVALID_FILE && may_be_rhs &&
        look_swapped(matrix_source, rhs_source, share))
        return refuse_source(matrix_source,
                             "it holds the right-hand side, so the arguments look "
                             "swapped; give the matrix first",
                             error);
    return status;
}

cgsolve_status cgsolve_read_system(const char *matrix_source, const char *rhs_source,
                                   cgsolve_file_matrix **matrix, cgsolve_file_vectors **rhs,
                                   cgsolve_error *error)
{
    return cgsolve_read_system_slab(matrix_source, rhs_source, 0, 1, matrix, rhs, error);
}
