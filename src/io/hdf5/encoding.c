#include "io/hdf5/encoding.h"

#include <math.h>

/* What a netCDF variable holds where nothing was written. All values of a byte count as data. */
static double default_fill(const struct dataset *dataset)
{
    if (!has_attribute(dataset->id, "DIMENSION_LIST") || dataset->element_bytes == 1)
        return NAN;
    if (dataset->content == REALS)
        return 0x1.ep122;
    const double span = ldexp(1, CHAR_BIT * (int)dataset->element_bytes);
    return dataset->is_signed ? 1 - span / 2 : span - 1;
}

/* The attribute may be a double beside float values. */
static double find_sentinel(const struct dataset *dataset, const char *name, double otherwise)
{
    double sentinel = otherwise;
    find_numbers(dataset->id, NAMES(name), 1, &sentinel);
    return dataset->content == REALS && dataset->element_bytes == 4 ? (float)sentinel : sentinel;
}

struct encoding find_encoding(const struct dataset *dataset)
{
    struct encoding encoding = {.scale = 1,
                                .fill = find_sentinel(dataset, "_FillValue", default_fill(dataset)),
                                .missing = find_sentinel(dataset, "missing_value", NAN)};
    find_numbers(dataset->id, NAMES("scale_factor"), 1, &encoding.scale);
    find_numbers(dataset->id, NAMES("add_offset"), 1, &encoding.shift);
    return encoding;
}

bool is_packed(const struct encoding *encoding)
{
    return encoding->scale != 1 || encoding->shift != 0;
}

bool is_plain(const struct encoding *encoding)
{
    return !is_packed(encoding) && isnan(encoding->fill) && isnan(encoding->missing);
}

/* The corners of a band may well be missing. As NaN, the solver minds only those that count. */
bool decode(struct task *task, const struct encoding *encoding, struct object *object)
{
    struct array *values = &object->arrays[VALUES];
    const bool has_unused_cells = object->storage == BAND || object->storage == DIAGONALS;
    for (int64_t k = 0; k < values->length; k++) {
        const double stored = value_at(values, k);
        const bool is_missing = stored == encoding->fill || stored == encoding->missing;
        if (is_missing && !has_unused_cells)
            return REFUSE(task, "value %" PRId64 " is missing: it is the fill value, %g", k,
                          stored);
        if (is_missing || is_packed(encoding))
            set_value(values, k, is_missing ? NAN : stored * encoding->scale + encoding->shift);
    }
    return true;
}
