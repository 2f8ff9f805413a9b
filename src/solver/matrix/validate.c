/* Finding what the caller's matrix holds, and refusing it with the reason if it will not do. */
#include "solver/matrix/stored.h"

/* Up to this half-bandwidth the offsets are simply listed. Beyond it they are counted first, and
 * listed if they are few, or could be stored as diagonals. */
enum { SHORT_REACH = 1 << 17, FEW_OFFSETS = 128 };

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

static void refuse_faults(struct arena *scratch, const struct validation *in, bool transposed,
                          const double *totals, bool one_triangle)
{
    const int not_finite = flagged_row(totals[ENTRIES_FIRST_NOT_FINITE]);
    const int row = not_finite >= 0 ? not_finite : flagged_row(totals[ENTRIES_FIRST_ASYMMETRIC]);
    if (row < 0)
        return;
    const struct fault fault = fault_of(scratch, *in, row, not_finite >= 0);
    const int i = transposed ? fault.column : row, j = transposed ? row : fault.column;

    if (not_finite >= 0)
        queue_fail(scratch->queue, CGSOLVE_INVALID_MATRIX, "A(%d, %d) is %s, and must be finite", i,
                   j, isnan(fault.value) ? "NaN" : "Inf");
    else if (one_triangle)
        queue_fail(
            scratch->queue, CGSOLVE_ONE_TRIANGLE,
            "the matrix is not symmetric, for only its %s triangle is stored: A(%d, %d) is %g, "
            "and A(%d, %d) is 0",
            i < j ? "upper" : "lower", i, j, fault.value, j, i);
    else
        queue_fail(scratch->queue, CGSOLVE_NOT_SYMMETRIC,
                   "the matrix is not symmetric: A(%d, %d) is %.15g, but A(%d, %d) is %.15g", i, j,
                   fault.value, j, i, fault.mirror);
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

/* The scale puts the smallest diagonal entry as far below 1 as the largest entry is above it. */
static void choose_scale(struct queue *queue, const double *diagonal, double largest,
                         struct stored_matrix *a)
{
    const int positive = flagged_row(diagonal[DIAGONAL_FIRST_POSITIVE]);
    const int negative = flagged_row(diagonal[DIAGONAL_FIRST_NEGATIVE]);
    if (positive >= 0 && negative >= 0)
        queue_fail(
            queue, CGSOLVE_NOT_DEFINITE,
            "the matrix is not definite: its diagonal is positive in row %d and negative in row %d",
            positive, negative);
    if (diagonal[DIAGONAL_NONZERO] == 0)
        return;
    largest = larger(largest, diagonal[DIAGONAL_LARGEST]);
    const int least = EXPONENT_CEILING - (int)diagonal[DIAGONAL_TINIEST];
    const int range = exponent_of(largest) - least;
    a->known.sign = negative >= 0 ? -1 : 1;
    a->known.exponent = exponent_of(largest) - (range / 2 < 1000 ? range / 2 : 1000);
    a->known.least_diagonal = ldexp(1.0, least - a->known.exponent);
    a->known.largest_entry = ldexp(largest, -a->known.exponent);
}

static struct totals check_diagonals(struct queue *queue, struct validation in)
{
    const int all = in.source.count, at_once = diagonals_at_once(queue, &in.source, all);
    const struct shape rows = source_shape(in.source.n, (int64_t)at_once * in.source.n);
    struct totals whole = {{0}};
    do {
        in.end_diagonal = all - in.first_diagonal > at_once ? in.first_diagonal + at_once : all;
        const struct step check = STEP(CHECK_ENTRIES, rows, in);
        const struct totals part = queue_measure(queue, check);
        for (int t = 0; t < MOST_TOTALS; t++)
            whole.of[t] = is_maximum(check.kernel->traits, t) ? larger(whole.of[t], part.of[t])
                                                              : whole.of[t] + part.of[t];
        in.first_diagonal = in.end_diagonal;
    } while (in.first_diagonal < all);
    return whole;
}

/* Most matrices have a mirror for every entry, and then half the searches prove it. */
static struct totals check_rows(struct queue *queue, struct validation *in)
{
    const struct shape teams = for_storing(specialised_teams(&in->source));
    if (in->source.upper && in->source.lower) {
        struct validation half = *in;
        half.from_above = true;
        queue_zero(queue, in->offset_used, in->source.n);
        const struct totals all = queue_measure(queue, STEP(CHECK_ROWS, teams, half));
        const double above = all.of[ENTRIES_ABOVE];
        if (all.of[ENTRIES_BELOW] == above && all.of[ENTRIES_NONZERO] == 2 * above) {
            in->source.symmetry = PAIRED;
            return all;
        }
    }
    queue_zero(queue, in->offset_used, in->source.n);
    return queue_measure(queue, STEP(CHECK_ROWS, teams, *in));
}

static struct totals screen(struct queue *queue, const struct validation *in)
{
    queue_zero(queue, in->offset_used, in->source.n);
    return queue_measure(queue, STEP(SCREEN_ROWS, specialised_teams(&in->source), *in));
}

/* One chance in 2^64 is left that it is not. */
static bool is_exactly_symmetric(const struct source *source, const double *screened)
{
    uint64_t sum = 0;
    for (int part = 0; part < FINGERPRINT_PARTS; part++)
        sum += (uint64_t)screened[SCREEN_FINGERPRINT + part] << part * PART_BITS;
    return source->upper && source->lower && is_finite(screened[SCREEN_LARGEST]) && sum == 0;
}

/* Also makes the source canonical. */
static struct totals check_compressed(struct arena *staging, const struct descriptor *d,
                                      struct validation *in)
{
    struct queue *queue = staging->queue;
    struct totals screened = {{[SCREEN_NOT_CANONICAL] = 1}};
    if (in->source.pointers)
        screened = screen(queue, in);
    if (screened.of[SCREEN_NOT_CANONICAL] > 0) {
        in->source = canonicalise(staging, d, in->source);
        screened = screen(queue, in);
    }
    if (is_exactly_symmetric(&in->source, screened.of))
        return (struct totals){{[ENTRIES_NONZERO] = screened.of[SCREEN_NONZERO],
                                [ENTRIES_LARGEST] = screened.of[SCREEN_LARGEST],
                                [ENTRIES_REACH] = screened.of[SCREEN_REACH]}};
    return check_rows(queue, in);
}

/* The totals of the checks, for the source as it reads at present. */
struct findings {
    struct totals entries, diagonal;
};

static struct totals check_entries(struct arena *staging, const struct descriptor *d,
                                   struct validation *in)
{
    return d->diagonals ? check_diagonals(staging->queue, *in) : check_compressed(staging, d, in);
}

static struct totals check_main_diagonal(struct queue *queue, const struct validation *in)
{
    const struct shape rows = usual_shape(&in->source, vector_shape(in->source.n, F64));
    return queue_measure(queue, STEP(CHECK_DIAGONAL, rows, *in));
}

static void note_counts(struct arena *scratch, const struct validation *in,
                        const struct findings *found, struct stored_matrix *a)
{
    a->half_bandwidth = (int)found->entries.of[ENTRIES_REACH];
    a->nonzeros =
        (int64_t)(found->entries.of[ENTRIES_NONZERO] + found->diagonal.of[DIAGONAL_NONZERO]);
    list_offsets(scratch, in, a);
}

static bool is_exact(const struct source *source, const struct findings *found)
{
    return source->upper && source->lower && found->entries.of[ENTRIES_GAP] == 0;
}

/* From here on the source reads as if the known rows and their columns were empty. */
static void set_known_aside(struct arena *staging, const struct descriptor *d,
                            struct validation *in, struct findings *found, struct stored_matrix *a)
{
    struct queue *queue = staging->queue;
    struct arena memory = {queue};
    const struct marking marking = {in->source, arena_alloc(&memory, a->n, sizeof(double))};
    const struct shape rows = vector_shape(a->n, F64);
    const bool penalised =
        queue_measure(queue, STEP(MARK_KNOWN, usual_shape(&in->source, rows), marking))
            .of[SOME_PENALTY] > 0;
    if (!in->source.upper || !in->source.lower)
        queue_run(queue, STEP(UNMARK_MIRRORS, rows, marking));

    in->source.pivots = marking.pivots;
    const double all = found->diagonal.of[DIAGONAL_NONZERO];
    found->diagonal = check_main_diagonal(queue, in);
    a->known_rows = (int)(all - found->diagonal.of[DIAGONAL_NONZERO]);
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
        found->entries = check_entries(staging, d, in);
    }
}

struct source validate(struct arena *scratch, struct arena *staging, const struct descriptor *d,
                       enum purpose purpose, struct stored_matrix *a)
{
    struct queue *queue = scratch->queue;
    struct validation in = {source_of(staging, d),
                            d->matrix.value_type == CGSOLVE_SINGLE ? FLOAT_SYMMETRY
                                                                   : STRICT_SYMMETRY,
                            arena_zeros(scratch, a->n, 1), .end_diagonal = d->count};
    struct findings found = {check_entries(staging, d, &in)};
    const double *entries = found.entries.of, *diagonal = found.diagonal.of;
    if (entries[ENTRIES_FIRST_NOT_FINITE] > 0 || lacks_a_triangle(entries))
        refuse_faults(scratch, &in, d->transposed, entries, true);
    found.diagonal = check_main_diagonal(queue, &in);

    /* CSC is read as the transpose's CSR, which will not do where known rows differ from columns.
     */
    bool by_columns = d->transposed;
    if (by_columns && purpose == FOR_SOLVING && entries[ENTRIES_GAP] > 0 &&
        (entries[ENTRIES_FIRST_ASYMMETRIC] > 0 || diagonal[DIAGONAL_SOME_KNOWN] > 0)) {
        in.source = transposed(staging, d, in.source);
        found = (struct findings){check_entries(staging, d, &in), check_main_diagonal(queue, &in)};
        by_columns = false;
    }
    note_counts(scratch, &in, &found, a);
    a->given.nonzeros = a->nonzeros; /* which counts an entry with no mirror twice */
    if (entries[ENTRIES_FIRST_ASYMMETRIC] > 0)
        a->given.nonzeros +=
            (int64_t)(entries[ENTRIES_ABOVE] + entries[ENTRIES_BELOW] - entries[ENTRIES_NONZERO]);
    a->given.diagonals = 2 * (int64_t)a->uppers + (diagonal[DIAGONAL_NONZERO] > 0);
    a->given.half_bandwidth = a->half_bandwidth;

    if (purpose == FOR_SOLVING && diagonal[DIAGONAL_SOME_KNOWN] > 0)
        set_known_aside(staging, d, &in, &found, a);
    if (a->known_rows > 0)
        note_counts(scratch, &in, &found, a);
    refuse_faults(scratch, &in, by_columns, entries, false); /* of the rows that are left */
    if (is_exact(&in.source, &found))
        in.source.symmetry = EXACT;
    a->warnings = entries[ENTRIES_GAP] == ROUGH_GAP ? CGSOLVE_ROUGHLY_SYMMETRIC : 0;
    a->known.has_empty_rows = diagonal[DIAGONAL_NONZERO] + a->known_rows < a->n;
    if (purpose == FOR_SOLVING)
        choose_scale(queue, diagonal, entries[ENTRIES_LARGEST], a);
    return in.source;
}
