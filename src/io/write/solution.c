#include "io/write/solution.h"

#include <math.h>
#include <string.h>

#include "common/sized_struct.h"
#include "common/text.h"
#include "io/write/writer.h"

enum { FORMAT_VERSION = 1 };

static const struct shape scalar = {0};

static void put_text(struct writer *writer, const char *name, const char *text)
{
    const struct text valid = as_unicode(text ? text : "");
    text = valid.chars;
    put_attribute(writer, "/", name, writer->text, scalar, (const void *)&text);
}

static void put_integer(struct writer *writer, const char *name, int64_t value)
{
    put_attribute(writer, "/", name, H5T_NATIVE_INT64, scalar, &value);
}

static void put_real(struct writer *writer, const char *name, double value)
{
    put_attribute(writer, "/", name, H5T_NATIVE_DOUBLE, scalar, &value);
}

static void put_summary(struct writer *writer, const cgsolve_solution *s)
{
    put_text(writer, "format", RESULT_FORMAT);
    put_integer(writer, "format_version", FORMAT_VERSION);
    put_text(writer, "version", CGSOLVE_VERSION);
    put_text(writer, "status", s->status);
    put_integer(writer, "iterations", s->iterations);
    put_real(writer, "relative_residual", s->relative_residual);
    put_real(writer, "rtol", s->rtol);
    put_real(writer, "atol", s->atol);
    put_integer(writer, "project_rhs", s->project_rhs != 0);
    put_real(writer, "imbalance", s->imbalance);
    put_text(writer, "device", s->device);
    put_text(writer, "precision", s->precision);
    put_text(writer, "preconditioner", s->preconditioner);
    put_text(writer, "matrix", s->matrix);
    put_text(writer, "rhs", s->rhs);
    put_real(writer, "read_seconds", s->read_seconds);
    put_real(writer, "setup_seconds", s->setup_seconds);
    put_real(writer, "solve_seconds", s->solve_seconds);
    put_real(writer, "condition_estimate", s->condition_estimate);
    put_real(writer, "energy_error_estimate", s->energy_error_estimate);
    if (s->reference_error)
        put_real(writer, "reference_error", *s->reference_error);
}

struct shape shape_of_x(const cgsolve_solution *s)
{
    if (!s->like)
        return shape_of_vectors(s->count, s->n);
    struct shape shape = {.rank = s->like->rank};
    memcpy(shape.axes, s->like->shape, (size_t)shape.rank * sizeof *shape.axes);
    return shape;
}

struct pieces pieces_in_shape(struct task *task, const cgsolve_solution *s)
{
    return pieces_of_x(task, s, s->like && s->like->interleaved);
}

static void put_history(struct writer *writer, const cgsolve_solution *s)
{
    const int64_t *iterations = s->count > 1 ? s->each_iterations : &s->iterations;
    int64_t width = 0;
    for (int64_t v = 0; v < s->count; v++)
        width = iterations[v] >= width ? iterations[v] + 1 : width;
    struct array rows;
    if (!make_array(&writer->task, &rows, FLOAT64, product(s->count, width)))
        return;
    for (int64_t v = 0; v < s->count; v++)
        for (int64_t k = 0; k < width; k++)
            set_value(&rows, v * width + k, k <= iterations[v] ? s->each_history[v][k] : NAN);
    put_dataset(writer, "history/residual_norm", H5T_NATIVE_DOUBLE,
                shape_of_vectors(s->count, width), rows.data);
    free_array(&rows);
}

static void put_each(struct writer *writer, const cgsolve_solution *s)
{
    const struct shape each = {1, {s->count}};
    put_dataset(writer, "each/status", writer->text, each, (const void *)s->each_status);
    put_dataset(writer, "each/iterations", H5T_NATIVE_INT64, each, s->each_iterations);
    put_dataset(writer, "each/relative_residual", H5T_NATIVE_DOUBLE, each,
                s->each_relative_residual);
    if (s->each_imbalance)
        put_dataset(writer, "each/imbalance", H5T_NATIVE_DOUBLE, each, s->each_imbalance);
}

bool read_solution(struct task *task, const cgsolve_solution *callers, cgsolve_solution *s)
{
    *s = (cgsolve_solution){0};
    cgsolve_error why;
    if (!READ_SIZED_STRUCT(cgsolve_solution, reference_error, s, callers, &why))
        return FAIL(task, CGSOLVE_INVALID_ARGUMENT, "%s", why.message);
    s->count = s->count ? s->count : 1;
    if (s->n < 1 || s->count < 1 || s->iterations < 0)
        return FAIL(task, CGSOLVE_INVALID_ARGUMENT, "n, count or iterations is out of range");
    if (!s->x && !s->fetch)
        return FAIL(task, CGSOLVE_INVALID_ARGUMENT, "an array of the solution is NULL");
    return !s->like || (s->like->n == s->n && s->like->count == s->count) ||
           FAIL(task, CGSOLVE_INVALID_ARGUMENT, "`like` has another n or count than the solution");
}

static bool check_outcomes(struct task *task, const cgsolve_solution *s)
{
    return (s->each_history && (s->count == 1 || (s->each_status && s->each_iterations &&
                                                  s->each_relative_residual))) ||
           FAIL(task, CGSOLVE_INVALID_ARGUMENT, "an array of the solution is NULL");
}

cgsolve_status cgsolve_write_solution(const char *path, const cgsolve_solution *solution,
                                      cgsolve_error *error)
{
    struct writer writer;
    begin_writing(&writer, path);
    cgsolve_solution s;
    if (read_solution(&writer.task, solution, &s) && check_outcomes(&writer.task, &s)) {
        writer.rules = s.rules;
        put_summary(&writer, &s);
        put_pieces(&writer, "x", shape_of_x(&s), pieces_in_shape(&writer.task, &s));
        put_history(&writer, &s);
        if (s.count > 1)
            put_each(&writer, &s);
    }
    return end_writing(&writer, error);
}
