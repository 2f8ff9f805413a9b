/* SpMV, axpy, dot and sum beside the vendor's, on random vectors. */
#include <math.h>
#include <stdlib.h>

#include "generate/random.h"
#include "generate/require.h"
#include "verify/trial.h"

/* The same values on the host, as doubles, and on the device, in the trial's precision. */
struct vector {
    double *host;
    void *device;
};

/* Each value is in [-1, 1), or only its sign. Different seeds give different vectors. */
static struct vector random_vector(const struct trial *t, int seed, bool signs)
{
    double *values = host_array(t->n, sizeof *values);
    for (int i = 0; i < t->n; i++) {
        const double value = 2 * uniform((uint64_t)seed * t->n + i) - 1;
        values[i] = signs                            ? copysign(1, value)
                    : t->precision == CGSOLVE_SINGLE ? (float)value
                                                     : value;
    }
    return (struct vector){values, upload_reals(t->device, values, t->n, t->precision)};
}

static struct vector ones(const struct trial *t)
{
    double *values = host_array(t->n, sizeof *values);
    for (int i = 0; i < t->n; i++)
        values[i] = 1;
    return (struct vector){values, upload_reals(t->device, values, t->n, t->precision)};
}

static void release(const struct trial *t, struct vector vector)
{
    free(vector.host);
    cgsolve_device_free(t->device, vector.device);
}

/* Keeps whichever is nearer to its bound. NaN is beyond any. */
static void keep_worst(struct difference *worst, double value, double bound)
{
    if (!isnan(worst->value) && !(value / bound < worst->value / worst->bound))
        *worst = (struct difference){value, bound};
}

static struct difference compare_spmv(const struct trial *t)
{
    const struct vector x = random_vector(t, 0, false);
    const struct vector y = random_vector(t, 1, false);
    cgsolve_operator *a;
    REQUIRE(cgsolve_operator_create(t->device, t->csr, t->precision, &a, &error));
    REQUIRE(cgsolve_spmv(a, x.device, y.device, &error));
    double *ours = download_reals(t->device, y.device, t->n, t->precision);
    double *theirs = their_product(t, x.host, t->precision);

    struct difference worst = {0, 1};
    for (int i = 0; i < t->n; i++) {
        double weight;
        const int roundings = weigh_row(t->csr, i, x.host, &weight) + 1; /* one for storing A */
        keep_worst(&worst, fabs(ours[i] - theirs[i]),
                   2 * roundings * (t->roundoff * weight + t->underflow));
    }
    free(theirs);
    free(ours);
    cgsolve_operator_destroy(a);
    release(t, y);
    release(t, x);
    return worst;
}

static struct difference compare_axpy(const struct trial *t)
{
    const double alpha = -0.7;
    const struct vector x = random_vector(t, 0, false);
    const struct vector y = random_vector(t, 1, false);
    const struct vector their_y = random_vector(t, 1, false);
    REQUIRE(cgsolve_axpy(t->device, t->precision, t->n, alpha, x.device, y.device, &error));
    vendor_axpy(&t->vendor, t->precision, t->n, alpha, x.device, their_y.device);
    double *ours = download_reals(t->device, y.device, t->n, t->precision);
    double *theirs = download_reals(t->device, their_y.device, t->n, t->precision);

    struct difference worst = {0, 1};
    for (int i = 0; i < t->n; i++) {
        const double weight = fabs(alpha * x.host[i]) + fabs(y.host[i]);
        keep_worst(&worst, fabs(ours[i] - theirs[i]),
                   2 * 2 * (t->roundoff * weight + t->underflow));
    }
    free(theirs);
    free(ours);
    release(t, their_y);
    release(t, y);
    release(t, x);
    return worst;
}

/* cuBLAS has no signed sum, so ours is held against its dot with ones. */
static struct difference compare_reduction(const struct trial *t, bool is_sum, bool signs)
{
    const struct vector x = random_vector(t, 0, signs);
    const struct vector y = is_sum ? ones(t) : random_vector(t, 1, signs);
    double ours;
    if (is_sum)
        REQUIRE(cgsolve_sum(t->device, t->precision, t->n, x.device, &ours, &error));
    else
        REQUIRE(cgsolve_dot(t->device, t->precision, t->n, x.device, y.device, &ours, &error));
    const double theirs = vendor_host_dot(&t->vendor, t->precision, t->n, x.device, y.device);

    double weight = 0;
    for (int i = 0; i < t->n; i++)
        weight += fabs(x.host[i] * y.host[i]);
    release(t, y);
    release(t, x);
    const bool exact = signs && t->n * t->roundoff <= 1; /* every partial sum is a small integer */
    const double bound = t->n * (t->roundoff + DOUBLE_ROUNDOFF) * weight; /* ours is in double */
    return (struct difference){fabs(ours - theirs), exact ? 0 : bound};
}

void compare_blocks(const struct trial *t, struct verdict *verdict)
{
    verdict->differences[COMPARE_SPMV] = compare_spmv(t);
    verdict->differences[COMPARE_AXPY] = compare_axpy(t);
    verdict->differences[COMPARE_DOT] = compare_reduction(t, false, false);
    verdict->differences[COMPARE_SUM] = compare_reduction(t, true, false);
    verdict->differences[COMPARE_EXACT_DOT] = compare_reduction(t, false, true);
    verdict->differences[COMPARE_EXACT_SUM] = compare_reduction(t, true, true);
}
