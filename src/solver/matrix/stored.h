/* The matrix on the device, and what is known of it. */
#pragma once

#include "kernels/matrix/kernels.h"
#include "kernels/runtime/backend.h"
#include "solver/matrix/operator.h"

/* So many offsets are always listed. */
enum { FEW_OFFSETS = 128 };

/* What preconditioners are chosen by. It is the same on all ranks. */
struct outline {
    int64_t n, nonzeros, half_bandwidth;
    int64_t uppers;         /* the diagonals above the main one that hold a nonzero, */
    const int64_t *offsets; /* and on the host their offsets, ascending after a 0; or NULL */
};

struct stored_matrix {
    struct arena memory;
    struct matrix reference;  /* in double, for the true residual and for set-up */
    struct matrix working;    /* the same, as it is best multiplied in the chosen precision */
    int64_t values;           /* in either, with the padding */
    struct properties known;  /* for solving; otherwise only the sign is set */
    cgsolve_callback product; /* all that there is, with n, of one that is matrix-free */
    int n;                    /* on several ranks, all of this is of the rank's window, */
    const struct partition *partition;
    const struct window *window;
    struct outline whole; /* but for this, `known`, `given` and `known_rows` */

    struct {
        int64_t nonzeros, diagonals, half_bandwidth;
    } given; /* the caller's counts. The rest are of what is stored, where known rows are empty. */
    int64_t nonzeros;
    int64_t known_rows;
    int uppers; /* as in the outline */
    int *offsets;
    int half_bandwidth;
    uint32_t warnings;
    bool was_on_host;
    int64_t bytes_needed; /* for solving, roughly, at the peak */
};

/* For solving, known rows are set aside. The rest is scaled, and refused if its diagonal shows it
 * to be indefinite. */
enum purpose { FOR_MULTIPLYING, FOR_SOLVING };

/* Fills in all but the working copy. Free a->memory even after a failure. With a partition, the
 * matrix is a rank's own rows, and that gets the window. */
void store_matrix(struct queue *queue, const cgsolve_matrix *matrix, enum purpose purpose,
                  struct partition *partition, struct stored_matrix *a);

void make_working_copy(struct stored_matrix *a, enum scalar type);

static inline struct matrix matrix_in(const struct stored_matrix *a, enum scalar type)
{
    return a->working.shape.real == type ? a->working : a->reference;
}

/* The parts of store_matrix. `staging` holds the source's arrays, if they are not the caller's.
 * The first three put canonical CSR, which is sorted and has its repeats summed, in their place. */
struct source canonicalise(struct arena *staging, const struct descriptor *d, struct source source);
struct source add_mirrors(struct arena *staging, const struct descriptor *d, struct source source);
struct source transposed(struct arena *staging, const struct descriptor *d, struct source source);
struct border take_border(struct arena *memory, const struct descriptor *d, struct source source,
                          const double *pivots);
struct totals check_entries(struct arena *staging, const struct descriptor *d,
                            struct validation *in);
struct totals check_main_diagonal(const struct stored_matrix *a, const struct validation *in);
struct source validate(struct arena *scratch, struct arena *staging, const struct descriptor *d,
                       struct source source, enum purpose purpose, struct stored_matrix *a);
bool fingerprints_cancel(const double *totals);
void make_room_for_diagonals(struct stored_matrix *a);
void store_sliced(struct arena *staging, const struct descriptor *d, struct source source,
                  struct stored_matrix *a);

/* ranks/outline.c. Sets `whole` and `given`. */
void outline_across_ranks(struct stored_matrix *a);

/* Gives the totals of SURVEY_ROWS. Returns false, with `a` as it was, for an unusual matrix. */
bool store_in_one_pass(const struct descriptor *d, struct source source, struct stored_matrix *a,
                       struct totals *rows);

/* scale.c. Of a source that has been checked, only the diagonal is sampled. The other two set the
 * exponent and the bottleneck, and the last also the extremes, which it takes as DIAGONAL_TINIEST
 * and the largest entry. */
struct sample take_sample(struct queue *queue, const struct source *source,
                          const struct window *window, bool checked);
void guess_scale(const struct sample *sample, struct properties *known);
void choose_scale(const struct sample *sample, double tiniest, double largest,
                  struct properties *known);

/* Whether diagonals are worth storing for this many nonzeros, in both triangles. */
static inline bool is_half_full(int64_t n, int uppers, int64_t nonzeros)
{
    return (uppers + 1.0) * (double)n <= (double)(nonzeros + n);
}

/* Each of the caller's diagonals is read beside its mirror, or beside our copy of it. */
static inline int diagonals_at_once(const struct queue *queue, const struct source *source, int all)
{
    const int arrays = queue->device->tuning.arrays_at_once;
    return source->stride == 1 && all > arrays ? arrays / 2 : all;
}

/* A step over the caller's rows, which have about this many entries in all. */
static inline struct shape source_shape(int rows, int64_t entries)
{
    return (struct shape){rows, F64, .row_cost = (int)smaller((double)entries / rows, rows)};
}

/* A step over them for a kernel that has USUAL_FORMS. */
static inline struct shape usual_shape(const struct source *s, struct shape shape)
{
    shape.form = usual_form(s);
    return shape;
}

/* A step over them with a team for each row. */
static inline struct shape source_teams(const struct source *s)
{
    struct shape shape = team_shape(s->n, F64, s->entries + (int64_t)s->count * s->n, NULL);
    shape.extents = (struct extents){s->pointers, s->wide_pointers};
    return shape;
}

/* The same for a kernel that has SOURCE_FORMS. */
static inline struct shape specialised_teams(const struct source *s)
{
    struct shape shape = source_teams(s);
    shape.form |= usual_form(s) & USUAL_CSR;
    return shape;
}
