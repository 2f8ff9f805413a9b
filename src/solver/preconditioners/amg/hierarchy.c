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
    fill_halo(scratch->queue, cut_window(level), units, level->size * sizeof *units);
    queue_run(scratch->queue, STEP(BLOCK_SCALE, block_teams(&in.m.a, level->size), in));
    fill_halo(scratch->queue, cut_window(level), in.m.scale, level->size * sizeof *in.m.scale);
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
    const struct window *window = cut_window(level);
    const size_t point = 3 * sizeof(double);
    p->fine_positions = window ? spread(memory, level->cut.contributors,
                                        own_part(window, level->positions, point), point)
                               : level->positions;
    p->coarse_positions = arena_alloc(memory, aggregates, point);
    queue_run(memory->queue, STEP(FIND_CENTROIDS, rows_on(&p->transpose), *p));
    level->cut.positions = p->fine_positions;
    level->cut.centroids = p->coarse_positions;
}

static bool form_next_level(struct arena *memory, struct sparse_level *level,
                            const struct graph_survey *survey, const struct sparse_level *known,
                            int64_t most)
{
    return cut_window(level) ? form_cut_level(memory, level, survey, most)
                             : form_coarse_level(memory, level, survey, known, most);
}

/* The products are the peak of the memory, so a second try finds the aggregates again. */
static bool coarsen(struct preconditioner *m, struct sparse_level *level,
                    const struct graph_survey *survey, bool finest)
{
    const struct sparse *a = &level->graph.a;
    const int64_t most = (int64_t)(MOST_GROWTH * (double)(count_in_all(a) + rows_in_all(a)));
    const double most_aggregates = LEAST_COARSENING * (double)rows_in_all(a);
    struct arena trial = {m->memory.queue};
    for (bool smoothed = true;
         prolong_from_aggregates(&trial, level, survey, most_aggregates, smoothed);
         smoothed = false) {
        add_motions(&trial, level, finest);
        if (form_next_level(&m->memory, level, survey, NULL, smoothed ? most : INT64_MAX)) {
            arena_adopt(&m->lasting, &trial);
            return true;
        }
        arena_free(&trial);
    }
    arena_free(&trial);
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
    const bool known = old && !amg->levels->window &&
                       same_pattern(queue, &amg->levels->graph.a, &old->levels->graph.a);
    for (bool goes_on = true; goes_on && queue_ok(queue);) {
        const int k = h->count++;
        struct sparse_level *level = &amg->levels[k];
        h->levels[k] = (struct level){level->size == 1 ? &scalar_level : &block_level, level,
                                      unknowns_of(level), .visits = 1};
        if (!cut_window(level) && unknowns_of(level) <= DENSE_UNKNOWNS) {
            level->inverse = invert_level(&m->memory, level);
            h->levels[k].type = &inverted_level;
            return;
        }

        struct arena scratch = {queue};
        const struct graph_survey survey = survey_level(&m->memory, &scratch, level);
        goes_on = h->count < (old ? old->hierarchy.count : MOST_LEVELS);
        if (goes_on && old) {
            level->p = old->levels[k].p;
            level->p.fine_positions = level->positions; /* a gathered level has its own copy */
            level->cut = old->levels[k].cut;
            form_next_level(&m->memory, level, &survey, known ? &old->levels[k] : NULL, INT64_MAX);
        } else if (goes_on) {
            goes_on = coarsen(m, level, &survey, k == 0);
        }
        arena_free(&scratch);
        if (level->size > 1) /* only now, as the products are the peak of the memory */
            encode_smoother(&m->memory, level);
    }
    amg->levels->is_only = h->count == 1;
}
