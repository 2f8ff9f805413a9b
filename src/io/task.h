/* One call into the library: what it is working on, and the first thing that went wrong. */
#pragma once

#include <hdf5.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>

#include "cgsolve_io.h"

struct task {
    char file[PATH_MAX];
    char path[PATH_MAX]; /* of the object in the file, or "" */
    cgsolve_status status;
    cgsolve_error error;
    cgsolve_error warning;           /* about the object that was read */
    const struct contents *outlined; /* whose outline is being searched, or NULL */

    char hdf5_cause[256]; /* of the latest HDF5 call that failed */
    int hdf5_errno;
    H5E_auto2_t callers_handler;
    void *callers_context;
};

/* Between these two, HDF5 reports its errors to the task and prints nothing. */
void begin_task(struct task *task, const char *file);
cgsolve_status end_task(struct task *task, cgsolve_error *error);

/* Keeps the first failure, with the file and object in front. */
__attribute__((format(printf, 3, 4))) void record_failure(struct task *task, cgsolve_status status,
                                                          const char *format, ...);

/* Both are false, so that a function can return them. */
#define FAIL(task, status, ...) (record_failure(task, status, __VA_ARGS__), false)
#define REFUSE(task, ...) FAIL(task, CGSOLVE_INVALID_FILE, __VA_ARGS__)

/* Whether HDF5 last complained that another program holds the file. */
bool is_locked(const struct task *task);

#define LOCKED "locked; close it in the program that is writing it"
#define TRUNCATED "the file is truncated; copy or save it again"

/* Refuses the file for what HDF5 last complained of. Returns false. */
bool refuse_unreadable(struct task *task);

/* Call this before HDF5 opens a file, and again among many objects: it crashes if it cannot
 * allocate its tables. */
bool check_room(struct task *task);

/* Zeroed memory, or NULL with the task failed. */
void *allocate(struct task *task, size_t bytes);

char *copy_text(struct task *task, const char *text);

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* A list of names that ends with NULL. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Whether the list, which may be NULL, has the word in any case. */
bool is_among(const char *word, const char *const *names);

/* Adds to the text in a buffer of `size` bytes. False if it had to be cut short. */
__attribute__((format(printf, 3, 4))) bool append(char *text, size_t size, const char *format, ...);
