/* cuSPARSE's product of a matrix and a vector, from CSR or sliced ELL. */
#include <stdlib.h>

#include "generate/matrices.h"
#include "verify/check.h"
#include "verify/vendor.h"

static cudaDataType data_type(cgsolve_precision precision)
{
    return precision == CGSOLVE_SINGLE ? CUDA_R_32F : CUDA_R_64F;
}

static void store_csr(struct vendor_product *product, const cgsolve_matrix *csr)
{
    cgsolve_device *device = product->vendor->device;
    product->pointers = upload(device, csr->pointers, csr->n + 1, sizeof(int32_t));
    product->columns = upload(device, csr->columns, csr->entries, sizeof(int32_t));
    product->values = upload_reals(device, csr->values, csr->entries, product->precision);
    product->algorithm = CUSPARSE_SPMV_ALG_DEFAULT;
    CUSPARSE(cusparseCreateCsr(&product->matrix, csr->n, csr->n, csr->entries, product->pointers,
                               product->columns, product->values, CUSPARSE_INDEX_32I,
                               CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                               data_type(product->precision)));
}

#if VENDOR_HAS_SLICED_ELL
enum { SLICE = 32, PADDING_COLUMN = -1 };

/* Rows past the end, which fill the last slice, are empty. */
static int32_t row_length(const cgsolve_matrix *csr, int64_t i)
{
    const int32_t *pointers = csr->pointers;
    return i < csr->n ? pointers[i + 1] - pointers[i] : 0;
}

/* Where each slice starts, once its rows are padded to the longest of them. */
static int32_t *slice_starts(const cgsolve_matrix *csr, int64_t slices)
{
    int32_t *starts = host_array(slices + 1, sizeof *starts);
    starts[0] = 0;
    for (int64_t slice = 0; slice < slices; slice++) {
        int64_t longest = 0;
        for (int64_t i = slice * SLICE; i < (slice + 1) * SLICE; i++)
            if (row_length(csr, i) > longest)
                longest = row_length(csr, i);
        starts[slice + 1] = require_32_bits(starts[slice] + SLICE * longest);
    }
    return starts;
}

static void store_sliced_ell(struct vendor_product *product, const cgsolve_matrix *csr)
{
    const int64_t slices = (csr->n + SLICE - 1) / SLICE;
    int32_t *starts = slice_starts(csr, slices);
    const int64_t cells = starts[slices];
    int32_t *columns = host_array(cells, sizeof *columns);
    double *values = host_array(cells, sizeof *values);
    const int32_t *csr_pointers = csr->pointers;
    const int32_t *csr_columns = csr->columns;
    const double *csr_values = csr->values;
#pragma omp parallel for
    for (int64_t slice = 0; slice < slices; slice++)
        for (int32_t cell = starts[slice]; cell < starts[slice + 1]; cell++) {
            const int64_t i = slice * SLICE + cell % SLICE;
            const int32_t k = (cell - starts[slice]) / SLICE;
            const bool present = k < row_length(csr, i);
            columns[cell] = present ? csr_columns[csr_pointers[i] + k] : PADDING_COLUMN;
            values[cell] = present ? csr_values[csr_pointers[i] + k] : 0;
        }

    cgsolve_device *device = product->vendor->device;
    product->pointers = upload(device, starts, slices + 1, sizeof *starts);
    product->columns = upload(device, columns, cells, sizeof *columns);
    product->values = upload_reals(device, values, cells, product->precision);
    product->algorithm = CUSPARSE_SPMV_SELL_ALG1;
    CUSPARSE(cusparseCreateSlicedEll(&product->matrix, csr->n, csr->n, csr->entries, cells, SLICE,
                                     product->pointers, product->columns, product->values,
                                     CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                     CUSPARSE_INDEX_BASE_ZERO, data_type(product->precision)));
    free(values);
    free(columns);
    free(starts);
}
#else
static void store_sliced_ell(struct vendor_product *product, const cgsolve_matrix *csr)
{
    (void)product, (void)csr;
    quit(EXIT_SYSTEM, "this cuSPARSE has no sliced ELL");
}
#endif

/* The scalars of y = 1 Ax + 0 y. */
static const void *scalar(cgsolve_precision precision, int value)
{
    static const float floats[] = {0, 1};
    static const double doubles[] = {0, 1};
    return precision == CGSOLVE_SINGLE ? (const void *)&floats[value] : &doubles[value];
}

/* The three steps of a product differ only in their last argument. */
#define SPMV(step, product, last)                                                                 \
    CUSPARSE(step((product)->vendor->sparse, CUSPARSE_OPERATION_NON_TRANSPOSE,                    \
                  scalar((product)->precision, 1), (product)->matrix, (product)->x,               \
                  scalar((product)->precision, 0), (product)->y, data_type((product)->precision), \
                  (product)->algorithm, last))

struct vendor_product vendor_product_create(const struct vendor *vendor, const cgsolve_matrix *csr,
                                            enum vendor_format format, cgsolve_precision precision,
                                            void *x, void *y)
{
    struct vendor_product product = {.vendor = vendor, .precision = precision};
    if (format == VENDOR_CSR)
        store_csr(&product, csr);
    else
        store_sliced_ell(&product, csr);
    CUSPARSE(cusparseCreateDnVec(&product.x, csr->n, x, data_type(precision)));
    CUSPARSE(cusparseCreateDnVec(&product.y, csr->n, y, data_type(precision)));
    /* 0 y must be 0, whatever the memory held. */
    CUDA(cudaMemsetAsync(y, 0, csr->n * real_size(precision), vendor->stream));

    size_t bytes = 0;
    SPMV(cusparseSpMV_bufferSize, &product, &bytes);
    CUDA(cudaMalloc(&product.buffer, bytes + 1));
#if CUSPARSE_VERSION >= 12300 /* CUDA 12.4 */
    if (format == VENDOR_CSR)
        SPMV(cusparseSpMV_preprocess, &product, product.buffer);
#endif
    return product;
}

void vendor_multiply(const struct vendor_product *product)
{
    SPMV(cusparseSpMV, product, product->buffer);
}

void vendor_product_destroy(struct vendor_product *product)
{
    CUDA(cudaStreamSynchronize(product->vendor->stream));
    CUSPARSE(cusparseDestroySpMat(product->matrix));
    CUSPARSE(cusparseDestroyDnVec(product->x));
    CUSPARSE(cusparseDestroyDnVec(product->y));
    CUDA(cudaFree(product->buffer));
    cgsolve_device_free(product->vendor->device, product->pointers);
    cgsolve_device_free(product->vendor->device, product->columns);
    cgsolve_device_free(product->vendor->device, product->values);
}
