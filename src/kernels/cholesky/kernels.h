/* A band Cholesky factorisation in two stages, and its kernels.
 *
 * The rows are cut into chunks. A chunk's first w rows, for a half-bandwidth of w, are its
 * separator. The others are its interior, which touches no other interior, so all the interiors are
 * eliminated at once, each row by row. That leaves a block tridiagonal matrix on the separators.
 *
 * Cyclic reduction factors that. With the blocks numbered from 1, the level with stride s
 * eliminates the odd multiples of s, which leaves a block tridiagonal matrix on the even multiples.
 */
#pragma once

#include "kernels/matrix/matrix.h"

enum { WIDEST_BAND = 64, WIDEST_UNROLLED = 2 };

/* The most rows in a chunk, and in as many widths. */
enum { LONGEST_CHUNK = 1024, MOST_WIDTHS = 32 };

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

/* Copies the matrix in the band's order: entry (k, k + d) goes to diagonals[d * pitch + k]. */
struct band_copy {
    struct matrix a;
    struct band_order order;
    double *diagonals;
    int64_t pitch;
};

/* Chunks lie in groups, whose factors are interleaved, as lanes work on them side by side. Row p of
 * an interior has the reciprocal of its pivot, and then w multipliers: A = LDL', and they are
 * column p of L. A row of a separator has, in their place, its entries of A towards the interior.
 */
struct chunks {
    int n, width, length, count;
    double *factors;
};

/* What tells a sound pivot from one that has vanished or is negative. */
struct pivoting {
    double rounding; /* the share of a diagonal entry that a chunk's errors may reach */
    int *indefinite;
};

struct chunk_factoring {
    struct chunks chunks;
    const double *diagonals[WIDEST_BAND + 1]; /* by their offsets, and NULL where all are zeros */
    double boost;                             /* the main one is multiplied by this */
    struct pivoting pivoting;
    double *blocks; /* of the cyclic reduction */
    void *scratch;  /* front_bytes for each worker */
};

/* Solves in each interior, with the separators' unknowns at zero, and leaves the residual at the
 * separators: the sum of `separators` and, from the chunk before, of `spills`. With the form
 * SEPARATORS_KNOWN it takes their unknowns from `separators` instead, and stores z. */
enum { SEPARATORS_KNOWN = OWN_FLAG };
struct chunk_solving {
    struct chunks chunks;
    const int *rows; /* of the band's order */
    struct array r, z;
    double *separators, *spills;
};

enum { WHOLE_BLOCK = 256 }; /* of a GPU's threads, which may be one team while factoring */

struct cyclic_reduction {
    struct chunks chunks; /* there is a block for each */
    int stride;
    int lanes; /* consecutive rows of a step that work on one block, as a team */

    /* Each block has w rows of [left | middle | right]. Before its level, these are its entries of
     * the matrix. After it the middle is U, with U'U the block and with reciprocals on its
     * diagonal, and the sides have been multiplied by the inverse of U'.
     *
     * At first the left holds instead what the chunk before adds to the middle. The first block
     * gets that of the last chunk, which is zeros. */
    double *blocks;
    const double *diagonal; /* of the band, while it is factored */
    struct pivoting pivoting;

    double *z;
    const double *spills;
};

/* The form is the width, where that is unrolled. A team is then one lane. */
#define WIDTH_FORMS(F) F(ANY) F(1) F(2)

#define PROBE_FORMS(F) GENERAL_FORMS(F, WHOLE_WARP)

// clang-format off
#define CHOLESKY_KERNELS(KERNEL)                                           \
    KERNEL(FOLD_RING, fold_ring_row, folding,          ONE_FORM,    0)     \
    KERNEL(PROBE,     probe_row,     probing,          PROBE_FORMS, TEAMS) \
    KERNEL(COPY_BAND, copy_band_row, band_copy,        ANY_STORAGE, 0)     \
    KERNEL(FACTOR,    factor_row,    cyclic_reduction, WIDTH_FORMS, 0)     \
    KERNEL(FORWARD,   forward_row,   cyclic_reduction, WIDTH_FORMS, 0)     \
    KERNEL(BACKWARD,  backward_row,  cyclic_reduction, WIDTH_FORMS, 0)
// clang-format on

CHOLESKY_KERNELS(DECLARE_F64)

/* These have no row function, and are written for each back end. A step has the band's rows. */
DECLARE_F64(FACTOR_CHUNKS, , chunk_factoring, )
DECLARE_F64(SOLVE_CHUNKS, , chunk_solving, )
