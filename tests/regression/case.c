#include "case.h"

#include <check.h>
#include <hdf5.h>

static hid_t text_type(void)
{
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, CASE_TEXT);
    return type;
}

static void read_attribute(hid_t file, const char *name, hid_t type, void *value)
{
    const hid_t attribute = H5Aopen(file, name, H5P_DEFAULT);
    ck_assert_msg(H5Aread(attribute, type, value) >= 0, "cannot read the attribute %s", name);
    H5Aclose(attribute);
}

void read_case(const char *path, struct test_case *test_case)
{
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT), text = text_type();
    ck_assert_msg(file >= 0, "cannot open %s", path);
    read_attribute(file, "rtol", H5T_NATIVE_DOUBLE, &test_case->rtol);
    read_attribute(file, "atol", H5T_NATIVE_DOUBLE, &test_case->atol);
    read_attribute(file, "max_iterations", H5T_NATIVE_DOUBLE, &test_case->max_iterations);
    read_attribute(file, "preconditioners", text, test_case->preconditioners);
    read_attribute(file, "expected", text, test_case->expected);
    read_attribute(file, "recorded", text, test_case->recorded);
    test_case->has_guess = H5Lexists(file, "x0", H5P_DEFAULT) > 0;
    test_case->has_reference = H5Lexists(file, "x_ref", H5P_DEFAULT) > 0;
    test_case->up_to_constant = H5Aexists(file, "up_to_constant") > 0;
    if (test_case->has_reference)
        read_attribute(file, "error_bound", H5T_NATIVE_DOUBLE, &test_case->error_bound);
    H5Tclose(text);
    H5Fclose(file);
}

void record_results(const char *path, const char results[CASE_TEXT])
{
    const hid_t file = H5Fopen(path, H5F_ACC_RDWR, H5P_DEFAULT), text = text_type();
    const hid_t attribute = H5Aopen(file, "recorded", H5P_DEFAULT);
    ck_assert_int_ge(H5Awrite(attribute, text, results), 0);
    H5Aclose(attribute);
    H5Tclose(text);
    ck_assert_int_ge(H5Fclose(file), 0);
}
