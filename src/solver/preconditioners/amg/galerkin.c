/* The coarse matrix P'AP, as two sparse products: each counts its rows' entries, then fills them.
 */
#include "solver/preconditioners/amg/amg.h"
#include "solver/sorting/sorting.h"

static void multiply(struct queue *queue, struct sparse_product in)
{
    enum { USUAL_WEIGHTS = 3 };
    struct arena scratch = {queue};
    in.workers = queue->device->tuning.workers;
    in.flags = arena_zeros(&scratch, in.workers + 2, sizeof *in.flags);
    in.passed_on = arena_alloc(&scratch, (int64_t)2 * in.left.rows, sizeof *in.passed_on);
    in.scratch =
        arena_alloc(&scratch, (int64_t)2 * (in.width + 1) * in.workers, sizeof *in.scratch);
    const double terms = (double)in.left.count / in.left.rows *
                         (in.p ? USUAL_WEIGHTS : (double)in.right.count / in.right.rows);
    const struct shape rows = {in.left.rows, F32, in.p ? BY_P : ANY,
                               .row_cost = (int)smaller(terms, 1 << 30)};
    queue_run(queue, STEP(MULTIPLY, rows, in));
    arena_free(&scratch);
}

void lay_out_product(struct arena *memory, struct sparse_product *in, const struct sparse *known)
{
    const int rows = in->out.rows = in->left.rows;
    if (known) {
        in->out.starts = arena_copy(memory, known->starts, rows + 1, sizeof *known->starts);
        in->out.count = known->count;
        return;
    }
    in->out.starts = arena_alloc(memory, rows + 1, sizeof *in->out.starts);
    multiply(memory->queue, *in);
    in->out.count = counts_to_starts(memory->queue, in->out.starts, rows, 0);
}

void fill_product(struct arena *memory, struct sparse_product *in)
{
    take_entries(memory, &in->out);
    multiply(memory->queue, *in);
}

/* P'v, for a value at each node. */
float *restricted(struct arena *memory, struct prolongation p, const float *v)
{
    float *coarse = arena_alloc(memory, p.transpose.rows, sizeof *coarse);
    p.fine_size = 1;
    queue_run(memory->queue, restriction_of(&(struct level_transfer){p, v, coarse}));
    return coarse;
}

/* The coarse row sums are P'A(P1), and P1 is 1 less the deficit. */
float *row_sums_by_p(struct arena *memory, const struct sparse_level *fine)
{
    const struct level_matrix *graph = &fine->graph;
    float *sums = arena_alloc(memory, graph->a.rows, sizeof *sums);
    queue_run(memory->queue,
              STEP(RELAX, teams_on(&graph->a), {*graph, graph->row_sums, fine->p.deficit, sums}));
    return sums;
}

static struct shape teams_on_blocks(const struct sparse *ap, int size)
{
    struct shape shape = teams_on(ap);
    shape.form = (shape.row_cost > 2 * USUAL_LANES ? WHOLE_WARP : ANY) | SIZE(size);
    shape.row_cost *= size * size;
    return shape;
}

struct sparse blocks_by_p(struct arena *memory, const struct sparse_level *fine, struct sparse ap)
{
    const int size = fine->p.coarse_size;
    ap.values = arena_alloc(memory, ap.count * fine->size * size, sizeof(float));
    queue_run(memory->queue,
              STEP(BLOCKS_BY_P, teams_on_blocks(&ap, size), {fine->m.a, ap, .p = fine->p}));
    return ap;
}

void form_coarse_blocks(struct arena *memory, struct prolongation p, struct sparse ap,
                        struct sparse_level *coarse)
{
    const int size = coarse->size;
    struct block_product in = {.ap = ap, coarse->graph.a, p};
    in.coarse.values = take_values(memory, in.coarse.count * size * size);
    coarse->m = (struct level_matrix){
        in.coarse, .scale = arena_zeros(memory, unknowns_of(coarse), sizeof(float))};
    struct shape shape = teams_on_blocks(&ap, size);
    shape.rows = in.coarse.rows;
    shape.form |= WHOLE_WARP;
    queue_run(memory->queue, STEP(COARSE_BLOCKS, shape, in));
}

bool form_coarse_level(struct arena *memory, struct sparse_level *fine,
                       const struct graph_survey *survey, const struct sparse_level *known,
                       int64_t most)
{
    struct queue *queue = memory->queue;
    struct arena scratch = {queue}, starts = {queue};
    const struct prolongation *p = &fine->p;
    const int aggregates = p->transpose.rows;

    struct sparse_product ap = {fine->graph.a, .diagonal = survey->diagonal, p->rows, survey->norms,
                                aggregates,    .sorted = fine->size > 1};
    lay_out_product(&starts, &ap, known ? &known->ap : NULL);
    fill_product(&scratch, &ap);
    struct sparse_product pap = {p->transpose, ap.out,
                                 .bounds = restricted(&scratch, *p, survey->norms), aggregates,
                                 .sorted = true};
    lay_out_product(&starts, &pap, known ? &known[1].graph.a : NULL);

    const bool sparse_enough = pap.out.count <= most;
    if (sparse_enough) {
        arena_adopt(memory, &starts);
        fill_product(memory, &pap);
        queue_run(queue, STEP(SYMMETRISE, for_storing(teams_on(&pap.out)), pap));
        fine->ap = (struct sparse){ap.out.rows, ap.out.count, ap.out.starts};
        fine[1] =
            (struct sparse_level){{pap.out, restricted(memory, *p, row_sums_by_p(&scratch, fine))},
                                  .size = p->coarse_size,
                                  p->coarse_positions};
        if (fine->size > 1)
            form_coarse_blocks(memory, *p, blocks_by_p(&scratch, fine, ap.out), fine + 1);
    }
    arena_free(&starts);
    arena_free(&scratch);
    return sparse_enough;
}
