/* An array carries the type of its values, which need not be that of the arithmetic on them. */
#pragma once

#include "kernels/runtime/portable.h"

enum scalar { F64, F32, SCALAR_TYPES };

struct array {
    void *data;
    enum scalar type;
};

CONSTANT size_t size_of(enum scalar type)
{
    return type == F32 ? sizeof(float) : sizeof(double);
}

ROW struct array array_of(const void *data, enum scalar type)
{
    const struct array array = {(void *)data, type};
    return array;
}

/* An index through a map, where NULL stands for the identity. */
ROW int mapped(const int *map, int index)
{
    return map ? map[index] : index;
}

ROW double get(struct array array, int64_t i)
{
    return array.type == F32 ? (double)((float *)array.data)[i] : ((double *)array.data)[i];
}

ROW void set(struct array array, int64_t i, double value)
{
    if (array.type == F32)
        ((float *)array.data)[i] = (float)value;
    else
        ((double *)array.data)[i] = value;
}
