#include "io/write/pieces.h"

#include <sys/param.h>

enum { PIECE = 1 << 19 }; /* values: few beside a large x, and enough to hide the cost of a call */

struct pieces pieces_of_x(struct task *task, const cgsolve_solution *solution, bool interleaved)
{
    return (struct pieces){
        .task = task, .solution = solution, .interleaved = interleaved && solution->count > 1};
}

/* Rows of one vector: where they lie, or else fetched into `room`. NULL if that fails. */
static const double *rows_of(const struct pieces *x, int64_t vector, int64_t first, int64_t rows,
                             double *room)
{
    const cgsolve_solution *s = x->solution;
    if (s->x)
        return s->x + vector * s->n + first;
    if (s->fetch(s->context, vector, first, rows, room) == 0)
        return room;
    record_failure(x->task, CGSOLVE_CALLBACK_FAILED, "x could not be fetched");
    return NULL;
}

static bool make_room(struct pieces *x, int64_t length)
{
    return x->room.data || make_array(x->task, &x->room, FLOAT64, length);
}

static bool take_from_vector(struct pieces *x)
{
    const int64_t n = x->solution->n, first = x->first % n;
    x->length = MIN(PIECE, n - first);
    if (!x->solution->x && !make_room(x, x->length))
        return false;
    x->values = rows_of(x, x->first / n, first, x->length, x->room.data);
    return x->values != NULL;
}

static bool take_rows(struct pieces *x)
{
    const int64_t count = x->solution->count, first = x->first / count;
    const int64_t rows = MIN(PIECE / count + 1, x->solution->n - first);
    x->length = rows * count;
    if (!make_room(x, x->length + rows))
        return false;
    double *piece = x->room.data;
    for (int64_t v = 0; v < count; v++) {
        const double *column = rows_of(x, v, first, rows, piece + x->length);
        if (!column)
            return false;
        for (int64_t i = 0; i < rows; i++)
            piece[i * count + v] = column[i];
    }
    x->values = piece;
    return true;
}

bool next_piece(struct pieces *x)
{
    x->first += x->length;
    if (x->task->status == CGSOLVE_OK && x->first < x->solution->n * x->solution->count &&
        (x->interleaved ? take_rows(x) : take_from_vector(x)))
        return true;
    free_array(&x->room);
    return false;
}
