/* The result file, which docs/result-file.md describes. */
#pragma once

#include "io/object.h"

/* Its attribute `format`, which tells it from other HDF5 files. */
#define RESULT_FORMAT "cgsolve solution"

/* Copies the caller's struct to `s`, with the defaults filled in, and checks what describes x. */
bool read_solution(struct task *task, const cgsolve_solution *callers, cgsolve_solution *s);

/* That of the right-hand side. */
struct shape shape_of_x(const cgsolve_solution *s);
