#include "support/main.h"

#include <stdio.h>
#include <stdlib.h>

enum { SKIPPED = 77 };

cgsolve_device *test_device;
const char *test_device_name;

int main(int argc, char **argv)
{
    test_device_name = argc > 1 ? argv[1] : "cpu";
    cgsolve_error error;
    const cgsolve_status status = cgsolve_device_open(test_device_name, NULL, &test_device, &error);
    if (status != CGSOLVE_OK) {
        printf("%s: %s\n", status == CGSOLVE_NO_DEVICE ? "skipped" : "failed", error.message);
        return status == CGSOLVE_NO_DEVICE ? SKIPPED : EXIT_FAILURE;
    }

    TCase *tests = tcase_create(test_device_name);
    add_tests(tests);
    Suite *suite = suite_create(argv[0]);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK); /* neither OpenMP nor CUDA survives a fork */
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    cgsolve_device_close(test_device);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
