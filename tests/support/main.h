/* Every test program is `test-NAME [DEVICE]`, run from the root of the checkout. */
#pragma once

#include <check.h>

#include "cgsolve.h"

/* The device under test, open for the whole run, and the name that it was opened by. */
extern cgsolve_device *test_device;
extern const char *test_device_name;

/* Each program defines this, and adds its tests to the one case. */
void add_tests(TCase *tests);

/* Fails with the library's message unless the call succeeds. The call passes &error. */
#define MUST(call)                                                                             \
    do {                                                                                       \
        cgsolve_error error = {""};                                                            \
        const cgsolve_status must_status = (call);                                             \
        ck_assert_msg(must_status == CGSOLVE_OK, "status %d: %s", must_status, error.message); \
    } while (0)

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
