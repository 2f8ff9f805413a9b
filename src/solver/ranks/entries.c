/* The window of any matrix, as CSR. The host sends each entry to the ranks that want its row or its
 * column whole. Repeated entries keep their order, and so their sum. */
#include "solver/ranks/partition.h"

struct entry {
    int64_t row, column;
    double value;
};

/* What is done with each entry. */
enum pass { COUNT_MAIL, POST_MAIL, FIND_GHOSTS, COUNT_ROWS, FILL_ROWS };

struct sorting_office {
    struct queue *queue;
    const struct partition *partition;
    struct descriptor given; /* on the host */
    int64_t first_given, entries_before;
    struct range whole, private; /* rows that this rank wants, and that no other does */

    struct parcels outgoing, incoming;
    struct row_set ghosts;
    struct numbering rows;
    int64_t *cursors;
    double *diagonal;
    int *columns;
    struct array values;
};

ROW bool has(struct range range, int64_t row)
{
    return range.first <= row && row < range.end;
}

static void post(struct sorting_office *office, int rank, struct entry entry, enum pass pass)
{
    const int64_t at = office->outgoing.cuts[rank + 1]++;
    if (pass == POST_MAIL)
        ((struct entry *)office->outgoing.items)[at] = entry;
}

/* A rank's fringe lies within the tiles next to its own. */
static void post_to_readers(struct sorting_office *office, struct entry entry, enum pass pass)
{
    const int64_t near[] = {entry.row - FRINGE,    entry.row,    entry.row + FRINGE,
                            entry.column - FRINGE, entry.column, entry.column + FRINGE};
    enum { NEAR = sizeof near / sizeof *near };
    int ranks[NEAR];
    for (int k = 0; k < NEAR; k++) {
        const int64_t last = office->given.matrix.n - 1;
        ranks[k] = owner_of(office->partition->cuts, count_ranks(office->queue),
                            near[k] < 0      ? 0
                            : near[k] > last ? last
                                             : near[k]);
        bool is_new = ranks[k] != own_rank(office->queue);
        for (int before = 0; before < k; before++)
            is_new &= ranks[before] != ranks[k];
        if (is_new)
            post(office, ranks[k], entry, pass);
    }
}

ROW void find_ghosts(struct sorting_office *office, struct entry entry)
{
    if (has(office->whole, entry.row) != has(office->whole, entry.column))
        include_row(&office->ghosts, has(office->whole, entry.row) ? entry.column : entry.row);
}

ROW void handle(struct sorting_office *office, struct entry entry, enum pass pass)
{
    const bool private = has(office->private, entry.row) && has(office->private, entry.column);
    if (pass <= POST_MAIL && !private)
        post_to_readers(office, entry, pass);
    if ((pass == POST_MAIL || pass == FIND_GHOSTS) && !private)
        find_ghosts(office, entry);
    if (pass < COUNT_ROWS ||
        !(private || has(office->whole, entry.row) || has(office->whole, entry.column)))
        return;
    const int i = local_of(&office->rows, entry.row);
    const int64_t at = office->cursors[i + 1]++;
    if (pass == COUNT_ROWS && entry.row == entry.column)
        office->diagonal[i] += entry.value;
    if (pass == FILL_ROWS) {
        office->columns[at] = local_of(&office->rows, entry.column);
        set(office->values, at, entry.value);
    }
}

static bool refuse_index(const struct sorting_office *office, int64_t at, int64_t index, bool row)
{
    const cgsolve_matrix *m = &office->given.matrix;
    return queue_fail(office->queue, CGSOLVE_INVALID_MATRIX,
                      "entry %lld has the %s index %lld, outside the range %d to %lld",
                      (long long)office->entries_before + at,
                      row || office->given.transposed ? "row" : "column", (long long)index,
                      m->index_base, (long long)m->n + m->index_base - 1);
}

/* The first pass checks the indices. */
ROW bool visit_entry(struct sorting_office *office, int64_t row, int64_t at, enum pass pass)
{
    const cgsolve_matrix *m = &office->given.matrix;
    const int64_t index = index_at(m->columns, m->index_type == CGSOLVE_INT64, at);
    if (pass == COUNT_MAIL && (index < m->index_base || index >= m->n + m->index_base))
        return refuse_index(office, at, index, false);
    const int64_t column = index - m->index_base;
    if (m->triangle != (column < row ? CGSOLVE_UPPER : CGSOLVE_LOWER) || column == row)
        handle(office,
               (struct entry){row, column, get(array_of(m->values, scalar_of(m->value_type)), at)},
               pass);
    return true;
}

ROW void visit_rows(struct sorting_office *office, enum pass pass)
{
    const cgsolve_matrix *m = &office->given.matrix;
    const bool wide = m->pointer_type == CGSOLVE_INT64;
    for (int64_t i = 0, at = 0; i < m->own_rows; i++)
        for (const int64_t end = index_at(m->pointers, wide, i + 1) - m->index_base; at < end; at++)
            if (!visit_entry(office, office->first_given + i, at, pass))
                return;
}

ROW void visit_triplets(struct sorting_office *office, enum pass pass)
{
    const cgsolve_matrix *m = &office->given.matrix;
    bool sound = true;
    for (int64_t at = 0; sound && at < m->entries; at++) {
        const int64_t index = index_at(m->rows, m->index_type == CGSOLVE_INT64, at);
        sound = index < m->index_base || index >= m->n + m->index_base
                    ? refuse_index(office, at, index, true)
                    : visit_entry(office, index - m->index_base, at, pass);
    }
}

ROW void visit_diagonals(struct sorting_office *office, enum pass pass)
{
    const struct descriptor *d = &office->given;
    const cgsolve_matrix *m = &d->matrix;
    const struct array values = array_of(m->values, scalar_of(m->value_type));
    const int64_t stride = m->format == CGSOLVE_BAND ? m->stride : 1;
    for (int64_t j = 0; j < m->own_rows && j < m->width; j++)
        for (const struct source_diagonal *k = d->diagonals; k < d->diagonals + d->count; k++) {
            const int64_t column = office->first_given + j, row = column - k->offset;
            const double value = 0 <= row && row < m->n ? get(values, k->start + j * stride) : 0;
            if (value != 0)
                handle(office, (struct entry){row, column, value}, pass);
        }
}

ROW void visit_given(struct sorting_office *office, enum pass pass)
{
    if (office->given.diagonals)
        visit_diagonals(office, pass);
    else if (office->given.matrix.format == CGSOLVE_COO)
        visit_triplets(office, pass);
    else
        visit_rows(office, pass);
}

/* In the order of the ranks that gave them. */
ROW void visit_all(struct sorting_office *office, enum pass pass)
{
    const struct entry *arrived = office->incoming.items;
    for (int rank = 0; rank < count_ranks(office->queue); rank++) {
        if (rank == own_rank(office->queue) && pass != FIND_GHOSTS)
            visit_given(office, pass);
        for (int64_t k = office->incoming.cuts[rank]; k < office->incoming.cuts[rank + 1]; k++)
            handle(office, arrived[k], pass);
    }
}

static void check_pointers(const struct sorting_office *office)
{
    const cgsolve_matrix *m = &office->given.matrix;
    const bool wide = m->pointer_type == CGSOLVE_INT64;
    for (int64_t i = 0; i < m->own_rows && queue_ok(office->queue); i++)
        if (index_at(m->pointers, wide, i + 1) < index_at(m->pointers, wide, i))
            queue_fail(office->queue, CGSOLVE_INVALID_MATRIX,
                       "the pointers decrease, from %lld to %lld, at position %lld",
                       (long long)office->entries_before + index_at(m->pointers, wide, i),
                       (long long)office->entries_before + index_at(m->pointers, wide, i + 1),
                       (long long)office->first_given + i + 1);
}

static void bring_to_host(struct arena *scratch, struct sorting_office *office)
{
    struct descriptor *d = &office->given;
    cgsolve_matrix *m = &d->matrix;
    const int64_t *entries = ranks_cuts(scratch, d->values);
    office->entries_before = entries ? entries[own_rank(office->queue)] : 0;
    m->values = arena_to_host(scratch, m->values, d->values, size_of(scalar_of(m->value_type)));
    if (!d->diagonals)
        m->columns = arena_to_host(scratch, m->columns, m->entries, index_size(m->index_type));
    if (m->format == CGSOLVE_COO)
        m->rows = arena_to_host(scratch, m->rows, m->entries, index_size(m->index_type));
    if (m->format == CGSOLVE_CSR && m->own_rows > 0) {
        m->pointers =
            arena_to_host(scratch, m->pointers, m->own_rows + 1, index_size(m->pointer_type));
        check_pointers(office);
    }
}

static void exchange_mail(struct arena *scratch, struct sorting_office *office)
{
    struct arena outbox = {office->queue};
    const int ranks = count_ranks(office->queue);
    office->outgoing.cuts = arena_host(&outbox, ranks + 1, sizeof(int64_t));
    if (queue_ok(office->queue)) {
        visit_given(office, COUNT_MAIL);
        office->outgoing.items = arena_host_room(&outbox, to_cursors(office->outgoing.cuts, ranks),
                                                 sizeof(struct entry));
    }
    if (queue_ok(office->queue))
        visit_given(office, POST_MAIL);
    office->incoming = ranks_deliver(scratch, office->outgoing, sizeof(struct entry));
    arena_free(&outbox);
}

static void share_diagonal(struct sorting_office *office, const struct window *window)
{
    struct arena scratch = {office->queue};
    double *shared =
        (double *)arena_to_device(&scratch, office->diagonal, window->rows, sizeof *shared);
    fill_halo(office->queue, window, shared, sizeof *shared);
    queue_copy(office->queue, office->diagonal, shared,
               shared != office->diagonal ? window->rows * sizeof *shared : 0);
    arena_free(&scratch);
}

/* For the ghosts in this range that are not whole. Their other entries all lie to one side. */
static void add_ghost_diagonals(struct sorting_office *office, int first, int end, enum pass pass)
{
    for (int i = first; i < end; i++) {
        const int64_t at = office->cursors[i + 1]++;
        if (pass == FILL_ROWS) {
            office->columns[at] = i;
            set(office->values, at, office->diagonal[i]);
        }
    }
}

ROW void lay_out_rows(struct sorting_office *office, int rows, enum pass pass)
{
    const int64_t count = office->whole.end - office->whole.first;
    const int first = count > 0 ? local_of(&office->rows, office->whole.first) : 0;
    add_ghost_diagonals(office, 0, first, pass);
    visit_all(office, pass);
    add_ghost_diagonals(office, first + (int)count, rows, pass);
}

/* Narrow pointers take the faster kernels. */
static void describe_rows(struct arena *staging, const struct sorting_office *office, int rows,
                          struct descriptor *d)
{
    const int64_t entries = office->cursors[rows];
    const bool wide = entries > INT32_MAX;
    void *pointers = room_to_fill(staging, rows + 1, index_size(wide));
    for (int i = 0; pointers && i <= rows; i++)
        if (wide)
            ((int64_t *)pointers)[i] = office->cursors[i];
        else
            ((int32_t *)pointers)[i] = (int32_t)office->cursors[i];
    const cgsolve_matrix *m = &d->matrix;
    *d = (struct descriptor){{m->size, CGSOLVE_CSR, m->triangle, rows, office->values.data,
                              m->value_type, .pointer_type = wide, .entries = entries, pointers,
                              .columns = office->columns},
                             d->transposed,
                             entries};
}

static void make_rows(struct arena *staging, struct sorting_office *office,
                      const struct window *window, struct descriptor *d)
{
    struct arena scratch = {office->queue};
    office->rows = window->on_host;
    office->cursors = room_to_fill(&scratch, window->rows + 1, sizeof *office->cursors);
    office->diagonal = room_to_fill(&scratch, window->rows, sizeof *office->diagonal);
    if (queue_ok(office->queue)) {
        memset(office->cursors, 0, (window->rows + 1) * sizeof *office->cursors);
        memset(office->diagonal, 0, window->rows * sizeof *office->diagonal);
        lay_out_rows(office, window->rows, COUNT_ROWS);
        share_diagonal(office, window);
        const int64_t entries = to_cursors(office->cursors, window->rows);
        const enum scalar type = scalar_of(d->matrix.value_type);
        office->columns = room_to_fill(staging, entries, sizeof *office->columns);
        office->values = array_of(room_to_fill(staging, entries, size_of(type)), type);
    }
    if (queue_ok(office->queue)) {
        lay_out_rows(office, window->rows, FILL_ROWS);
        describe_rows(staging, office, window->rows, d);
    }
    arena_free(&scratch);
}

void take_entries_in(struct arena *staging, struct descriptor *d, struct partition *partition)
{
    struct queue *queue = staging->queue;
    struct arena scratch = {queue};
    const int rank = own_rank(queue);
    struct sorting_office office = {
        queue,
        partition,
        *d,
        partition->given_cuts[rank],
        .whole = whole_rows(partition, rank),
        {partition->cuts[rank] + FRINGE, partition->cuts[rank + 1] - FRINGE},
        .ghosts = {&scratch}};
    bring_to_host(&scratch, &office);
    exchange_mail(&scratch, &office);
    if (queue_ok(queue))
        visit_all(&office, FIND_GHOSTS);
    const struct window *window = settle_window(partition, &office.ghosts);
    if (window)
        make_rows(staging, &office, window, d);
    arena_free(&scratch);
}
