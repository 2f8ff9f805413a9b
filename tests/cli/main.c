#include <string.h>

#include "command.h"

void add_tests(TCase *tests)
{
    give_each_a_folder(tests);
    add_solving_tests(tests);
    add_singular_tests(tests);
    if (strcmp(test_device_name, "cpu") == 0) { /* no device has a part in these */
        add_usage_tests(tests);
        add_output_tests(tests);
    }
}
