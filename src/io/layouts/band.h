/* LAPACK's band storage, whose form the file may or may not state. */
#ifndef IO_LAYOUTS_BAND_H
#define IO_LAYOUTS_BAND_H

#include "io/object.h"

/* Tells from the values which row of the array is the diagonal, if the file did not say. */
bool infer_band_form(struct task *task, struct object *object);

#endif
