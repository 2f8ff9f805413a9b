/* Making the next level on several ranks. Halving a slab gives its image, which is right on the own
 * planes alone. So the rest are fetched after each axis, and at last the next level's slab is. */
#include "kernels/blas/kernels.h"
#include "kernels/runtime/share.h"
#include "solver/preconditioners/multigrid/multigrid.h"

struct image image_of(struct arena *memory, const struct slab *fine, int axes)
{
    struct image image = {coarser_planes(fine->held, axes), coarser_cuts(memory, fine->cuts, axes)};
    if (image.cuts)
        image.first = place_of_plane(image.planes, (int)image.cuts[own_rank(memory->queue)]);
    image.route = route_to_planes(memory, image.cuts, 1, image.planes, image.planes);
    return image;
}

void share_weights(struct queue *queue, const struct image *image, const struct semicoarsening *in)
{
    const size_t size = entry_size(width_of(&in->coarse));
    const size_t plane = area_of_plane(&in->coarse.grid) * size;
    if (queue_ok(queue))
        queue_move(queue, image->route, (char *)in->weights + image->first * plane, in->weights,
                   plane);
    if (in->axis == Z_AXIS)
        clear_top(queue, in->weights, &in->coarse.grid, image->planes, size);
}

void share_halved(struct queue *queue, const struct image *image, const struct stencil *a)
{
    const int area = area_of_plane(&a->grid);
    fill_stencil(queue, image->route, area, a, image->first * area, a, image->planes);
}

struct grid_level level_from_image(struct arena *memory, const struct image *image,
                                   const struct stencil *a, struct grid_level *fine)
{
    struct queue *queue = memory->queue;
    struct grid whole = a->grid;
    whole.side[Z_AXIS] = image->planes.side;
    const int area = area_of_plane(&whole);
    const int64_t points = (int64_t)area * image->planes.side;
    const bool gathered = points <= MOST_DENSE_POINTS ||
                          device_chooses(queue->device, USE_GATHERING,
                                         points <= queue->device->tuning.gathered_points);
    const struct slab *slab = make_slab(memory, image->cuts, &whole, &image->planes, 2, gathered);
    if (!slab)
        return (struct grid_level){*a};
    const struct grid_level level = {
        make_stencil(memory, grid_of_slab(whole, slab->held), a->directions, width_of(a)),
        .slab = slab};
    fill_stencil(queue, slab->to_held, area, a, image->first * area, &level.a, slab->held);
    fine->image = image->planes;
    if (has_gap(image->planes))
        fine->on_image = arena_zeros(memory, pitch_for(a->n), sizeof *fine->on_image);
    return level;
}

/* A sample's terms are gathered, as their sum depends on its order. */
struct totals survey_across_ranks(struct queue *queue, const struct grid_level *level,
                                  struct shape rows)
{
    struct arena scratch = {queue};
    struct plan plan = {&scratch, .repeats = 1};
    const struct slab *slab = level->slab;
    const int area = area_of_plane(&level->a.grid);
    const int64_t count = (int64_t)MOST_TOTALS * rows.rows;
    const struct surveying in = {
        level->a,
        rows.rows,
        {slab->first * area, slab->end * area, slab->cuts[own_rank(queue)] * area, .runs = 1},
        points_in_all(level),
        arena_zeros(&scratch, count, sizeof *in.terms)};
    plan_add(&plan, STEP(SURVEY_OWN_POINTS, rows, in));
    add_reduction_across_ranks(&plan, (int64_t *)in.terms, count, CGSOLVE_SUM);
    plan_run(&plan);
    struct totals found = {{0}};
    for (int t = 0; t <= Z_FAINT && queue_ok(queue); t++)
        found.of[t] = queue_measure(queue, STEP(SUM, vector_shape(rows.rows, F64),
                                                {in.terms + (ptrdiff_t)t * rows.rows}))
                          .of[THE_SUM];
    arena_free(&scratch);
    return found;
}
