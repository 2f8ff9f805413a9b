/* Random numbers that depend on an index alone, so that any thread can draw any of them. */
#pragma once

#include <stdint.h>

/* SplitMix64. */
static inline uint64_t mix(uint64_t index)
{
    uint64_t z = (index + 1) * 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31);
}

/* In [0, 1). */
static inline double uniform(uint64_t index)
{
    return (double)(mix(index) >> 11) * 0x1p-53;
}
