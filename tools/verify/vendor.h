/* Our operations, done by cuBLAS and cuSPARSE on the stream of one of our devices. Vectors are in
 * device memory, and so are results unless stated. Any failure quits. */
#pragma once

#include <cublas_v2.h>
#include <cusparse.h>

#include "cgsolve.h"

struct vendor {
    cgsolve_device *device;
    cudaStream_t stream;
    cublasHandle_t host_blas;   /* takes and gives scalars in host memory */
    cublasHandle_t device_blas; /* in device memory, so never waits */
    cusparseHandle_t sparse;
    void *workspace;
};

/* Makes the device's GPU the current one. */
struct vendor vendor_open(cgsolve_device *device);
void vendor_close(struct vendor *vendor);

/* ---- Vectors --------------------------------------------------------------------------------- */

void vendor_axpy(const struct vendor *vendor, cgsolve_precision precision, int n, double alpha,
                 const void *x, void *y);
void vendor_scale(const struct vendor *vendor, cgsolve_precision precision, int n, double alpha,
                  void *x);

/* The result has the vectors' precision. cuBLAS has no signed sum, only that of magnitudes. */
void vendor_dot(const struct vendor *vendor, cgsolve_precision precision, int n, const void *x,
                const void *y, void *result);
void vendor_asum(const struct vendor *vendor, cgsolve_precision precision, int n, const void *x,
                 void *result);

/* Waits for the result, and returns it. */
double vendor_host_dot(const struct vendor *vendor, cgsolve_precision precision, int n,
                       const void *x, const void *y);

/* ---- Matrices -------------------------------------------------------------------------------- */

/* Sliced ELL came with cuSPARSE 12.1, which is in CUDA 12.1 Update 1. */
#define VENDOR_HAS_SLICED_ELL (CUSPARSE_VERSION >= 12100)

enum vendor_format { VENDOR_CSR, VENDOR_SLICED_ELL };

/* How many of those, from the first, this cuSPARSE has. */
#define VENDOR_FORMATS (VENDOR_HAS_SLICED_ELL ? 2 : 1)

/* y = Ax, for one matrix and one pair of vectors. */
struct vendor_product {
    const struct vendor *vendor;
    cgsolve_precision precision;
    cusparseSpMVAlg_t algorithm;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t x, y;
    void *pointers, *columns, *values, *buffer;
};

/* `csr` is in host memory, and as problem_csr makes it. */
struct vendor_product vendor_product_create(const struct vendor *vendor, const cgsolve_matrix *csr,
                                            enum vendor_format format, cgsolve_precision precision,
                                            void *x, void *y);
void vendor_multiply(const struct vendor_product *product);
void vendor_product_destroy(struct vendor_product *product);
