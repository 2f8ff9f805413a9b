/* Which unknowns share a node, and where the nodes are. */
#include "kernels/ranks/kernels.h"
#include "solver/preconditioners/amg/amg.h"
#include "solver/sorting/sorting.h"

enum { SAMPLE_ROWS = 512 };
_Static_assert(SAMPLE_ROWS *LARGEST_BLOCK <= SOME_ROWS, "the ballots need room for their totals");

/* Rows beside a support cannot vote for the size. If more than this share fails to, some of the
 * nodes may lack unknowns. */
#define FEW_DISSENTERS (1 / 16.0)

/* The size that has most of the sample's votes, if any, and its share of them. */
struct vote {
    int size;
    double share;
    bool may_be_hidden;
};

static struct shape rows_of(const struct node_search *in, int rows)
{
    return (struct shape){rows, F64, in->a.shape.form & SLICED, .row_cost = in->a.shape.row_cost};
}

/* Each rank counts among its own rows. */
static struct totals count_on_all(struct queue *queue, struct step step)
{
    struct totals totals = queue_measure(queue, step);
    int64_t counts[MOST_TOTALS];
    for (int t = 0; t < MOST_TOTALS; t++)
        counts[t] = t < count_totals(step.kernel->traits) ? (int64_t)totals.of[t] : 0;
    ranks_reduce(queue, counts, MOST_TOTALS, CGSOLVE_SUM);
    for (int t = 0; t < MOST_TOTALS; t++)
        totals.of[t] = (double)counts[t];
    return totals;
}

static int sample_size(const struct node_search *in)
{
    return in->whole_rows < SAMPLE_ROWS ? (int)in->whole_rows : SAMPLE_ROWS;
}

/* Tries the given size, or else every size that divides the rows. */
static struct vote take_vote(struct queue *queue, struct node_search in)
{
    in.count = sample_size(&in);
    const struct totals votes =
        count_on_all(queue, STEP(VOTE_ON_BLOCKS, rows_of(&in, in.count * LARGEST_BLOCK), in));
    const double voters = votes.of[VOTERS];
    struct vote vote = {1, .may_be_hidden = votes.of[VOTES_FOR_HIDDEN] > voters / 2};
    for (int size = 2; size <= LARGEST_BLOCK; size++)
        if ((in.size ? size == in.size : in.whole_rows % size == 0) &&
            votes.of[size] > voters / 2) {
            vote.size = size;
            vote.share = votes.of[size] / voters;
        }
    return vote;
}

/* On so many rows in the middle, as far as the rank has them whole. */
static void measure_overlaps(struct arena *scratch, const struct linear_operator *a,
                             struct node_search *in, int64_t rows)
{
    struct range range = {(a->whole - rows) / 2, (a->whole - rows) / 2 + rows};
    if (a->window && rows == a->whole) {
        range = (struct range){0, a->n};
    } else if (a->window) {
        const struct range whole = whole_rows(a->partition, own_rank(scratch->queue));
        const int64_t first = range.first > whole.first ? range.first : whole.first;
        const int64_t count = (range.end < whole.end ? range.end : whole.end) - first;
        range.first = count > 0 ? local_of(&a->window->on_host, first) : 0;
        range.end = count > 0 ? range.first + count : 0;
    }
    in->first = (int)range.first;
    in->count = (int)(range.end - range.first);
    in->overlaps = arena_alloc(scratch, in->count, sizeof *in->overlaps);
    in->whole = arena_alloc(scratch, in->count, sizeof *in->whole);
    queue_run(scratch->queue, STEP(MEASURE_OVERLAP, rows_of(in, in->count), *in));
}

static bool most_are_whole(struct queue *queue, const struct node_search *in, int64_t rows)
{
    const struct step find = STEP(FIND_WHOLE, vector_shape(in->count, F64), *in);
    return count_on_all(queue, find).of[ROWS_IN_WHOLE_NODES] > (double)rows / 2;
}

/* Sums the marks so that the own rows get the whole system's numbers. Returns the nodes' cuts. */
static const int64_t *number_nodes(struct arena *scratch, const struct linear_operator *a,
                                   int64_t *marks)
{
    struct queue *queue = scratch->queue;
    int64_t first = 0, end = 0;
    if (!a->window)
        return ranks_cuts(scratch, counts_to_starts(queue, marks, a->n, 0));
    int64_t *sums = arena_copy(scratch, marks, a->n + 1, sizeof *sums);
    counts_to_starts(queue, sums, a->n, 0);
    queue_copy(queue, &first, own_part(a->window, sums, sizeof *sums), sizeof first);
    queue_copy(queue, &end, sums ? sums + a->window->on_host.end : NULL, sizeof end);
    const int64_t *cuts = ranks_cuts(scratch, end - first);
    counts_to_starts(queue, marks, a->n, cuts ? cuts[own_rank(queue)] - first : 0);
    return cuts;
}

static struct nodes plain_nodes(const struct linear_operator *a, int size)
{
    return (struct nodes){size, a->n / size, a->whole / size, .window = a->window};
}

/* Two or three unknowns a node, of which some were removed. A sample from the middle goes first. */
static struct nodes find_hidden_nodes(struct arena *memory, struct arena *scratch,
                                      const struct linear_operator *a, struct node_search *in)
{
    struct queue *queue = scratch->queue;
    const int n = a->n;
    measure_overlaps(scratch, a, in, sample_size(in));
    for (in->size = 3; !most_are_whole(queue, in, sample_size(in)); in->size--)
        if (in->size == 2)
            return plain_nodes(a, 1);
    measure_overlaps(scratch, a, in, a->whole);
    if (!most_are_whole(queue, in, a->whole))
        return plain_nodes(a, 1);

    in->kinds = arena_alloc(scratch, n, sizeof *in->kinds);
    in->numbers = arena_alloc(scratch, n + 1, sizeof *in->numbers);
    fill_halo(queue, a->window, in->whole, sizeof *in->whole);
    queue_run(queue, STEP(GUESS_KIND, rows_of(in, n), *in));
    queue_run(queue, STEP(MARK_NODES, vector_shape(n, F64), *in));
    const int64_t *cuts = number_nodes(scratch, a, in->numbers);
    const int64_t count = cuts ? cuts[count_ranks(queue)] : 0;
    if (count == 0 || count * in->size > CGSOLVE_MAX_ROWS)
        return plain_nodes(a, 1);
    in->slots = arena_alloc(a->window ? scratch : memory, n, sizeof *in->slots);
    in->unknowns = a->window ? NULL : arena_alloc(memory, count * in->size, sizeof *in->unknowns);
    queue_run(queue, STEP(FILL_SLOTS, vector_shape(n, F64), *in));
    fill_halo(queue, a->window, in->slots, sizeof *in->slots);
    const struct nodes nodes = {in->size,  (int)count,   count,
                                in->slots, in->unknowns, .hidden = true};
    return a->window ? nodes_on_window(memory, a->window, nodes, in->slots, cuts) : nodes;
}

static struct nodes choose_nodes(struct arena *memory, struct arena *scratch,
                                 const struct linear_operator *a, struct node_search in)
{
    struct queue *queue = memory->queue;
    const int64_t n = a->whole, points = a->known.coordinates.count;
    if (points > 0 && points < n && n % points == 0)
        return plain_nodes(a, (int)(n / points));

    const struct vote plain = take_vote(queue, in);
    struct nodes nodes = plain_nodes(a, plain.size);
    if (plain.share >= 1 - FEW_DISSENTERS && points % n == 0)
        return nodes;
    if (!plain.may_be_hidden && plain.size == 1)
        return nodes;

    struct arena trial = {queue};
    const struct nodes hidden = find_hidden_nodes(&trial, scratch, a, &in);
    if (hidden.size > 1 && (hidden.whole == points || take_vote(queue, in).share > plain.share)) {
        nodes = hidden;
        arena_adopt(memory, &trial);
    }
    arena_free(&trial);
    return nodes;
}

/* So few rows are all on one rank, which needs no other. */
struct nodes find_nodes(struct arena *memory, const struct linear_operator *a)
{
    if (a->whole <= DENSE_UNKNOWNS)
        return (struct nodes){1, a->n, a->whole};
    struct arena scratch = {memory->queue};
    struct node_search in = {a->entries->reference, .rows = numbering_of(a->window), a->whole};
    if (a->window) {
        in.slots = arena_alloc(&scratch, a->n, sizeof *in.slots);
        queue_run(memory->queue, STEP(NUMBER_ROWS, vector_shape(a->n, F64), {in.rows, in.slots}));
    }
    struct nodes nodes = choose_nodes(memory, &scratch, a, in);
    if (a->window && nodes.size > 1 && !nodes.hidden)
        nodes = nodes_on_window(memory, a->window, nodes, in.slots,
                                cuts_of_plain_nodes(&scratch, a->window, nodes.size));
    arena_free(&scratch);
    return nodes;
}

/* Only displacements in the plane or in space can turn. */
double *place_nodes(struct preconditioner *m, const struct linear_operator *a, struct nodes nodes)
{
    const struct coordinates *given = &a->known.coordinates;
    if (given->count == 0 || a->whole <= DENSE_UNKNOWNS || !queue_ok(m->memory.queue))
        return NULL;
    if (given->count != nodes.whole && given->count != a->whole) {
        m->warnings |= CGSOLVE_COORDINATES_UNUSED;
        return NULL;
    }
    if (nodes.size == 1 || nodes.size > given->dimensions)
        return NULL;
    struct arena scratch = {m->memory.queue};
    const bool by_unknown = given->count != nodes.whole;
    const struct placing in = {
        a->window ? coordinates_on(&scratch, by_unknown ? a->window : nodes.window, given)
                  : given->values,
        given->dimensions,
        nodes.size,
        by_unknown,
        nodes.unknowns,
        arena_alloc(&m->lasting, (int64_t)3 * nodes.count, sizeof(double)),
        given->scale};
    queue_run(m->memory.queue, STEP(PLACE_NODES, vector_shape(nodes.count, F64), in));
    fill_halo(m->memory.queue, nodes.window, in.positions, 3 * sizeof(double));
    arena_free(&scratch);
    return in.positions;
}
