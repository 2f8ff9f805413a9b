#include "io/search/query.h"

/* Whether the axis at that end counts several vectors of n values. Axes of 1 are passed over. */
static bool end_axis_counts(const struct object *object, int64_t n, bool from_last)
{
    const struct shape *shape = &object->shape;
    int64_t count = 1;
    for (int k = 0; k < shape->rank - 1 && count == 1; k++)
        count = shape->axes[from_last ? shape->rank - 1 - k : k];
    return count > 1 && object->entries == product(count, n);
}

bool holds_consecutive(const struct object *object, int64_t n)
{
    return object->entries == n || end_axis_counts(object, n, false);
}

bool holds_interleaved(const struct object *object, int64_t n)
{
    return end_axis_counts(object, n, true);
}

bool is_interleaved(const struct object *object, int64_t n)
{
    return !holds_consecutive(object, n) ||
           (n > 1 && holds_interleaved(object, n) && object->order == BY_ROWS);
}

static enum fit fit_as_matrix(const struct object *object)
{
    if (object->storage == DENSE &&
        (object->shape.rank != 2 || object->rows < 2 || object->columns < 2))
        return UNRELATED;
    if (object->rows != object->columns)
        return WRONG_SIZE;
    /* A saved workspace often has loop variables called i and j. */
    return object->rows == UNKNOWN && object->entries <= 1 ? UNLIKELY : FITS;
}

static enum fit fit_as_vectors(const struct object *object, int64_t n)
{
    const bool is_square = object->rows == n && object->columns == n;
    if (object->storage == DENSE) {
        /* A far shorter array called b or x is somebody's parameter or axis. */
        if (!holds_consecutive(object, n) && !holds_interleaved(object, n))
            return object->entries > n / 2 ? WRONG_SIZE : UNRELATED;
        return is_square && n > 1 ? UNLIKELY : FITS;
    }
    if (!is_sparse(object) || (object->rows == object->columns && !(is_square && n == 1)))
        return UNRELATED;
    const bool fits =
        (object->rows == n && object->columns > 0) || (object->columns == n && object->rows > 0);
    return fits ? FITS : WRONG_SIZE;
}

int64_t count_points(const struct object *object)
{
    if (object->storage != DENSE || object->shape.rank != 2)
        return 0;
    const int64_t *axes = object->shape.axes, fewer = axes[0] < axes[1] ? axes[0] : axes[1];
    return fewer == 2 || fewer == 3 ? axes[0] + axes[1] - fewer : 0;
}

int64_t length_of_vectors(const struct query *query, const struct object *object)
{
    return query->of_points ? count_points(object) : query->n;
}

enum { MOST_UNKNOWNS_AT_POINT = 6 };

static enum fit fit_as_points(const struct object *object, int64_t n)
{
    const int64_t points = count_points(object);
    if (points == 0)
        return object->storage == DENSE ? WRONG_SIZE : UNRELATED;
    return points <= n && points * MOST_UNKNOWNS_AT_POINT >= n ? FITS : WRONG_SIZE;
}

enum fit fit_of(const struct query *query, const struct object *object)
{
    if (object->storage == UNREADABLE) /* it may be the one, so no other is taken in its place */
        return FITS;
    if (object->storage < DENSE)
        return UNRELATED;
    if (query->of_points)
        return fit_as_points(object, query->n);
    return query->n ? fit_as_vectors(object, query->n) : fit_as_matrix(object);
}

/* Up to so many rows or vectors may be declared with nothing in them. */
enum { FEW_EMPTY = 1000000 };

static bool check_matrix_size(struct task *task, const struct query *query,
                              const struct object *object)
{
    if (object->storage == DENSE && object->entries != 1 && fit_as_matrix(object) == UNRELATED)
        return REFUSE(task, "there is no square matrix, only an array of %s",
                      size_text(object).text);
    if (object->rows != object->columns)
        return REFUSE(task, "the matrix is %" PRId64 " by %" PRId64 ", and must be square%s",
                      object->rows, object->columns,
                      object->storage == DENSE ? "; " HOW_TO_SAVE_A_MATRIX : "");
    const char *doubt = object->storage == COO ? "; is an index out of range?" : "";
    const int64_t limit = most_rows(object->is_slab ? query->share : WHOLE);
    if (object->rows > limit)
        return REFUSE(task,
                      "the matrix is too large: %" PRId64 " rows, and the limit is %" PRId64 "%s",
                      object->rows, limit, doubt);
    if (object->rows == 0 || object->entries == 0)
        return REFUSE(task, "the matrix is empty: it has no entries");
    if (object->rows - FEW_EMPTY > object->entries)
        return REFUSE(task, "the matrix has %" PRId64 " rows, but only %" PRId64 " entries%s",
                      object->rows, object->entries, doubt);
    return true;
}

static bool check_vector_size(struct task *task, const struct query *query,
                              const struct object *object)
{
    const int64_t values = product(object->rows, object->columns);
    if (fit_as_vectors(object, query->n) >= UNLIKELY)
        return values / query->n - FEW_EMPTY <= object->entries ||
               REFUSE(task, "it declares %" PRId64 " vectors, but has only %" PRId64 " entries",
                      values / query->n, object->entries);
    if (object->storage != DENSE && object->rows == object->columns)
        return REFUSE(task, "there is a matrix, but no %s", query->noun);
    if (object->shape.rank == 1)
        return REFUSE(task, "the %s has %" PRId64 " values, but the matrix has %" PRId64 " rows",
                      query->noun, values, query->n);
    return REFUSE(task, "the %s has %" PRId64 " values, as %s, but the matrix has %" PRId64 " rows",
                  query->noun, values, size_text(object).text, query->n);
}

bool check_fit(struct task *task, const struct query *query, const struct object *object)
{
    if (object->storage < DENSE)
        return REFUSE(task, "there is no %s, only %s; give a plain or sparse array of numbers",
                      query->noun, object->layout);
    if (query->of_points)
        return fit_as_points(object, query->n) == FITS ||
               REFUSE(task,
                      "the coordinates have %s, but a matrix of %" PRId64
                      " rows needs (points, 2 or 3) or its transpose, with a point for each node "
                      "or for each row",
                      size_text(object).text, query->n);
    return query->n ? check_vector_size(task, query, object)
                    : check_matrix_size(task, query, object);
}
