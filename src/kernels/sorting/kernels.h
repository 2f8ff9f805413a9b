/* The integer work that lays sparse rows out: prefix sums, and sorting within rows. */
#pragma once

#include "kernels/runtime/step.h"

enum { CHUNK = 256 };

/* A row of these kernels is a chunk of the counts. */
struct scan {
    int64_t *counts, length;
    int64_t *chunk_sums; /* NULL if there is one chunk */
    int64_t first;       /* is added to every sum */
};

struct keyed_rows {
    const int64_t *starts;
    uint64_t *keys;
};

// clang-format off
#define SORTING_KERNELS(KERNEL)                                        \
    KERNEL(SUM_CHUNKS,  sum_chunk_row,  scan,       WARP_FORM,  TEAMS) \
    KERNEL(SCAN_CHUNKS, scan_chunk_row, scan,       WARP_FORM,  TEAMS) \
    KERNEL(SORT_ROWS,   sort_row,       keyed_rows, TEAM_FORMS, TEAMS)
// clang-format on

SORTING_KERNELS(DECLARE_F64)
