/* The kernels that only several ranks need: sums and moves across them, and turning a window's row
 * numbers into the whole system's and back. */
#pragma once

#include "kernels/known/kernels.h"
#include "kernels/matrix/matrix.h"
#include "kernels/ranks/numbering.h"

/* See runtime/share.h. */
struct share {
    int first_tile;               /* the rank's first in a step, */
    int64_t start_tile, end_tile; /* and its own among those of the whole system */
    int blocks, words;            /* the second is the length of one total's record */
    const int *places;            /* where each block's words start in it */
    int64_t *records, *on_host;
    double *block_sums;
};

/* A row is one block of one total. */
struct recording {
    struct share share;
    const double *partials;
    int pitch, block_pitch, traits;
};

/* to[i] = from[index[i]], or a plain copy without the index. A row is one unit of an element. */
struct copying {
    void *to;
    const void *from;
    const int64_t *index;
    int64_t units; /* in an element */
    int64_t first; /* the unit that row 0 copies */
};
enum { IN_WORDS = OWN_FLAG, IN_QUADS = OWN_FLAG << 1 }; /* a unit has 4 or 16 bytes, not one */

/* An array of row numbers, in groups. A row is one of those. */
struct renumbering {
    struct numbering rows;
    int *numbers;
    int together, apart;
    int64_t *strangers; /* how many are not the rank's own, and then as many of those as fit */
    int64_t room;
};

/* The distances from the diagonal at which the own rows have entries. */
struct outlining {
    struct matrix a;
    struct border border;
    struct numbering rows;
    uint8_t *near; /* marks those that are less than a.n */
    int64_t *far;  /* lists the others, as `strangers` does */
    int64_t room;
};
enum { OUTLINE_NONZEROS, OUTLINE_REACH };

/* The own rows, from 0, with the columns of the whole system. */
struct exporting {
    struct matrix a;
    struct numbering rows;

    /* As CSR. Until there are columns, this only counts each row's entries into its start. */
    int64_t *starts;
    int *columns;
    double *values;

    /* Or the diagonals at these offsets, laid out as in struct matrix. */
    const int64_t *offsets;
    int uppers;
    int64_t pitch;
};

#define COPYING_FORMS(F) F(ANY) F(IN_WORDS) F(IN_QUADS)

// clang-format off
#define RANKS_KERNELS(KERNEL)                                                                      \
    KERNEL(FILL_RECORDS,     fill_record_row,      recording,   WARP_FORM,     TEAMS)              \
    KERNEL(READ_RECORDS,     read_record_row,      recording,   WARP_FORM,     TEAMS)              \
    KERNEL(COPY_ELEMENTS,    copy_element_row,     copying,     COPYING_FORMS, 0)                  \
    KERNEL(LIST_STRANGERS,   list_stranger_row,    renumbering, ONE_FORM,      0)                  \
    KERNEL(TO_WINDOW,        to_window_row,        renumbering, ONE_FORM,      0)                  \
    KERNEL(FROM_WINDOW,      from_window_row,      renumbering, ONE_FORM,      0)                  \
    KERNEL(NUMBER_ROWS,      number_own_row,       renumbering, ONE_FORM,      0)                  \
    KERNEL(OUTLINE_ROWS,     outline_row,          outlining,   ANY_STORAGE,                       \
           SUMS(OUTLINE_NONZEROS) | MAXIMA(OUTLINE_REACH))                                         \
    KERNEL(EXPORT_ROWS,      export_row,           exporting,   ANY_STORAGE,   0)                  \
    KERNEL(EXPORT_DIAGONALS, export_diagonals_row, exporting,   ANY_STORAGE,   0)
// clang-format on

RANKS_KERNELS(DECLARE_F64)
