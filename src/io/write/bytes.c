/* Writes any content that is not HDF5, such as a plot. */
#include <errno.h>
#include <unistd.h>

#include "io/write/draft.h"

cgsolve_status cgsolve_write_bytes(const char *path, const void *bytes, size_t length,
                                   cgsolve_error *error)
{
    struct task task;
    struct draft draft;
    begin_task(&task, path);
    if (begin_draft(&task, &draft)) {
        for (size_t done = 0; done < length && task.status == CGSOLVE_OK;) {
            const ssize_t written =
                write(draft.descriptor, (const char *)bytes + done, length - done);
            if (written >= 0)
                done += (size_t)written;
            else if (errno != EINTR)
                fail_to_write(&task, errno);
        }
        sync_draft(&task, &draft);
        end_draft(&task, &draft);
    }
    return end_task(&task, error);
}
