#include "io/hdf5/convert.h"

hid_t native_type(enum element element)
{
    if (element == FLOAT64 || element == FLOAT32)
        return element == FLOAT64 ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
    return element == INT64 ? H5T_NATIVE_INT64 : H5T_NATIVE_INT32;
}

enum element element_for(hid_t type)
{
    const size_t bytes = H5Tget_size(type);
    if (H5Tget_class(type) == H5T_FLOAT)
        return bytes <= sizeof(float) ? FLOAT32 : FLOAT64;
    if (H5Tget_sign(type) == H5T_SGN_2)
        return bytes <= sizeof(int32_t) ? INT32 : INT64;
    return bytes < sizeof(int32_t) ? INT32 : bytes < sizeof(int64_t) ? INT64 : FLOAT64;
}

bool convert_numbers(struct task *task, struct array *array, hid_t type, enum element element)
{
    array->length *= (int64_t)element_bytes(array->element);
    array->element = BYTES;
    const int64_t length = array->length / (int64_t)H5Tget_size(type);
    const int64_t bytes = length * (int64_t)element_bytes(element);
    if (bytes > array->length && !grow_array(task, array, bytes))
        return false;
    array->length = length;
    array->element = element;
    return length == 0 ||
           H5Tconvert(type, native_type(element), length, array->data, NULL, H5P_DEFAULT) >= 0 ||
           refuse_unreadable(task);
}
