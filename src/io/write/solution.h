/* The result file, which docs/result-file.md describes. */
#pragma once

#include "io/object.h"
#include "io/write/pieces.h"

/* Its attribute `format`, which tells it from other HDF5 files. */
#define RESULT_FORMAT "cgsolve solution"

/* Copies the caller's struct to `s`, with the defaults filled in, and checks what describes x. */
bool read_solution(struct task *task, const cgsolve_solution *callers, cgsolve_solution *s);

/* That of the right-hand side, and the values in the order that it calls for. */
struct shape shape_of_x(const cgsolve_solution *s);
struct pieces pieces_in_shape(struct task *task, const cgsolve_solution *s);
