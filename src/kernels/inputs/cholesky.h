/* A band Cholesky factorisation by block cyclic reduction, and the inputs of its kernels.
 *
 * Cut into blocks one half-bandwidth wide, numbered from 1, the matrix is block tridiagonal. The
 * level with stride s eliminates the odd multiples of s, all at once, which leaves a block
 * tridiagonal matrix on the even multiples. */
#ifndef KERNELS_INPUTS_CHOLESKY_H
#define KERNELS_INPUTS_CHOLESKY_H

#include "kernels/inputs/matrix.h"

enum { WIDEST_BAND = 64, WIDEST_UNROLLED = 2 };

struct reduction {
    struct shape shape; /* the form is the width, where that is unrolled; a team is then one lane */
    struct matrix a;
    int width, blocks, stride;
    int lanes; /* consecutive rows of a step that work on one block, as a team */

    /* Each block has `width` rows of [left | middle | right]. Before its level, these are its
     * entries of the matrix. After it the middle is U, with U'U the block and with reciprocals on
     * its diagonal, and the sides have been multiplied by the inverse of U'. */
    double *factors;
    double boost; /* the diagonal is multiplied by this */
    int *indefinite;

    const void *r;
    bool single; /* r holds floats */
    double *z;   /* padded to whole blocks */
};

#endif
