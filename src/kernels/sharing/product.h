/* y = A x for each vector, as in spmv_row. */
#pragma once

#include "kernels/matrix/terms.h"
#include "kernels/sharing/bundle.h"

ROW struct row shared_spmv_row(const struct shared_product *in, int i, int form)
{
    const struct matrix *a = &in->each->a;
    const struct terms terms = terms_of(a, i, form);
#ifdef __CUDACC__
    if (a->tails && __any_sync(__activemask(), has_long_tail(&terms))) { /* takes the whole warp */
        FOR_ROLLED(int k = 0; k < in->x.count; k++)
            ((real *)in->each[k].y)[i] = row_product(a, in->each[k].x, i, form);
        return empty_row();
    }
#endif
    real sums[SHARERS] = EMPTY;
    FOR_TERMS(t, terms, form) {
        const struct term term = term_of(a, &terms, t, form);
        FOR_SHARERS(k)
            sums[k] = fma(term.value, entry_of(&in->x, k, term.column), sums[k]);
    }
    FOR_SHARERS(k)
        if (k < in->x.count)
            ((real *)in->each[k].y)[i] = sums[k];
    return empty_row();
}
