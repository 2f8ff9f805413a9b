/* What users call the arrays of a sparse matrix, or the columns of a table of its entries. */
#pragma once

#define VALUE_NAMES "data", "values", "vals", "val", "value", "nzval"
#define ROW_NAMES \
    "row", "rows", "row_idx", "row_ind", "row_index", "row_indices", "rowidx", "rowind", "rowval"
#define COLUMN_NAMES                                                                      \
    "col", "cols", "columns", "col_idx", "col_ind", "col_index", "col_indices", "colidx", \
        "colind", "colval"
