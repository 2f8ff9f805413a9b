/* Both kinds of multigrid smooth by two l1-Jacobi sweeps. Their weights are the reciprocals of the
 * roots of Chebyshev's polynomial of degree 2 on [0.18, 1]. */
#pragma once

#define FIRST_WEIGHT (1 / 0.88F)
#define SECOND_WEIGHT (1 / 0.30F)
