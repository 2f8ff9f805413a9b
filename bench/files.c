/* Timing a system from the user's own files. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "cgsolve_io.h"
#include "generate/require.h"
#include "report.h"

bool names_a_file(const char *word)
{
    return strpbrk(word, "./:");
}

static const void *moved(cgsolve_device *device, const void *array, int64_t count, int wide)
{
    return array ? upload(device, array, count, wide ? sizeof(int64_t) : sizeof(int32_t)) : NULL;
}

static int64_t count_values(const cgsolve_matrix *a)
{
    if (a->format == CGSOLVE_BAND)
        return (a->n - 1) * (a->stride ? a->stride : a->diagonals) + a->diagonals;
    const int64_t width = a->width ? a->width : a->n;
    if (a->format == CGSOLVE_DIAGONALS)
        return (a->diagonals - 1) * (a->stride ? a->stride : width) + width;
    return a->entries;
}

static cgsolve_matrix moved_matrix(cgsolve_device *device, cgsolve_matrix a)
{
    a.values = moved(device, a.values, count_values(&a), a.value_type == CGSOLVE_DOUBLE);
    a.pointers = moved(device, a.pointers, a.n + 1, a.pointer_type == CGSOLVE_INT64);
    a.rows = moved(device, a.rows, a.entries, a.index_type == CGSOLVE_INT64);
    a.columns = moved(device, a.columns, a.entries, a.index_type == CGSOLVE_INT64);
    return a;
}

static void add_coordinates(struct system *system, const char *source)
{
    cgsolve_file_vectors *axes;
    REQUIRE(cgsolve_read_vectors(source, system->matrix.n, CGSOLVE_COORDINATES, &axes, &error));
    const int64_t count = axes->n * axes->count;
    double *points = host_array(count, sizeof *points);
    for (int64_t k = 0; k < count; k++)
        points[k] = axes->values[k % axes->count * axes->n + k / axes->count];
    system->coordinates = upload(system->device, points, count, sizeof *points);
    system->points = axes->n;
    system->dimensions = axes->count;
    free(points);
    cgsolve_file_vectors_free(axes);
}

struct system system_read(cgsolve_device *device, const char *matrix, const char *rhs)
{
    cgsolve_file_matrix *a;
    cgsolve_file_vectors *b;
    REQUIRE(cgsolve_read_system(matrix, rhs, &a, &b, &error));
    struct system system = {.name = a->name,
                            .file = a,
                            .device = device,
                            .matrix = moved_matrix(device, *a->matrix),
                            .b = upload(device, b->values, b->n, sizeof(double)),
                            .x = upload(device, b->values, b->n, sizeof(double))};
    system.host_b = download_reals(device, system.b, b->n, CGSOLVE_DOUBLE);
    cgsolve_file_vectors_free(b);
    return system;
}

void run_files(const struct bench *bench, const char *matrix, const char *rhs,
               const char *coordinates)
{
    struct system system = system_read(bench->device, matrix, rhs);
    if (coordinates)
        add_coordinates(&system, coordinates);

    report_begin("file");
    report_text("problem", "%s", system.name);
    report_text("layout", ", %s", system.file->layout);
    report_number("rows", ", %.0f rows", (double)system.matrix.n);
    report_number("points", ", %.0f points", coordinates ? (double)system.points : NAN);
    run_solution(bench, &system, &(struct targets){0});
    run_update(bench, &system);
    if (bench->vectors > 0)
        run_many(bench, &system);
    report_end();
    system_destroy(&system);
}
