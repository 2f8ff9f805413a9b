/* netCDF's conventions for values that are packed or missing. */
#pragma once

#include "io/hdf5/dataset.h"

struct encoding {
    double scale, shift;
    double fill, missing; /* the stored values that stand for none, or NaN */
};

struct encoding find_encoding(const struct dataset *dataset);

bool is_packed(const struct encoding *encoding);

/* Whether the stored values are the real ones. */
bool is_plain(const struct encoding *encoding);

/* Turns the object's stored values into the real ones, in place. */
bool decode(struct task *task, const struct encoding *encoding, struct object *object);
