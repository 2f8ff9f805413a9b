/* The finest level, which is the matrix in float, and memory for the matrices of any level. */
#include "solver/preconditioners/amg/amg.h"
#include "solver/sorting/sorting.h"

static void *take_padded(struct arena *memory, int64_t count, size_t size)
{
    char *array = arena_alloc(memory, count + OVERREAD, size);
    if (array)
        queue_zero(memory->queue, array + count * size, OVERREAD * size);
    return array;
}

float *take_values(struct arena *memory, int64_t count)
{
    return take_padded(memory, count, sizeof(float));
}

uint32_t *take_words(struct arena *memory, int64_t count)
{
    return take_padded(memory, count, sizeof(uint32_t));
}

void take_entries(struct arena *memory, struct sparse *a)
{
    a->columns = take_padded(memory, a->count, sizeof *a->columns);
    a->values = take_values(memory, a->count);
}

/* Units already bring the diagonal to 1 at most. */
static struct loading loading_of(const struct linear_operator *a, const struct amg *amg)
{
    return (struct loading){a->entries->reference,
                            power_of_two(1, -exponent_of_levels(a, amg)),
                            amg->units,
                            amg->levels->graph,
                            amg->nodes.size,
                            amg->nodes.slots,
                            amg->nodes.unknowns,
                            .nodes = numbering_of(amg->nodes.window)};
}

static struct level_matrix empty_graph(struct arena *memory, int rows)
{
    return (struct level_matrix){{rows, .starts = arena_alloc(memory, rows + 1, sizeof(int64_t))},
                                 arena_alloc(memory, rows, sizeof(float))};
}

double count_couplings(struct arena *memory, const struct linear_operator *a, struct amg *amg)
{
    amg->levels->graph = empty_graph(memory, a->n);
    const struct loading in = loading_of(a, amg);
    return queue_measure(memory->queue, STEP(COUNT_COUPLINGS, in.a.shape, in)).of[GREATEST_PULL];
}

static void lay_out(struct arena *memory, struct sparse *a)
{
    a->count = counts_to_starts(memory->queue, a->starts, a->rows, 0);
    take_entries(memory, a);
}

static void load_couplings(struct arena *memory, struct loading in, struct sparse_level *level)
{
    lay_out(memory, &in.graph.a);
    count_whole(memory->queue, level->window, &in.graph.a);
    struct shape teams = for_storing(teams_on(&in.graph.a));
    teams.real = F64;
    teams.form |= in.a.shape.form & SLICED;
    queue_run(memory->queue, STEP(LOAD_COUPLINGS, teams, in));
    level->m = level->graph = in.graph;
}

/* The graph's pattern, from the matrix's. */
static void list_nodes(struct arena *memory, struct loading *in)
{
    struct queue *queue = memory->queue;
    struct arena scratch = {queue};
    const int nodes = in->graph.a.rows;
    const struct shape rows = {nodes, F64, (in->a.shape.form & SLICED) | SIZE(in->size),
                               .row_cost = in->a.shape.row_cost * in->size};
    const int64_t room = counts_to_starts(queue, in->list_starts, nodes * in->size, 0);
    in->lists = arena_alloc(&scratch, room, sizeof *in->lists);
    queue_run(queue, STEP(LIST_NODES, rows, *in));
    lay_out(memory, &in->graph.a);
    queue_run(queue, STEP(PACK_NODES, vector_shape(nodes, F64), *in));
    arena_free(&scratch);
}

static void copy_pattern(struct arena *memory, const struct sparse *from, struct sparse *to)
{
    to->count = from->count;
    take_entries(memory, to);
    queue_copy(memory->queue, to->starts, from->starts, (to->rows + 1) * sizeof *to->starts);
    queue_copy(memory->queue, to->columns, from->columns, to->count * sizeof *to->columns);
}

/* In the pattern that is given, or else in its own. Returns false if the first did not fit. */
static bool load_blocks(struct arena *memory, struct loading in, int nodes,
                        const struct sparse *pattern, struct sparse_level *level)
{
    struct queue *queue = memory->queue;
    struct arena scratch = {queue};
    const int slots = nodes * in.size, storage = in.a.shape.form & SLICED;
    struct shape rows = {slots, F64, storage, .row_cost = in.a.shape.row_cost};
    in.graph = empty_graph(memory, nodes);
    in.blocks.scale = arena_alloc(memory, slots, sizeof(float));
    in.kind_sums = arena_alloc(&scratch, slots, sizeof *in.kind_sums);
    in.list_starts = arena_alloc(&scratch, slots + 1, sizeof *in.list_starts);
    in.misfit = arena_zeros(&scratch, 1, sizeof *in.misfit);
    queue_run(queue, STEP(SURVEY_UNKNOWNS, rows, in));
    fill_halo(queue, level->window, in.blocks.scale, in.size * sizeof(float));
    if (pattern)
        copy_pattern(memory, pattern, &in.graph.a);
    else
        list_nodes(memory, &in);

    count_whole(queue, level->window, &in.graph.a);
    in.blocks.a = in.graph.a;
    in.blocks.a.values =
        arena_zeros(memory, in.graph.a.count * in.size * in.size + OVERREAD, sizeof(float));
    rows.rows = in.a.n;
    rows.form |= SIZE(in.size);
    queue_run(queue, STEP(LOAD_BLOCKS, rows, in));
    queue_run(queue, STEP(TAKE_TRACES, vector_shape(nodes, F64), in));
    level->graph = in.graph;
    level->m = in.blocks;
    int misfit = 0;
    queue_copy(queue, &misfit, in.misfit, sizeof misfit);
    arena_free(&scratch);
    return !ranks_maximum(queue, misfit);
}

void load_finest(struct arena *memory, const struct linear_operator *a, struct amg *amg,
                 const struct amg *old)
{
    const struct loading in = loading_of(a, amg);
    struct arena trial = {memory->queue};
    amg->levels->size = amg->nodes.size;
    amg->levels->window = amg->nodes.window;
    if (amg->nodes.size == 1) {
        load_couplings(memory, in, amg->levels);
    } else if (old &&
               load_blocks(&trial, in, amg->nodes.count, &old->levels->graph.a, amg->levels)) {
        arena_adopt(memory, &trial);
    } else {
        arena_free(&trial);
        load_blocks(memory, in, amg->nodes.count, NULL, amg->levels);
    }
}
