/* Finding what the caller's matrix holds, and refusing it with the reason if it will not do. */
#include "solver/matrix/stored.h"

/* Up to this half-bandwidth the offsets are simply listed. Beyond it they are counted first, and
 * listed if they are few, or could be stored as diagonals. */
enum { SHORT_REACH = 1 << 17 };

/* The fault of one row, found by checking it again alone. */
static struct fault fault_of(struct arena *scratch, struct validation in, int row, bool not_finite)
{
    struct fault fault = {0};
    in.first_row = row;
    in.not_finite = arena_zeros(scratch, 1, sizeof fault);
    in.asymmetric = arena_zeros(scratch, 1, sizeof fault);
    queue_run(scratch->queue, STEP(CHECK_ENTRIES, vector_shape(1, F64), in));
    queue_copy(scratch->queue, &fault, not_finite ? in.not_finite : in.asymmetric, sizeof fault);
    return fault;
}

static bool lacks_a_triangle(const double *totals)
{
    return totals[ENTRIES_ABOVE] == 0 || totals[ENTRIES_BELOW] == 0;
}

static int64_t in_whole(const struct window *window, int i)
{
    return window ? global_of(&window->on_host, i) : i;
}

/* The owner of the first faulty row speaks for all ranks. */
static void refuse_faults(struct arena *scratch, const struct window *window,
                          const struct validation *in, bool transposed, const double *totals,
                          bool one_triangle)
{
    const int64_t not_finite = flagged_row(totals[ENTRIES_FIRST_NOT_FINITE]);
    const int64_t row =
        not_finite >= 0 ? not_finite : flagged_row(totals[ENTRIES_FIRST_ASYMMETRIC]);
    const int own = window && row >= 0 ? own_row_of(&window->on_host, row) : (int)row;
    if (own < 0) {
        if (row >= 0) /* hear of it before finding a later fault */
            ranks_agree(scratch->queue);
        return;
    }
    const struct fault fault = fault_of(scratch, *in, own, not_finite >= 0);
    const int64_t column = in_whole(window, fault.column);
    const long long i = transposed ? column : row, j = transposed ? row : column;

    if (not_finite >= 0)
        queue_fail(scratch->queue, CGSOLVE_INVALID_MATRIX,
                   "A(%lld, %lld) is %s, and must be finite", i, j,
                   isnan(fault.value) ? "NaN" : "Inf");
    else if (one_triangle)
        queue_fail(scratch->queue, CGSOLVE_ONE_TRIANGLE,
                   "the matrix is not symmetric, for only its %s triangle is stored: A(%lld, %lld) "
                   "is %g, and A(%lld, %lld) is 0",
                   i < j ? "upper" : "lower", i, j, fault.value, j, i);
    else
        queue_fail(
            scratch->queue, CGSOLVE_NOT_SYMMETRIC,
            "the matrix is not symmetric: A(%lld, %lld) is %.15g, but A(%lld, %lld) is %.15g", i, j,
            fault.value, j, i, fault.mirror);
}

/* A ghost's entries are the caller's too, so a fault or an extreme anywhere in a window counts. The
 * count of nonzeros and the reach stay the window's own. */
static struct totals check_all_entries(struct arena *staging, const struct descriptor *d,
                                       struct validation *in, const struct window *window)
{
    struct totals found = check_entries(staging, d, in);
    if (!window)
        return found;
    int64_t greatest[MOST_TOTALS];
    for (int t = 0; t < MOST_TOTALS; t++) {
        const bool flag = t == ENTRIES_FIRST_NOT_FINITE || t == ENTRIES_FIRST_ASYMMETRIC;
        const int row = flag ? (int)flagged_row(found.of[t]) : -1;
        greatest[t] =
            bits_of(row < 0 ? found.of[t] : BEYOND_ALL_ROWS - (double)in_whole(window, row));
    }
    ranks_reduce(staging->queue, greatest, MOST_TOTALS, CGSOLVE_MAXIMUM);
    for (int t = ENTRIES_ABOVE; t <= ENTRIES_LARGEST; t++)
        found.of[t] = from_bits(greatest[t]);
    return found;
}

static void list_offsets(struct arena *scratch, const struct validation *in,
                         struct stored_matrix *a)
{
    const int reach = a->half_bandwidth;
    if (reach > SHORT_REACH) {
        const struct step count = STEP(COUNT_OFFSETS, vector_shape(reach + 1, F64), *in);
        a->uppers = (int)queue_measure(scratch->queue, count).of[OFFSETS_USED];
        if (a->uppers > FEW_OFFSETS && a->uppers > a->nonzeros / a->n)
            return;
    }
    const uint8_t *used = arena_to_host(scratch, in->offset_used, (int64_t)reach + 1, 1);
    a->uppers = 0;
    for (int offset = 1; used && offset <= reach; offset++)
        a->uppers += used[offset];
    a->offsets = arena_host(&a->memory, (int64_t)a->uppers + 1, sizeof *a->offsets);
    for (int offset = 1, d = 1; used && a->offsets && offset <= reach; offset++)
        if (used[offset])
            a->offsets[d++] = offset;
}

static void choose_sign_and_scale(struct queue *queue, struct source source, const double *diagonal,
                                  double largest, struct stored_matrix *a)
{
    const long long positive = flagged_row(diagonal[DIAGONAL_FIRST_POSITIVE]);
    const long long negative = flagged_row(diagonal[DIAGONAL_FIRST_NEGATIVE]);
    if (positive >= 0 && negative >= 0)
        queue_fail(
            queue, CGSOLVE_NOT_DEFINITE,
            "the matrix is not definite: its diagonal is positive in row %lld and negative in "
            "row %lld",
            positive, negative);
    if (diagonal[DIAGONAL_NONZERO] == 0)
        return;
    a->known.sign = negative >= 0 ? -1 : 1;
    source.pivots = a->known.values.pivots;
    const struct sample sample = take_sample(queue, &source, a->window, true);
    choose_scale(&sample, diagonal[DIAGONAL_TINIEST], larger(largest, diagonal[DIAGONAL_LARGEST]),
                 &a->known);
}

/* The totals of the checks, for the source as it reads at present. */
struct findings {
    struct totals entries, diagonal;
};

static void note_counts(struct arena *scratch, const struct validation *in,
                        const struct findings *found, struct stored_matrix *a)
{
    a->half_bandwidth = (int)found->entries.of[ENTRIES_REACH];
    a->nonzeros = (int64_t)(found->entries.of[ENTRIES_NONZERO] +
                            smaller(found->diagonal.of[DIAGONAL_NONZERO], a->n));
    list_offsets(scratch, in, a);
}

/* The stored counts are of a symmetric pattern, in which an entry with no mirror counts twice. */
static void note_given_counts(const struct findings *found, struct stored_matrix *a)
{
    const double *entries = found->entries.of, diagonal = found->diagonal.of[DIAGONAL_NONZERO];
    a->given.nonzeros = entries[ENTRIES_FIRST_ASYMMETRIC] > 0
                            ? (int64_t)(entries[ENTRIES_ABOVE] + entries[ENTRIES_BELOW] + diagonal)
                            : a->nonzeros;
    a->given.diagonals = 2 * (int64_t)a->uppers + (diagonal > 0);
    a->given.half_bandwidth = a->half_bandwidth;
}

/* CSC is read as the transpose's CSR, which will not do if known rows differ from their columns. */
static bool transpose_may_differ(const struct findings *found)
{
    return found->entries.of[ENTRIES_FIRST_ASYMMETRIC] > 0 ||
           (found->entries.of[ENTRIES_GAP] > 0 && found->diagonal.of[DIAGONAL_SOME_KNOWN] > 0);
}

static bool is_exact(const struct source *source, const struct findings *found)
{
    return source->upper && source->lower && found->entries.of[ENTRIES_GAP] == 0;
}

/* The findings become those of the other rows. If there is a border, the source then hides it. */
static void set_known_aside(struct arena *staging, const struct descriptor *d,
                            struct validation *in, struct findings *found, struct stored_matrix *a)
{
    struct queue *queue = staging->queue;
    struct arena memory = {queue};
    const struct marking marking = {in->source, arena_alloc(&memory, a->n, sizeof(double))};
    const struct shape rows = vector_shape(a->n, F64);
    const bool penalised =
        queue_measure(
            queue, STEP(MARK_KNOWN, usual_shape(&in->source, on_window(a->window, rows)), marking))
            .of[SOME_PENALTY] > 0;
    if (!in->source.upper || !in->source.lower)
        queue_run(queue, STEP(UNMARK_MIRRORS, rows, marking));
    fill_halo(queue, a->window, marking.pivots, sizeof *marking.pivots);

    in->source.pivots = marking.pivots;
    const double all = found->diagonal.of[DIAGONAL_NONZERO];
    found->diagonal = check_main_diagonal(a, in);
    a->known_rows = (int64_t)(all - found->diagonal.of[DIAGONAL_NONZERO]);
    if (a->known_rows == 0) {
        in->source.pivots = NULL;
        arena_free(&memory);
        return;
    }
    arena_adopt(&a->memory, &memory);
    a->known.values.pivots = marking.pivots;
    if (penalised || !is_exact(&in->source, found))
        a->known.values.border = take_border(&a->memory, d, marking.source, marking.pivots);
    if (a->known.values.border.starts) {
        in->source.symmetry = UNPAIRED;
        queue_zero(queue, in->offset_used, a->n);
        found->entries = check_all_entries(staging, d, in, a->window);
    } else {
        in->source.pivots = NULL;
    }
}

struct source validate(struct arena *scratch, struct arena *staging, const struct descriptor *d,
                       struct source source, enum purpose purpose, struct stored_matrix *a)
{
    struct queue *queue = scratch->queue;
    struct validation in = {
        source, d->matrix.value_type == CGSOLVE_SINGLE ? FLOAT_SYMMETRY : STRICT_SYMMETRY,
        arena_zeros(scratch, a->n, 1), .end_diagonal = d->count};
    struct findings found = {check_all_entries(staging, d, &in, a->window)};
    const double *entries = found.entries.of, *diagonal = found.diagonal.of;
    if (entries[ENTRIES_FIRST_NOT_FINITE] > 0 || lacks_a_triangle(entries))
        refuse_faults(scratch, a->window, &in, d->transposed, entries, true);
    found.diagonal = check_main_diagonal(a, &in);

    bool by_columns = d->transposed;
    if (by_columns && purpose == FOR_SOLVING && transpose_may_differ(&found)) {
        in.source = transposed(staging, d, in.source);
        found = (struct findings){check_all_entries(staging, d, &in, a->window),
                                  check_main_diagonal(a, &in)};
        by_columns = false;
    }
    note_counts(scratch, &in, &found, a);
    note_given_counts(&found, a);

    if (purpose == FOR_SOLVING && diagonal[DIAGONAL_SOME_KNOWN] > 0)
        set_known_aside(staging, d, &in, &found, a);
    if (a->known_rows > 0)
        note_counts(scratch, &in, &found, a);
    refuse_faults(scratch, a->window, &in, by_columns, entries, false); /* of the rows left */
    if (is_exact(&in.source, &found))
        in.source.symmetry = EXACT;
    a->warnings = entries[ENTRIES_GAP] == ROUGH_GAP ? CGSOLVE_ROUGHLY_SYMMETRIC : 0;
    a->known.has_empty_rows =
        diagonal[DIAGONAL_NONZERO] + (double)a->known_rows < (double)a->whole.n;
    if (purpose == FOR_SOLVING)
        choose_sign_and_scale(queue, in.source, diagonal, entries[ENTRIES_LARGEST], a);
    return in.source;
}
