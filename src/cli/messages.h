/* Warnings, errors and the end of the program. The libraries' messages name no options, so the
 * way out is added here. */
#pragma once

#include "run.h"

/* Prints a warning of rank 0, and keeps it for the JSON report. */
__attribute__((format(printf, 2, 3))) void warn_user(struct run *run, const char *format, ...);

/* Prints an error, as JSON too if that was asked for, and ends the program. `way_out` is its
 * second line, or "". It waits for the other ranks to fail or to call `agree`, and all end with the
 * error of the first that failed. */
__attribute__((format(printf, 4, 5))) _Noreturn void
fail(const struct run *run, enum exit_code code, const char *way_out, const char *format, ...);

/* Waits for all ranks, and ends the program if any has failed. */
void agree(const struct run *run);

/* Fails unless the library call worked. `subject` is the file and object that it was about, or
 * NULL if the message names them. */
void require(const struct run *run, cgsolve_status status, const char *subject,
             const cgsolve_error *error);

/* Returns `memory`, or fails if it is NULL. */
void *require_memory(const struct run *run, void *memory, size_t bytes, const char *purpose);

/* The exit code of a finished run. Any but EXIT_OK is explained on standard error. */
enum exit_code give_verdict(const struct run *run);

/* Keeps failed writes, and libraries that give up, from ending the program with codes of theirs. */
void keep_control_of_exit(struct run *run);

/* Ends the program at once, on all ranks together and with rank 0's code. Unloading CUDA and
 * freeing the arrays first would only add time. */
_Noreturn void leave(enum exit_code code);
