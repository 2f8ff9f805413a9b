/* The table of hand-written kernels, and finding where they fit. */
#include "kernels/cuda/gpu.h"

extern const struct rewrite persistent_cg_F64, persistent_cg_F32, coarse_levels, band_spmv;
extern const struct rewrite last_levels, solve_and_dot;
extern const struct rewrite marching_down, marching_up, patches, quad_sweeps;

/* The first that matches is taken. */
static const struct entry {
    const struct rewrite *rewrite;
    enum variant variant;
    enum scope needs;
} table[] = {
    {&persistent_cg_F64, USE_PERSISTENT, WHOLE_PLAN},
    {&persistent_cg_F32, USE_PERSISTENT, WHOLE_PLAN},
    {&marching_down, USE_MARCHING, ANY_STEPS},
    {&marching_up, USE_MARCHING, ANY_STEPS},
    {&coarse_levels, USE_COARSE_LEVELS, PREPARED_STEPS},
    {&patches, USE_PATCHES, ANY_STEPS},
    {&quad_sweeps, USE_QUADS, ANY_STEPS},
    {&band_spmv, USE_BAND_SPMV, ANY_STEPS},
    {&last_levels, USE_LAST_LEVELS, ANY_STEPS},
    {&solve_and_dot, USE_SOLVE_AND_DOT, ANY_STEPS},
};

enum { ALIGNMENT = 256 };

struct rewritten find_rewrite(const struct queue *queue, const struct step *steps, int count,
                              enum scope scope)
{
    for (const struct entry *entry = table; entry < table + sizeof table / sizeof *table; entry++) {
        const bool open = scope == WHOLE_PLAN ? entry->needs == scope : entry->needs <= scope;
        const struct gpu_properties *gpu = &queue->device->cuda->properties;
        const int matched = open ? entry->rewrite->match(gpu, steps, count) : 0;
        if (matched >= (scope == WHOLE_PLAN ? count : 1) &&
            device_allows(queue->device, entry->variant,
                          !entry->rewrite->pays || entry->rewrite->pays(gpu, steps)))
            return (struct rewritten){entry->rewrite, entry->variant, steps, matched, .repeats = 1};
    }
    return (struct rewritten){0};
}

/* Lays the memory of the rewrites end to end, and returns its size. Without `host`, only that. */
static size_t pack_all(struct rewritten *found, int count, char *host, char *device)
{
    size_t bytes = 0;
    for (struct rewritten *r = found; r < found + count; r++)
        if (r->by && r->by->pack) {
            r->memory = host ? device + bytes : NULL;
            bytes += (r->by->pack(r, host ? host + bytes : NULL) / ALIGNMENT + 1) * ALIGNMENT;
        }
    return bytes;
}

/* One copy serves all the rewrites, as a cycle may have dozens. */
void rewrite_plan(struct plan *plan, enum scope scope)
{
    struct queue *queue = plan->memory->queue;
    const int starts = scope == WHOLE_PLAN ? 1 : plan->count;
    struct rewritten *found = arena_host(plan->memory, starts, sizeof *found);
    if (!found)
        return;
    for (int k = 0; k < starts; k += found[k].count ? found[k].count : 1) {
        found[k] = find_rewrite(queue, plan->steps + k, plan->count - k, scope);
        plan->steps[k].rewritten = &found[k];
    }

    const size_t bytes = pack_all(found, starts, NULL, NULL);
    if (bytes == 0)
        return;
    char *host = arena_host(plan->memory, 1, bytes), *device = arena_alloc(plan->memory, 1, bytes);
    if (queue_ok(queue))
        queue_copy(queue, device, host, pack_all(found, starts, host, device));
}
