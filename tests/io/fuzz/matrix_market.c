/* Any text is either refused with a message, or read into arrays that are safe to use. */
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

static void try_matrix(const char *path)
{
    cgsolve_file_matrix *file;
    cgsolve_error error = {""};
    if (cgsolve_read_matrix(path, &file, &error) != CGSOLVE_OK) {
        require(!file && *error.message);
        return;
    }
    const cgsolve_matrix *a = file->matrix;
    require(a->format == CGSOLVE_COO && a->index_type == CGSOLVE_INT32);
    for (int64_t k = 0; k < a->entries; k++) {
        const int64_t row = ((const int32_t *)a->rows)[k] - a->index_base;
        const int64_t column = ((const int32_t *)a->columns)[k] - a->index_base;
        require(row >= 0 && row < a->n && column >= 0 && column < a->n);
        const bool is_ignored = a->triangle == CGSOLVE_LOWER
                                    ? row < column
                                    : a->triangle == CGSOLVE_UPPER && row > column;
        require(((const double *)a->values)[k] == 0 || !is_ignored);
    }
    cgsolve_file_matrix_free(file);
}

static void try_vectors(const char *path, int64_t n)
{
    cgsolve_file_vectors *vectors;
    if (cgsolve_read_vectors(path, n, CGSOLVE_RIGHT_HAND_SIDE, &vectors, NULL) != CGSOLVE_OK)
        return;
    require(vectors->count >= 1);
    const volatile double last = vectors->values[vectors->count * n - 1];
    (void)last;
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
