/* Any file but HDF5 is either refused with a message, or read into arrays that are safe to use. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "io/task.h"

static void require(bool condition)
{
    if (!condition)
        abort();
}

/* The sanitizer objects if the array is shorter. */
static void touch(const void *array, int64_t length, bool is_wide)
{
    if (array && length > 0)
        (void)((const volatile char *)array)[length * (is_wide ? 8 : 4) - 1];
}

static void touch_matrix(const cgsolve_matrix *a)
{
    const bool is_banded = a->format == CGSOLVE_DIAGONALS || a->format == CGSOLVE_BAND;
    require(a->n > 0 && (a->values || (!is_banded && a->entries == 0)));
    touch(a->pointers, a->n + 1, a->pointer_type == CGSOLVE_INT64);
    touch(a->rows, a->entries, a->index_type == CGSOLVE_INT64);
    touch(a->columns, a->entries, a->index_type == CGSOLVE_INT64);
    touch(a->offsets, a->diagonals, true);
    const int64_t values = a->format == CGSOLVE_BAND ? (a->n - 1) * a->stride + a->diagonals
                           : is_banded               ? a->diagonals * a->stride
                                                     : a->entries;
    touch(a->values, values, a->value_type == CGSOLVE_DOUBLE);
}

static void try_matrix(const char *path)
{
    cgsolve_file_matrix *file;
    cgsolve_error error = {""};
    if (cgsolve_read_matrix(path, &file, &error) == CGSOLVE_OK)
        touch_matrix(file->matrix);
    else
        require(!file && *error.message);
    cgsolve_file_matrix_free(file);
}

static void try_vectors(const char *path, int64_t n)
{
    cgsolve_file_vectors *vectors;
    if (cgsolve_read_vectors(path, n, CGSOLVE_RIGHT_HAND_SIDE, &vectors, NULL) != CGSOLVE_OK)
        return;
    require(vectors->count >= 1);
    touch(vectors->values, vectors->count * n, true);
    cgsolve_file_vectors_free(vectors);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (memmem(data, size, "\x89HDF", 4))
        return 0;
    const int file = memfd_create("input", 0);
    require(write(file, data, size) == (ssize_t)size);
    char path[32] = "";
    append(path, sizeof path, "/proc/self/fd/%d", file);
    try_matrix(path);
    try_vectors(path, size % 2 ? 63 : 3);
    close(file);
    return 0;
}
