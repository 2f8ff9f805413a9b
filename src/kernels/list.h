/* Every kernel: its name, its row function, its member of `union inputs`, the forms that it is
 * compiled for besides ANY, and its outputs. Both back ends stamp their loops from these lists. */
#ifndef KERNELS_LIST_H
#define KERNELS_LIST_H

// clang-format off
#define NARROW_BANDS(F, id)  F(id, 1) F(id, 2) F(id, 3) F(id, 4)
#define NARROW_TABLES(F, id) F(id, TABLE | 2) F(id, TABLE | 3) F(id, TABLE | 4)
#define STORED_FORMS(F, id)  NARROW_BANDS(F, id) F(id, 13) F(id, SLICED)
#define PRODUCT_FORMS(F, id) STORED_FORMS(F, id) NARROW_TABLES(F, id) F(id, TABLE | 13)
#define ADVANCE_FORMS(F, id) NARROW_BANDS(F, id) NARROW_TABLES(F, id) F(id, SLICED)
#define DESCEND_FORMS(F, id) NARROW_TABLES(F, id) F(id, NO_MATRIX)
#define TABLED_FORMS(F, id)  F(id, 2) F(id, 3) F(id, 4) F(id, 13)
#define STENCIL_FORMS(F, id) TABLED_FORMS(F, id) F(id, 7) F(id, WRAPPED)
#define AXES_FORMS(F, id)    F(id, 3) F(id, 4) F(id, 7)
#define AXIS_FORMS(F, id)    F(id, 1) F(id, 2) F(id, 4)
#define WIDTH_FORMS(F, id)   F(id, 1) F(id, 2)

/* With a row table q is not stored: DESCEND forms it again. */
#define AND_Q(stores) ((stores) + !(form & TABLE))

/*                                                                 stores, narrow, sums, maxima */
#define SHARED_KERNELS(PLAIN, SHAPED)                                                              \
    SHAPED(SPMV,           spmv_row,           product,   PRODUCT_FORMS, 1, 0, 0, 0)               \
    PLAIN (AXPY,           axpy_row,           vectors,                  1, 0, 0, 0)               \
    PLAIN (DOT,            dot_row,            vectors,                  0, 0, 1, 0)               \
    PLAIN (SUM,            sum_row,            vectors,                  0, 0, 1, 0)               \
    PLAIN (CONVERT,        convert_row,        vectors,                  1, 0, 0, 0)               \
    PLAIN (BEGIN,          begin_row,          system,                   4, 0, 0, 0)               \
    SHAPED(DESCEND,        descend_row,        iteration, DESCEND_FORMS, 1, 0, 1, 0)               \
    SHAPED(DESCEND_NARROW, descend_row,        iteration, DESCEND_FORMS, 1, 1, 1, 0)               \
    SHAPED(DESCEND_JACOBI, descend_jacobi_row, iteration, DESCEND_FORMS, 2, 0, 2, 0)               \
    SHAPED(ADVANCE,        advance_row,        iteration, ADVANCE_FORMS, AND_Q(2), 0, 1, 0)        \
    SHAPED(ADVANCE_NARROW, advance_narrow_row, iteration, ADVANCE_FORMS, AND_Q(2), 0, 1, 0)        \
    SHAPED(ADVANCE_EVEN,   advance_even_row,   iteration, ADVANCE_FORMS, AND_Q(1), 0, 1, 0)        \
    SHAPED(ADVANCE_ODD,    advance_odd_row,    iteration, ADVANCE_FORMS, AND_Q(2), 0, 1, 0)        \
    PLAIN (TURN,           turn_row,           iteration,                2, 0, 0, 0)               \
    PLAIN (TURN_NARROW,    turn_narrow_row,    iteration,                2, 0, 0, 0)               \
    PLAIN (TURN_EVEN,      turn_even_row,      iteration,                1, 0, 0, 0)               \
    PLAIN (TURN_ODD,       turn_odd_row,       iteration,                2, 0, 0, 0)               \
    SHAPED(MULTIPLY,       multiply_row,       product,   PRODUCT_FORMS, 1, 0, 1, 0)

#define DOUBLE_KERNELS(PLAIN, SHAPED)                                                              \
    PLAIN (FIND_UNTIDY,      find_untidy_row,      inspection,              0, 0, 0, 1)            \
    PLAIN (INSPECT_ENTRIES,  inspect_entries_row,  inspection,              0, 0, 3, 5)            \
    PLAIN (INSPECT_DIAGONAL, inspect_diagonal_row, inspection,              0, 0, 1, 3)            \
    PLAIN (STORE_DIAGONALS,  store_diagonals_row,  storing,                 0, 0, 0, 0)            \
    PLAIN (COUNT_TERMS,      count_terms_row,      slicing,                 0, 0, 0, 1)            \
    PLAIN (PLACE_TERMS,      place_terms_row,      slicing,                 0, 0, 0, 0)            \
    SHAPED(SURVEY_ROWS,      survey_rows_row,      product,   STORED_FORMS, 0, 0, 3, 4)            \
    SHAPED(CLASSIFY,         classify_row,         row_kinds, TABLED_FORMS, 0, 0, 0, 0)            \
    SHAPED(CONFIRM_KIND,     confirm_kind_row,     row_kinds, TABLED_FORMS, 0, 0, 0, 0)            \
    PLAIN (SURVEY_RHS,       survey_rhs_row,       system,                  0, 0, 0, 4)            \
    PLAIN (START,            start_row,            system,                  2, 0, 3, 0)            \
    PLAIN (PROPOSE,          propose_row,          system,                  1, 0, 0, 0)            \
    SHAPED(RESIDUAL,         residual_row,         system,    STORED_FORMS, 1, 0, 4, 2)            \
    PLAIN (KEEP,             keep_row,             system,                  1, 0, 0, 0)            \
    SHAPED(FIT_GRID,         fit_grid_row,         finest,    STORED_FORMS, 0, 0, 0, 0)            \
    SHAPED(LOAD_FINEST,      load_finest_row,      finest,    STORED_FORMS, 0, 0, 0, 0)            \
    SHAPED(FACTOR,           factor_row,           reduction, WIDTH_FORMS,  0, 0, 0, 0)            \
    SHAPED(FORWARD,          forward_row,          reduction, WIDTH_FORMS,  0, 0, 0, 0)            \
    SHAPED(BACKWARD,         backward_row,         reduction, WIDTH_FORMS,  0, 0, 0, 0)

/* On small levels, a GPU runs a series of these as one kernel. */
#define CYCLE_KERNELS(SHAPED)                                                                      \
    SHAPED(PRESMOOTH, presmooth_row, smoothing, STENCIL_FORMS, 1, 0, 0, 0)                         \
    SHAPED(SWEEP,     sweep_row,     smoothing, STENCIL_FORMS, 1, 0, 0, 0)                         \
    SHAPED(DEFECT,    defect_row,    smoothing, STENCIL_FORMS, 1, 0, 0, 0)                         \
    SHAPED(RESTRICT,  restrict_row,  transfer,  AXES_FORMS,    0, 0, 0, 0)                         \
    SHAPED(PROLONG,   prolong_row,   transfer,  AXES_FORMS,    0, 0, 0, 0)

#define SINGLE_KERNELS(PLAIN, SHAPED)                                                              \
    CYCLE_KERNELS(SHAPED)                                                                          \
    SHAPED(LAST_SWEEP,   last_sweep_row,   smoothing, STENCIL_FORMS, 1, 0, 1, 0)                   \
    PLAIN (SUM_COUPLED,  sum_coupled_row,  smoothing,                0, 0, 2, 0)                   \
    PLAIN (REMOVE_MEAN,  remove_mean_row,  smoothing,                1, 0, 0, 0)                   \
    SHAPED(SURVEY_LEVEL, survey_level_row, smoothing, STENCIL_FORMS, 1, 0, 4, 1)                   \
    SHAPED(WEIGH,        weigh_row,        halving,   STENCIL_FORMS, 0, 0, 0, 0)                   \
    SHAPED(GALERKIN,     galerkin_row,     halving,   AXIS_FORMS,    0, 0, 0, 0)

#define KERNELS(PLAIN, SHAPED)                                                                     \
    SHARED_KERNELS(PLAIN, SHAPED) DOUBLE_KERNELS(PLAIN, SHAPED) SINGLE_KERNELS(PLAIN, SHAPED)
// clang-format on

#endif
