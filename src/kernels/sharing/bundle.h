/* Reading the same entry of each vector of a bundle. */
#pragma once

#include "kernels/runtime/row.h"
#include "kernels/sharing/kernels.h"

#define FOR_SHARERS(k) FOR_UNROLLED(int k = 0; k < SHARERS; k++)

ROW real entry_of(const struct bundle *x, int k, int i)
{
    return ON_GPU ? AT(x->each[k], i) : AT(x->interleaved, (int64_t)i * SHARERS + k);
}

ROW struct row interleave_row(const struct bundle *x, int i, UNUSED int form)
{
    FOR_SHARERS(k)
        ((real *)x->interleaved)[(int64_t)i * SHARERS + k] = AT(x->each[k], i);
    return empty_row();
}
