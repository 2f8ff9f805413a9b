#include "verify/compare.h"

#include <math.h>

#include "generate/require.h"
#include "verify/trial.h"

double *their_product(const struct trial *t, const double *x, cgsolve_precision precision)
{
    void *from = upload_reals(t->device, x, t->n, precision);
    void *to = device_array(t->device, t->n, real_size(precision));
    struct vendor_product product =
        vendor_product_create(&t->vendor, t->csr, VENDOR_CSR, precision, from, to);
    vendor_multiply(&product);
    double *y = download_reals(t->device, to, t->n, precision);
    vendor_product_destroy(&product);
    cgsolve_device_free(t->device, to);
    cgsolve_device_free(t->device, from);
    return y;
}

int weigh_row(const cgsolve_matrix *csr, int i, const double *x, double *weight)
{
    const int32_t *pointers = csr->pointers;
    const int32_t *columns = csr->columns;
    const double *values = csr->values;
    *weight = 0;
    for (int32_t k = pointers[i]; k < pointers[i + 1]; k++)
        *weight += fabs(values[k] * (x ? x[columns[k]] : 1));
    return pointers[i + 1] - pointers[i];
}

struct verdict compare_with_vendor(cgsolve_device *device, const cgsolve_matrix *csr,
                                   cgsolve_precision precision)
{
    const bool single = precision == CGSOLVE_SINGLE;
    struct trial trial = {.vendor = vendor_open(device),
                          .device = device,
                          .csr = csr,
                          .n = (int)csr->n,
                          .precision = precision,
                          .roundoff = single ? FLT_EPSILON / 2 : DOUBLE_ROUNDOFF,
                          .underflow = single ? FLT_MIN : DBL_MIN};
    struct verdict verdict;
    compare_blocks(&trial, &verdict);
    compare_solves(&trial, &verdict);
    vendor_close(&trial.vendor);
    return verdict;
}
