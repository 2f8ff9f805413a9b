/* Dividing many indices by one number, with a product and a shift. Neither a GPU nor a CPU's
 * vectors have an instruction for it. */
#pragma once

#include "kernels/runtime/portable.h"

struct divisor {
    uint32_t factor;
    int shift;
};

static inline struct divisor divisor_of(int number)
{
    const int shift = 31 + (number > 1 ? 32 - __builtin_clz((unsigned)number - 1) : 0);
    const struct divisor divisor = {(uint32_t)(((uint64_t)1 << shift) / (uint64_t)number + 1),
                                    shift};
    return divisor;
}

/* Exact for any index that is not negative. */
ROW int divided(int index, struct divisor by)
{
    return (int)((uint64_t)(uint32_t)index * by.factor >> by.shift);
}
