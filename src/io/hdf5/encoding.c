#include "io/hdf5/encoding.h"

#include <math.h>

static double span_of(const struct dataset *dataset)
{
    return ldexp(1, CHAR_BIT * (int)dataset->element_bytes);
}

/* What a netCDF variable holds where nothing was written. All values of a byte count as data. */
static double default_fill(const struct dataset *dataset)
{
    if (!has_attribute(dataset->id, "DIMENSION_LIST") || dataset->element_bytes == 1)
        return NAN;
    if (dataset->content == REALS)
        return 0x1.ep122;
    const double span = span_of(dataset);
    return dataset->is_signed ? 1 - span / 2 : span - 1;
}

static bool add_sentinels(struct task *task, const struct dataset *dataset, const char *name,
                          struct encoding *encoding)
{
    const int64_t count = count_metadata(dataset->id, name);
    if (count > MOST_SENTINELS - encoding->sentinel_count)
        return REFUSE(task, "%s has more than the limit of %d values", name, MOST_SENTINELS - 1);
    double *sentinels = encoding->sentinels + encoding->sentinel_count;
    if (count == 0 || !find_numbers(dataset->id, NAMES(name), (int)count, sentinels))
        return true;
    for (int k = 0; k < count; k++) /* the attribute may be a double beside float values */
        if (dataset->content == REALS && dataset->element_bytes == 4)
            sentinels[k] = (float)sentinels[k];
    encoding->sentinel_count += (int)count;
    return true;
}

/* Classic netCDF has only signed integers, and OPeNDAP only unsigned bytes. */
static double find_wrap(struct task *task, const struct dataset *dataset)
{
    const struct word is_unsigned = find_word(task, dataset->id, NAMES("_Unsigned"));
    if (dataset->content != INTEGERS ||
        !is_among(is_unsigned.text, NAMES(dataset->is_signed ? "true" : "false")))
        return 0;
    return dataset->is_signed ? span_of(dataset) : -span_of(dataset);
}

bool find_encoding(struct task *task, const struct dataset *dataset, struct encoding *encoding)
{
    *encoding = (struct encoding){.scale = 1, .wrap = find_wrap(task, dataset)};
    find_numbers(dataset->id, NAMES("scale_factor"), 1, &encoding->scale);
    find_numbers(dataset->id, NAMES("add_offset"), 1, &encoding->shift);
    if (!add_sentinels(task, dataset, "_FillValue", encoding))
        return false;
    if (encoding->sentinel_count == 0)
        encoding->sentinels[encoding->sentinel_count++] = default_fill(dataset);
    return add_sentinels(task, dataset, "missing_value", encoding);
}

bool is_packed(const struct encoding *encoding)
{
    return encoding->scale != 1 || encoding->shift != 0 || encoding->wrap != 0;
}

bool is_plain(const struct encoding *encoding)
{
    for (int k = 0; k < encoding->sentinel_count; k++)
        if (!isnan(encoding->sentinels[k]))
            return false;
    return !is_packed(encoding);
}

static double unwrapped(const struct encoding *encoding, double stored)
{
    const bool has_wrong_sign = encoding->wrap > 0 ? stored < 0 : stored >= -encoding->wrap / 2;
    return has_wrong_sign ? stored + encoding->wrap : stored;
}

static bool is_sentinel(const struct encoding *encoding, double stored)
{
    for (int k = 0; k < encoding->sentinel_count; k++)
        if (stored == unwrapped(encoding, encoding->sentinels[k]))
            return true;
    return false;
}

/* The corners of a band may well be missing. As NaN, the solver minds only those that count. */
bool decode(struct task *task, const struct encoding *encoding, struct object *object)
{
    struct array *values = &object->arrays[VALUES];
    const bool has_unused_cells = object->storage == BAND || object->storage == DIAGONALS;
    for (int64_t k = 0; k < values->length; k++) {
        const double stored = unwrapped(encoding, value_at(values, k));
        const bool is_missing = is_sentinel(encoding, stored);
        if (is_missing && !has_unused_cells)
            return REFUSE(task, "value %" PRId64 " is missing: it is the fill value, %g",
                          place_in_array(object->held, k), stored);
        if (is_missing || is_packed(encoding))
            set_value(values, k, is_missing ? NAN : stored * encoding->scale + encoding->shift);
    }
    return true;
}
