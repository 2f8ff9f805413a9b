/* x alone, for programs that do not read HDF5. Each format begins in a way of its own, so that a
 * later run may replace the file. */
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "io/write/check_output.h"
#include "io/write/draft.h"
#include "io/write/solution.h"

#define SIGNATURE(text)        \
    {                          \
        text, sizeof(text) - 1 \
    }
#define ALL_BITS "%.17g"

/* NumPy's header has no place for a remark. Its length, 256 bytes in all, is one that NumPy never
 * gives to an array of numbers. */
#define NPY_START "\x93NUMPY\1\0\xf6\0{'descr': '<f8', 'fortran_order': False, 'shape': ("
enum { NPY_HEADER_BYTES = 256 };
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the header says <f8");

static void check_stream(struct task *task, FILE *file)
{
    if (!file || ferror(file))
        fail_to_write(task, errno);
}

static void write_npy(struct task *task, FILE *file, const cgsolve_solution *s)
{
    const struct shape shape = shape_of_x(s);
    int written = sizeof NPY_START - 1;
    for (int axis = 0; axis < shape.rank; axis++)
        written += fprintf(file, "%" PRId64 ",", shape.axes[axis]);
    fprintf(file, "%-*s\n", NPY_HEADER_BYTES - 1 - written, "), }");
    for (struct pieces x = pieces_in_shape(task, s); next_piece(&x); check_stream(task, file))
        fwrite(x.values, sizeof *x.values, x.length, file);
}

static void write_matrix_market(struct task *task, FILE *file, const cgsolve_solution *s)
{
    fprintf(file, "%" PRId64 " %" PRId64 "\n", s->n, s->count);
    for (struct pieces x = pieces_of_x(task, s, false); next_piece(&x); check_stream(task, file))
        for (int64_t k = 0; k < x.length; k++)
            fprintf(file, ALL_BITS "\n", x.values[k]);
}

static void write_columns(struct task *task, FILE *file, const cgsolve_solution *s, char separator)
{
    for (int64_t v = 1; v < s->count; v++)
        fprintf(file, "%cx%" PRId64, separator, v);
    for (struct pieces x = pieces_of_x(task, s, true); next_piece(&x); check_stream(task, file))
        for (int64_t k = 0; k < x.length; k++) {
            const double value = x.values[k]; /* 1,5 might be read as one number */
            fprintf(file, is_whole(value) ? "%c%.1f" : "%c" ALL_BITS,
                    k % s->count == 0 ? '\n' : separator, value);
        }
    putc('\n', file);
}

static void write_txt(struct task *task, FILE *file, const cgsolve_solution *s)
{
    write_columns(task, file, s, ' ');
}

static void write_csv(struct task *task, FILE *file, const cgsolve_solution *s)
{
    write_columns(task, file, s, ',');
}

static const struct format {
    const char *ending;
    struct signature start;
    void (*write_rest)(struct task *task, FILE *file, const cgsolve_solution *s);
} formats[] = {
    {".npy", SIGNATURE(NPY_START), write_npy},
    {".mtx", SIGNATURE("%%MatrixMarket matrix array real general\n% cgsolve: x\n"),
     write_matrix_market},
    {".txt", SIGNATURE("# cgsolve: x"), write_txt},
    {".csv", SIGNATURE("# cgsolve: x"), write_csv},
};

static const struct format *format_of(const char *path)
{
    const char *ending = path ? strrchr(path, '.') : NULL;
    for (int k = 0; ending && k < COUNT_OF(formats); k++)
        if (strcasecmp(ending, formats[k].ending) == 0)
            return &formats[k];
    return NULL;
}

int cgsolve_is_export_name(const char *path)
{
    return format_of(path) != NULL;
}

/* NULL if the task has failed. */
static const struct format *begin_export(struct task *task, const char *path)
{
    begin_task(task, path);
    if (!format_of(path))
        record_failure(task, CGSOLVE_INVALID_ARGUMENT, "it must end in .npy, .mtx, .txt or .csv");
    return task->status == CGSOLVE_OK ? format_of(path) : NULL;
}

cgsolve_status cgsolve_check_export(const char *path, const cgsolve_output_rules *rules,
                                    cgsolve_error *error)
{
    struct task task;
    const struct format *format = begin_export(&task, path);
    if (format)
        check_ahead(&task, rules, &format->start);
    return end_task(&task, error);
}

static void fill_draft(struct task *task, const struct draft *draft, const struct format *format,
                       const cgsolve_solution *s)
{
    const locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    FILE *file = c_locale ? fopen(draft->path, "we") : NULL;
    if (file) {
        const locale_t callers = uselocale(c_locale);
        fwrite(format->start.bytes, 1, format->start.length, file);
        format->write_rest(task, file, s);
        uselocale(callers);
    }
    check_stream(task, file);
    if (file && fclose(file) != 0)
        fail_to_write(task, errno);
    if (c_locale)
        freelocale(c_locale);
}

cgsolve_status cgsolve_export_solution(const char *path, const cgsolve_solution *solution,
                                       cgsolve_error *error)
{
    struct task task;
    struct draft draft;
    cgsolve_solution s;
    const struct format *format = begin_export(&task, path);
    if (format && read_solution(&task, solution, &s) && begin_draft(&task, &draft)) {
        fill_draft(&task, &draft, format, &s);
        sync_draft(&task, &draft);
        if (s.rules)
            check_output(&task, s.rules, &format->start);
        end_draft(&task, &draft);
    }
    return end_task(&task, error);
}
