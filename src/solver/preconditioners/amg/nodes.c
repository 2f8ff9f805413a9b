/* Which unknowns share a node, and where the nodes are. */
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

/* Tries the given size, or else every size that divides the rows. */
static struct vote take_vote(struct queue *queue, struct node_search in)
{
    in.count = in.a.n < SAMPLE_ROWS ? in.a.n : SAMPLE_ROWS;
    const struct totals votes =
        queue_measure(queue, STEP(VOTE_ON_BLOCKS, rows_of(&in, in.count * LARGEST_BLOCK), in));
    const double voters = votes.of[VOTERS];
    struct vote vote = {1, .may_be_hidden = votes.of[VOTES_FOR_HIDDEN] > voters / 2};
    for (int size = 2; size <= LARGEST_BLOCK; size++)
        if ((in.size ? size == in.size : in.a.n % size == 0) && votes.of[size] > voters / 2) {
            vote.size = size;
            vote.share = votes.of[size] / voters;
        }
    return vote;
}

static void measure_overlaps(struct arena *scratch, struct node_search *in, int rows)
{
    in->count = rows;
    in->first = (in->a.n - rows) / 2;
    in->overlaps = arena_alloc(scratch, rows, sizeof *in->overlaps);
    in->whole = arena_alloc(scratch, rows, sizeof *in->whole);
    queue_run(scratch->queue, STEP(MEASURE_OVERLAP, rows_of(in, rows), *in));
}

static bool most_are_whole(struct queue *queue, const struct node_search *in)
{
    const struct step find = STEP(FIND_WHOLE, vector_shape(in->count, F64), *in);
    return queue_measure(queue, find).of[ROWS_IN_WHOLE_NODES] > in->count / 2.0;
}

/* Two or three unknowns a node, of which some were removed. A sample from the middle goes first. */
static struct nodes find_hidden_nodes(struct arena *memory, struct arena *scratch,
                                      struct node_search *in)
{
    struct queue *queue = scratch->queue;
    const int n = in->a.n;
    const struct nodes none = {1, n};
    measure_overlaps(scratch, in, n < SAMPLE_ROWS ? n : SAMPLE_ROWS);
    for (in->size = 3; !most_are_whole(queue, in); in->size--)
        if (in->size == 2)
            return none;
    measure_overlaps(scratch, in, n);
    if (!most_are_whole(queue, in))
        return none;

    in->kinds = arena_alloc(scratch, n, sizeof *in->kinds);
    in->numbers = arena_alloc(scratch, n + 1, sizeof *in->numbers);
    queue_run(queue, STEP(GUESS_KIND, rows_of(in, n), *in));
    queue_run(queue, STEP(MARK_NODES, vector_shape(n, F64), *in));
    const int64_t count = counts_to_starts(queue, in->numbers, n, 0);
    if (count * in->size > CGSOLVE_MAX_ROWS)
        return none;
    in->slots = arena_alloc(memory, n, sizeof *in->slots);
    in->unknowns = arena_alloc(memory, count * in->size, sizeof *in->unknowns);
    queue_run(queue, STEP(FILL_SLOTS, vector_shape(n, F64), *in));
    return (struct nodes){in->size, (int)count, in->slots, in->unknowns};
}

struct nodes find_nodes(struct arena *memory, const struct linear_operator *a)
{
    const int n = a->n, points = a->known.coordinates.count;
    if (n <= DENSE_UNKNOWNS)
        return (struct nodes){1, n};
    if (points > 0 && points < n && n % points == 0)
        return (struct nodes){n / points, points};

    struct queue *queue = memory->queue;
    struct node_search in = {a->entries->reference};
    const struct vote plain = take_vote(queue, in);
    struct nodes nodes = {plain.size, n / plain.size};
    if (plain.share >= 1 - FEW_DISSENTERS && points % n == 0)
        return nodes;
    if (!plain.may_be_hidden && plain.size == 1)
        return nodes;

    struct arena scratch = {queue}, trial = {queue};
    const struct nodes hidden = find_hidden_nodes(&trial, &scratch, &in);
    if (hidden.size > 1 && (hidden.count == points || take_vote(queue, in).share > plain.share)) {
        nodes = hidden;
        arena_adopt(memory, &trial);
    }
    arena_free(&trial);
    arena_free(&scratch);
    return nodes;
}

/* Only displacements in the plane or in space can turn. */
double *place_nodes(struct preconditioner *m, const struct linear_operator *a, struct nodes nodes)
{
    const struct coordinates *given = &a->known.coordinates;
    if (given->count == 0 || a->n <= DENSE_UNKNOWNS)
        return NULL;
    if (given->count != nodes.count && given->count != a->n) {
        m->warnings |= CGSOLVE_COORDINATES_UNUSED;
        return NULL;
    }
    if (nodes.size == 1 || nodes.size > given->dimensions)
        return NULL;
    const struct placing in = {
        given->values,  given->dimensions,
        nodes.size,     given->count != nodes.count,
        nodes.unknowns, arena_alloc(&m->lasting, (int64_t)3 * nodes.count, sizeof(double)),
        given->scale};
    queue_run(m->memory.queue, STEP(PLACE_NODES, vector_shape(nodes.count, F64), in));
    return in.positions;
}

struct coordinates take_coordinates(struct arena *memory, const cgsolve_setup_options *options,
                                    int n)
{
    struct queue *queue = memory->queue;
    const int64_t count = options->points, dimensions = options->dimensions;
    if (!options->coordinates && count == 0)
        return (struct coordinates){0};
    if (!options->coordinates)
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT, "the options' coordinates is NULL");
    else if (dimensions != 2 && dimensions != 3)
        queue_fail(queue, CGSOLVE_INVALID_COORDINATES,
                   "the coordinates have %lld dimensions, and must have 2 or 3",
                   (long long)dimensions);
    else if (count > n || count < ((int64_t)n + LARGEST_BLOCK - 1) / LARGEST_BLOCK)
        queue_fail(queue, CGSOLVE_INVALID_COORDINATES,
                   "there are coordinates for %lld points, and the matrix has %d rows; give one "
                   "point for each node that has unknowns, or for each row",
                   (long long)count, n);
    if (!queue_ok(queue))
        return (struct coordinates){0};

    const struct placing in = {
        arena_copy(memory, options->coordinates, count * dimensions, sizeof(double)),
        (int)dimensions};
    const struct totals found =
        queue_measure(queue, STEP(MEASURE_EXTENT, vector_shape((int)count, F64), in));
    if (found.of[FIRST_BAD_POSITION] > 0)
        queue_fail(queue, CGSOLVE_INVALID_COORDINATES,
                   "the coordinates hold NaN or Inf at point %d, and must be finite",
                   flagged_row(found.of[FIRST_BAD_POSITION]));
    const double scale = ldexp(1.0, -exponent_of(larger(found.of[EXTENT], DBL_MIN)));
    return (struct coordinates){in.coordinates, (int)count, in.dimensions,
                                found.of[EXTENT] > 0 ? scale : 1};
}
