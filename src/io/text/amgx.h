/* AmgX extends Matrix Market. A comment such as "%%AMGX 1 1 rhs" says what follows the entries. */
#pragma once

#include "io/text/lines.h"

struct amgx {
    int64_t base;
    int64_t block; /* the side of one */
    bool has_diagonal, has_rhs, has_solution;
};

#define NO_AMGX ((struct amgx){.base = 1, .block = 1})

/* Takes note of the line in hand, if it is AmgX's. */
void read_amgx_comment(struct lines *lines, struct amgx *amgx);

/* The last item is the matrix. Adds its diagonal to it, and the vectors beside it. */
bool read_amgx_tail(struct contents *contents, struct lines *lines, struct amgx amgx);
