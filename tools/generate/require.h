/* Memory and library calls for the measuring programs, which end at their first failure. */
#pragma once

#include "cgsolve.h"

enum { EXIT_WRONG_RESULT = 1, EXIT_BAD_INPUT = 2, EXIT_SYSTEM = 3 };

/* Prints the message to standard error, after the program's name, and exits. */
__attribute__((noreturn, format(printf, 2, 3))) void quit(int code, const char *format, ...);

/* Quits with the library's message unless the call succeeds. The call passes &error. */
#define REQUIRE(call)                   \
    do {                                \
        cgsolve_error error;            \
        require_status((call), &error); \
    } while (0)
void require_status(cgsolve_status status, const cgsolve_error *error);

/* The whole of `text` as a number from low to high; `what` names it in a refusal. */
int64_t require_integer(const char *what, const char *text, int64_t low, int64_t high);

size_t real_size(cgsolve_precision precision);

/* Uninitialised arrays, to be released with free and cgsolve_device_free. */
void *host_array(int64_t count, size_t size);
void *device_array(cgsolve_device *device, int64_t count, size_t size);

/* A new copy of a host array on the device: as it is, or rounded to `precision`. */
void *upload(cgsolve_device *device, const void *from, int64_t count, size_t size);
void *upload_reals(cgsolve_device *device, const double *from, int64_t count,
                   cgsolve_precision precision);

/* A new copy of a device array on the host, widened to double. */
double *download_reals(cgsolve_device *device, const void *from, int64_t count,
                       cgsolve_precision precision);
