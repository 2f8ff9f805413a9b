#include "generate/require.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void quit(int code, const char *format, ...)
{
    fprintf(stderr, "%s: ", program_invocation_short_name);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(code);
}

void require_status(cgsolve_status status, const cgsolve_error *error)
{
    switch (status) {
    case CGSOLVE_OK:
        return;
    case CGSOLVE_NO_MEMORY:
    case CGSOLVE_NO_MEMORY_FOR_PRECONDITIONER:
    case CGSOLVE_NO_DEVICE:
    case CGSOLVE_DEVICE_FAILED:
    case CGSOLVE_WRITE_FAILED:
        quit(EXIT_SYSTEM, "%s", error->message);
    default:
        quit(EXIT_BAD_INPUT, "%s", error->message);
    }
}

int64_t require_integer(const char *what, const char *text, int64_t low, int64_t high)
{
    char *end;
    const int64_t value = strtoll(text, &end, 10);
    if (end == text || *end || value < low || value > high)
        quit(EXIT_BAD_INPUT, "%s must be a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
             what, low, high, text);
    return value;
}

size_t real_size(cgsolve_precision precision)
{
    return precision == CGSOLVE_SINGLE ? sizeof(float) : sizeof(double);
}

void *host_array(int64_t count, size_t size)
{
    void *array = malloc(count > 0 ? count * size : 1);
    if (!array)
        quit(EXIT_SYSTEM, "there is no room for %zu bytes in host memory", count * size);
    return array;
}

void *device_array(cgsolve_device *device, int64_t count, size_t size)
{
    void *array;
    REQUIRE(cgsolve_device_allocate(device, count * size, &array, &error));
    return array;
}

void *upload(cgsolve_device *device, const void *from, int64_t count, size_t size)
{
    void *array = device_array(device, count, size);
    REQUIRE(cgsolve_device_copy(device, array, from, count * size, &error));
    return array;
}

void *upload_reals(cgsolve_device *device, const double *from, int64_t count,
                   cgsolve_precision precision)
{
    if (precision == CGSOLVE_DOUBLE)
        return upload(device, from, count, sizeof *from);
    float *rounded = host_array(count, sizeof *rounded);
#pragma omp parallel for
    for (int64_t i = 0; i < count; i++)
        rounded[i] = (float)from[i];
    void *array = upload(device, rounded, count, sizeof *rounded);
    free(rounded);
    return array;
}

double *download_reals(cgsolve_device *device, const void *from, int64_t count,
                       cgsolve_precision precision)
{
    void *copy = host_array(count, real_size(precision));
    REQUIRE(cgsolve_device_copy(device, copy, from, count * real_size(precision), &error));
    if (precision == CGSOLVE_DOUBLE)
        return copy;
    double *widened = host_array(count, sizeof *widened);
    for (int64_t i = 0; i < count; i++)
        widened[i] = ((const float *)copy)[i];
    free(copy);
    return widened;
}
