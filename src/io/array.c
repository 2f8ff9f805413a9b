#include "io/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/memory_limit.h"

enum { LARGE_BYTES = 4 << 20 };

int64_t product(int64_t a, int64_t b)
{
    int64_t result;
    return __builtin_mul_overflow(a, b, &result) ? INT64_MAX : result;
}

bool is_whole(double number)
{
    return fabs(number) < 0x1p62 && number == (double)(int64_t)number;
}

int64_t memory_at_hand(void)
{
    return within_memory_limit(product(kernel_figure("/proc/meminfo", "MemAvailable:"), 1024));
}

/* Under RLIMIT_AS the allocation itself fails, and needs no check. */
bool fits_in_memory(struct task *task, int64_t bytes)
{
    if (bytes < LARGE_BYTES)
        return true;
    const int64_t at_hand = memory_at_hand();
    return bytes < at_hand ||
           FAIL(task, CGSOLVE_NO_MEMORY,
                "too large: it needs %" PRId64 " bytes of memory, and %" PRId64 " are at hand",
                bytes, at_hand);
}

/* Page faults would otherwise cost more than the reading. */
static void ask_for_huge_pages(char *memory, size_t bytes)
{
    const size_t to_page = -(uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
    if (bytes >= LARGE_BYTES)
        madvise(memory + to_page, bytes - to_page, MADV_HUGEPAGE);
}

bool make_array(struct task *task, struct array *array, enum element element, int64_t length)
{
    const int64_t bytes = product(length, (int64_t)element_bytes(element));
    void *data = fits_in_memory(task, bytes) ? allocate(task, (size_t)bytes) : NULL;
    if (!data)
        return false;
    ask_for_huge_pages(data, (size_t)bytes);
    *array = (struct array){.data = data, .length = length, .element = element};
    return true;
}

bool grow_array(struct task *task, struct array *array, int64_t length)
{
    const int64_t width = (int64_t)element_bytes(array->element);
    if (!fits_in_memory(task, product(length - array->length, width)))
        return false;
    void *data = realloc(array->data, (size_t)(length * width));
    if (!data)
        return FAIL(task, CGSOLVE_NO_MEMORY, "no memory for %" PRId64 " bytes", length * width);
    array->data = data;
    array->length = length;
    return true;
}

bool map_array(struct array *array, enum element element, int64_t length, int file, int64_t offset)
{
    const int64_t width = (int64_t)element_bytes(element);
    const int64_t bytes = product(length, width);
    struct stat status;
    if (bytes < LARGE_BYTES || offset < 0 || offset % width != 0 || fstat(file, &status) != 0 ||
        bytes > status.st_size - offset)
        return false;
    const int64_t lead = offset % sysconf(_SC_PAGESIZE);
    const size_t mapped_bytes = (size_t)(lead + bytes);
    char *mapping =
        mmap(NULL, mapped_bytes, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, offset - lead);
    if (mapping == MAP_FAILED)
        return false;
    *array = (struct array){mapping + lead, length, element, mapping, mapped_bytes};
    return true;
}

void replace_array(struct array *array, struct array replacement)
{
    if (array->mapping)
        munmap(array->mapping, array->mapped_bytes);
    else
        free(array->data);
    *array = replacement;
}

void free_array(struct array *array)
{
    replace_array(array, (struct array){0});
}

bool transpose(struct task *task, const struct array *from, int64_t rows, struct array *to)
{
    enum { STRIP = 16 }; /* rows that stay in the cache together */
    if (!make_array(task, to, from->element, from->length))
        return false;
    const int64_t columns = rows ? from->length / rows : 0;
    for (int64_t first = 0; first < rows; first += STRIP)
        for (int64_t j = 0; j < columns; j++)
            for (int64_t i = first; i < rows && i < first + STRIP; i++)
                set_value(to, j * rows + i, value_at(from, i * columns + j));
    return true;
}
