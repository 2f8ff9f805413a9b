/* netCDF's conventions for values that are packed or missing. */
#pragma once

#include "io/hdf5/dataset.h"

enum { MOST_SENTINELS = 32 };

struct encoding {
    double scale, shift;
    double sentinels[MOST_SENTINELS]; /* the stored values that stand for none */
    int sentinel_count;
    double wrap; /* for _Unsigned: what to add to an integer that has the wrong sign; or 0 */
};

bool find_encoding(struct task *task, const struct dataset *dataset, struct encoding *encoding);

bool is_packed(const struct encoding *encoding);

/* Whether the stored values are the real ones. */
bool is_plain(const struct encoding *encoding);

/* Turns the object's stored values into the real ones, in place. */
bool decode(struct task *task, const struct encoding *encoding, struct object *object);
