/* Linux grants more memory than a process may have, and kills the one that uses it. So both
 * libraries look the limit up. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KERNEL_TEXT = 2048 };

/* What follows `label` in one of the kernel's files, within `text`; or "". */
static inline char *kernel_text(const char *path, const char *label, char text[KERNEL_TEXT])
{
    FILE *file = fopen(path, "re");
    const size_t length = file ? fread(text, 1, KERNEL_TEXT - 1, file) : 0;
    if (file)
        fclose(file);
    text[length] = '\0';
    char *found = strstr(text, label);
    return found ? found + strlen(label) : text + length;
}

/* The number there, or INT64_MAX if there is none. */
static inline int64_t kernel_figure(const char *path, const char *label)
{
    char text[KERNEL_TEXT];
    const int64_t figure = strtoll(kernel_text(path, label, text), NULL, 10);
    return figure > 0 ? figure : INT64_MAX;
}

/* The least figure in the files of this name, from the control group that `label` names upwards. */
static inline int64_t limit_of_group(const char *label, const char *root, const char *name)
{
    char text[KERNEL_TEXT], path[2 * KERNEL_TEXT];
    char *group = kernel_text("/proc/self/cgroup", label, text);
    int64_t least = INT64_MAX;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        *end = '\0';
        snprintf(path, sizeof path, "%s%s/%s", root, group, name);
        const int64_t limit = kernel_figure(path, "");
        least = limit < least ? limit : least;
    }
    return least;
}

/* The smaller of `bytes` and what a container or a batch system allows, by cgroup v2 or v1. */
static inline int64_t within_memory_limit(int64_t bytes)
{
    const int64_t v2 = limit_of_group("0::", "/sys/fs/cgroup", "memory.max");
    const int64_t v1 = limit_of_group(":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes");
    const int64_t limit = v1 < v2 ? v1 : v2;
    return bytes < limit ? bytes : limit;
}
