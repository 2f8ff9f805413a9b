/* LAPACK's band storage, whose form the file may or may not state. */
#ifndef IO_BAND_H
#define IO_BAND_H

#include "object.h"

/* Tells from the values which row of the array is the diagonal, if the file did not say. */
bool settle_band_form(struct task *task, struct object *object);

#endif
