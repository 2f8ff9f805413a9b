/* LAPACK's band storage, whose form the file may or may not state. */
#pragma once

#include "io/object.h"

/* Tells from the values which row of the array is the diagonal, if the file did not say. */
bool infer_band_form(struct task *task, struct object *object);

/* How many of the first columns that looks at. */
int64_t telling_columns(const struct object *object);
