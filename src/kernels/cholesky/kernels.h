/* A band Cholesky factorisation by block cyclic reduction, and its kernels.
 *
 * Cut into blocks one half-bandwidth wide, numbered from 1, the matrix is block tridiagonal. The
 * level with stride s eliminates the odd multiples of s, all at once, which leaves a block
 * tridiagonal matrix on the even multiples. */
#pragma once

#include "kernels/matrix/matrix.h"

enum { WIDEST_BAND = 64, WIDEST_UNROLLED = 2 };

/* Row k of the band is the matrix's rows[k], and `places` is the inverse. Both may be NULL. */
struct band_order {
    int *rows, *places;
};

struct folding {
    int n;
    struct band_order order;
};

enum { PROBES = 32, PROBE_LEVELS = 40, PROBE_ROWS = 1 + PROBE_LEVELS * 2 * WIDEST_BAND };

struct probing {
    struct matrix a;
    int most_in_level;
    unsigned *reached; /* a bit for each probe, at each row */
    int *queues;       /* PROBE_ROWS for each probe */
    int *wide;
};

struct cyclic_reduction {
    struct matrix a;
    struct band_order order;
    int width, blocks, stride;
    int lanes; /* consecutive rows of a step that work on one block, as a team */

    /* Each block has `width` rows of [left | middle | right]. Before its level, these are its
     * entries of the matrix. After it the middle is U, with U'U the block and with reciprocals on
     * its diagonal, and the sides have been multiplied by the inverse of U'. */
    double *factors;
    double boost; /* the diagonal is multiplied by this */
    int *indefinite;

    struct array r;
    double *z; /* in the band's order, and padded to whole blocks */
};

/* The form is the width, where that is unrolled. A team is then one lane. */
#define WIDTH_FORMS(F) F(ANY) F(1) F(2)

#define PROBE_FORMS(F) GENERAL_FORMS(F, WHOLE_WARP)

// clang-format off
#define CHOLESKY_KERNELS(KERNEL)                                           \
    KERNEL(FOLD_RING, fold_ring_row, folding,          ONE_FORM,    0)     \
    KERNEL(PROBE,     probe_row,     probing,          PROBE_FORMS, TEAMS) \
    KERNEL(FACTOR,    factor_row,    cyclic_reduction, WIDTH_FORMS, 0)     \
    KERNEL(FORWARD,   forward_row,   cyclic_reduction, WIDTH_FORMS, 0)     \
    KERNEL(BACKWARD,  backward_row,  cyclic_reduction, WIDTH_FORMS, 0)
// clang-format on

CHOLESKY_KERNELS(DECLARE_F64)
