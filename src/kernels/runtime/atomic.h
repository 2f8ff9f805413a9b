/* Memory that several rows of one step change. The result must not depend on their order. */
#pragma once

#include "kernels/runtime/portable.h"

#ifdef __CUDACC__

ROW int shared_load(const int *place)
{
    return *(const volatile int *)place;
}

ROW void shared_store(int *place, int value)
{
    *(volatile int *)place = value;
}

ROW bool shared_replace(int *place, int expected, int value)
{
    return atomicCAS(place, expected, value) == expected;
}

/* Returns what the place held. */
ROW int64_t shared_add(int64_t *place, int64_t value)
{
    return (int64_t)atomicAdd((unsigned long long *)place, (unsigned long long)value);
}

ROW void shared_raise(int64_t *place, int64_t value)
{
    atomicMax((long long *)place, (long long)value);
}

#else

ROW int shared_load(const int *place)
{
    return __atomic_load_n(place, __ATOMIC_RELAXED);
}

ROW void shared_store(int *place, int value)
{
    __atomic_store_n(place, value, __ATOMIC_RELAXED);
}

ROW bool shared_replace(int *place, int expected, int value)
{
    return __sync_bool_compare_and_swap(place, expected, value);
}

ROW int64_t shared_add(int64_t *place, int64_t value)
{
    return __atomic_fetch_add(place, value, __ATOMIC_RELAXED);
}

ROW void shared_raise(int64_t *place, int64_t value)
{
    int64_t held = __atomic_load_n(place, __ATOMIC_RELAXED);
    while (held < value && !__sync_bool_compare_and_swap(place, held, value))
        held = __atomic_load_n(place, __ATOMIC_RELAXED);
}

#endif
