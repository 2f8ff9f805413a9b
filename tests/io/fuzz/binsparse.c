/* Any descriptor is either refused with a message, or names its arrays and has a size. */
#include <stdlib.h>
#include <string.h>

#include "io/layouts/binsparse.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *json = strndup((const char *)data, size);
    struct task task;
    struct descriptor descriptor;
    begin_task(&task, "descriptor");
    const bool parsed = parse_descriptor(&task, json, &descriptor);
    const struct object *object = &descriptor.object;
    const bool is_usable = descriptor.parts[VALUES] && object->storage >= DENSE &&
                           object->rows >= 0 && object->columns >= 0 && object->entries >= 0;
    if (parsed != (end_task(&task, NULL) == CGSOLVE_OK) || (parsed && !is_usable))
        abort();
    free(json);
    return 0;
}
