#include "standard.h"

#include <string.h>

const struct standard standard_set[] = {
    {"varied3d", "256", {.speedup = 1.95, .single_speedup = 1.8, .solution_ms = 7.8}},
    {"varied2d", "4096", {.speedup = 1.9, .solution_ms = 7}},
    {"poisson3d", "256", {.speedup = 3, .solution_ms = 6.5}},
    {"box27", "160", {.speedup = 4, .solution_ms = 5.4}},
    {"band32", "2097152", {.speedup = 2.2, .solution_ms = 12}},
    {"varied3d", "100", {.speedup = 2.3}},
    {"varied3d", "64", {.speedup = 4}},
    {"varied2d", "128", {.speedup = 4}},
    {"shuffled3d", "160", {.speedup = 1.15}},
    {"jumps3d", "256", {.solution_ms = 17}},
    {"aniso3d", "256", {.solution_ms = 9.7}},
    {"twophase3d", "256", {.solution_ms = 24.2}},
    {"jumps3d", "100", {.solution_ms = 3}},
    {"jumps2d", "4096", {.solution_ms = 21, .rtol = 4e-8}},
    {"band1", "16777216", {.solution_ms = 3.5}},
    {0},
};

struct targets find_targets(const struct bench *bench, const char *name, const char *size)
{
    for (const struct standard *s = standard_set; s->name; s++)
        if (strcmp(s->name, name) == 0 && strcmp(s->size, size) == 0)
            return bench->stream ? s->targets : (struct targets){.rtol = s->targets.rtol};
    return (struct targets){0};
}
