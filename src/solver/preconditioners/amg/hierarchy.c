/* Building the levels, each from the one before. */
#include "solver/preconditioners/amg/amg.h"

/* With more than this share of the rows left, another level would not repay its cost. */
#define LEAST_COARSENING 0.8

/* A graph with no geometry fills in beyond this factor, and then gets plain aggregation. */
#define MOST_GROWTH 1.5

static void scale_blocks(struct arena *scratch, const struct sparse_level *level)
{
    const int n = unknowns_of(level);
    float *units = arena_alloc(scratch, n, sizeof *units);
    const struct relaxation in = {level->m, .x = units, units};
    const struct shape unknowns = {n, F32, SIZE(level->size)};
    queue_run(scratch->queue, STEP(BLOCK_UNITS, unknowns, in));
    queue_run(scratch->queue, STEP(BLOCK_SCALE, block_teams(&in.m.a, level->size), in));
}

/* Also gives the level its smoother's scales. */
static struct graph_survey survey_level(struct arena *memory, struct arena *scratch,
                                        struct sparse_level *level)
{
    const int rows = level->graph.a.rows;
    level->graph.scale = arena_alloc(memory, rows, sizeof(float));
    const struct graph_survey in = {level->graph, arena_alloc(scratch, rows, sizeof(float)),
                                    arena_alloc(scratch, rows, sizeof(float))};
    queue_run(memory->queue, STEP(SURVEY_GRAPH, teams_on(&in.m.a), in));
    if (level->size == 1)
        level->m = level->graph;
    else
        scale_blocks(scratch, level);
    return in;
}

static void encode_smoother(struct arena *memory, struct sparse_level *level)
{
    struct sparse *a = &level->m.a;
    const int size = level->size;
    a->words = take_words(memory, a->count * size * words_for(size));
    queue_run(memory->queue, STEP(ENCODE, block_teams(a, size), level->m));
}

/* With positions, two displacements gain one rotation, and three gain three. */
static void add_motions(struct arena *memory, struct sparse_level *level, bool finest)
{
    struct prolongation *p = &level->p;
    const int size = level->size, aggregates = p->transpose.rows;
    p->fine_size = size;
    p->coarse_size = finest && level->positions ? size * (size + 1) / 2 : size;
    if (!level->positions)
        return;
    p->fine_positions = level->positions;
    p->coarse_positions = arena_alloc(memory, (int64_t)3 * aggregates, sizeof(double));
    const struct shape rows = {aggregates, F32, .row_cost = teams_on(&p->transpose).row_cost};
    queue_run(memory->queue, STEP(FIND_CENTROIDS, rows, *p));
}

/* Returns false if the aggregates would be none, or too many. */
static bool prolong_from_aggregates(struct arena *memory, struct sparse_level *level,
                                    const struct graph_survey *survey, bool smoothed)
{
    struct arena scratch = {memory->queue};
    struct aggregation aggregation = {*survey};
    const int aggregates = find_aggregates(&scratch, &aggregation);
    const bool worthwhile = aggregates > 0 && aggregates < LEAST_COARSENING * level->graph.a.rows;
    if (worthwhile)
        level->p = make_prolongation(memory, &aggregation, aggregates, smoothed);
    arena_free(&scratch);
    return worthwhile;
}

/* The products are the peak of the memory, so a second try finds the aggregates again. */
static bool coarsen(struct preconditioner *m, struct sparse_level *level,
                    const struct graph_survey *survey, bool finest)
{
    const struct sparse *a = &level->graph.a;
    const int64_t most = (int64_t)(MOST_GROWTH * (double)(a->count + a->rows));
    struct arena trial = {m->memory.queue};
    for (bool smoothed = true; prolong_from_aggregates(&trial, level, survey, smoothed);
         smoothed = false) {
        add_motions(&trial, level, finest);
        if (form_coarse_level(&m->memory, level, survey, NULL, smoothed ? most : INT64_MAX)) {
            arena_adopt(&m->lasting, &trial);
            return true;
        }
        arena_free(&trial);
    }
    return false;
}

static bool same_pattern(struct queue *queue, const struct sparse *now, const struct sparse *before)
{
    const struct step compare = STEP(COMPARE_PATTERNS, teams_on(now), {*now, *before});
    return now->count == before->count && queue_measure(queue, compare).of[PATTERNS_DIFFER] == 0;
}

void build_levels(struct preconditioner *m, const struct amg *old)
{
    struct queue *queue = m->memory.queue;
    struct amg *amg = m->own;
    struct hierarchy *h = &amg->hierarchy;
    const bool known = old && same_pattern(queue, &amg->levels->graph.a, &old->levels->graph.a);
    for (bool goes_on = true; goes_on && queue_ok(queue);) {
        const int k = h->count++;
        struct sparse_level *level = &amg->levels[k];
        h->levels[k] = (struct level){level->size == 1 ? &scalar_level : &block_level, level,
                                      unknowns_of(level), .visits = 1};
        if (unknowns_of(level) <= DENSE_UNKNOWNS) {
            level->inverse = invert_level(&m->memory, level);
            h->levels[k].type = &inverted_level;
            return;
        }

        struct arena scratch = {queue};
        const struct graph_survey survey = survey_level(&m->memory, &scratch, level);
        goes_on = h->count < (old ? old->hierarchy.count : MOST_LEVELS);
        if (goes_on && old) {
            level->p = old->levels[k].p;
            form_coarse_level(&m->memory, level, &survey, known ? &old->levels[k] : NULL,
                              INT64_MAX);
        } else if (goes_on) {
            goes_on = coarsen(m, level, &survey, k == 0);
        }
        arena_free(&scratch);
        if (level->size > 1) /* only now, as the products are the peak of the memory */
            encode_smoother(&m->memory, level);
    }
}
