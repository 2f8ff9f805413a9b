/* The smoother's copy of a matrix of blocks has 8 bits for each entry: a sign, 4 bits of exponent
 * and 3 of fraction. A word of 32 bits holds these codes for one column of up to four lines. */
#pragma once

#include "kernels/amg/sparse.h"

/* A code is these bits of a float that is CODE_UNIT times too small. */
#define CODE_BITS ((int32_t)0x87F00000)
#define CODE_UNIT 0x1p112F
#define LEAST_CODED 0x1p-14F /* below this, that float would be subnormal */

/* The nearest code to a value of at most 1 in size, in its place for line r. */
ROW uint32_t encoded(float value, int r)
{
    const float size = fabs(value) >= LEAST_CODED ? fabs(value) : 0, small = size * (1 / CODE_UNIT);
    const uint32_t code = (uint32_t)(value < 0) << 7 | (word_of(small) + (1 << 19)) >> 20;
    return code << (24 - 8 * (r % CODES_IN_WORD));
}

/* The bits of the small float for line r. The word may be a vector, if `signed_type` is one. */
#define SMALL_FLOAT(signed_type, word, r) \
    ((signed_type)((word) << 8 * ((r) % CODES_IN_WORD)) >> 4 & CODE_BITS)
