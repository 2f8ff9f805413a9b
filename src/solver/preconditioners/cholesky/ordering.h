/* Finding a band in disguise: an order of the rows in which the half-bandwidth is small. */
#pragma once

#include "kernels/cholesky/kernels.h"
#include "solver/matrix/stored.h"

/* Up to here an exact factorisation costs at most about twice what multigrid does on an easy grid,
 * and no coefficients can slow it. */
enum { NARROW_BAND = 32 };

/* The half-bandwidth once the matrix is folded as a ring, which its offsets alone tell. */
int64_t folded_width(const struct stored_matrix *a);

/* Returns the half-bandwidth in the order that it found, or 0 if it found none within `widest`. */
int find_band_order(struct arena *memory, const struct stored_matrix *a, int widest,
                    struct band_order *order);

/* Whether a rank's window alone proves that there is none. */
bool is_surely_wider(const struct stored_matrix *a, int widest);

/* cholesky.c shares these with gathered.c. */
#define CHOLESKY_PACE 0.08
struct preconditioner;
void say_too_wide(struct preconditioner *m, int64_t width);
