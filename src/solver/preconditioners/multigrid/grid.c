/* Reading the grid from the matrix: the offsets suggest its sides, and a kernel tries each. */
#include "solver/preconditioners/multigrid/multigrid.h"

/* A 27-point stencil with three periodic axes has 62 upper diagonals. */
enum { MOST_OFFSETS = 62, MOST_PLANES = 9 * MOST_OFFSETS + 1 };

/* From this many rows, a pass over the matrix costs more than a second launch and wait. */
enum { LARGE = 1 << 22 };

struct search {
    const struct stored_matrix *a;
    uint8_t *marks;
    struct grid *grid;
    direction_set *directions;
};

static bool rows_fit(const struct search *search, int rows, int nx, int plane)
{
    struct queue *queue = search->a->memory.queue;
    const int n = search->a->n;
    *search->grid = (struct grid){.side = {nx, plane / nx, n / plane}};
    const struct finest in = {search->a->reference, .stencil.grid = *search->grid,
                              .marks = search->marks};
    uint8_t marks[FIT_MARKS] = {[FIT_FAILED] = 1};
    queue_zero(queue, search->marks, sizeof marks);
    struct shape shape = in.a.shape;
    shape.rows = rows;
    queue_run(queue, STEP(FIT_GRID, shape, in));
    queue_copy(queue, marks, search->marks, sizeof marks);

    *search->directions = 0;
    for (int k = 1; k <= MOST_UNROLLED; k++)
        *search->directions |= (direction_set)marks[CENTRE + k] << k;
    for (int axis = 0; axis < AXES; axis++)
        search->grid->periodic[axis] = marks[FIT_WRAPS + axis];
    return !marks[FIT_FAILED];
}

/* A wrong guess mostly shows in the first rows, which saves a pass over a large matrix. */
static bool fits(const struct search *search, int nx, int plane)
{
    const int n = search->a->n;
    return (n <= LARGE || rows_fit(search, TILE, nx, plane)) && rows_fit(search, n, nx, plane);
}

static bool among(const int *values, int count, int64_t value)
{
    for (int k = 0; k < count; k++)
        if (values[k] == value)
            return true;
    return false;
}

/* A plane is the whole grid, or lies within a step in x and y of some offset. */
static bool fits_some_plane(const struct search *search, int nx)
{
    const struct stored_matrix *a = search->a;
    if (nx < 2 || a->n % nx != 0)
        return false;
    int planes[MOST_PLANES] = {a->n}, count = 1;
    for (int d = 1; d <= a->uppers; d++)
        for (int k = 0; k < 9; k++) {
            const int64_t plane = a->offsets[d] + (int64_t)(k / 3 - 1) * nx + k % 3 - 1;
            if (plane > nx && plane % nx == 0 && a->n % plane == 0 && !among(planes, count, plane))
                planes[count++] = (int)plane;
        }
    for (int k = 0; k < count; k++)
        if (fits(search, nx, planes[k]))
            return true;
    return false;
}

bool find_grid(const struct stored_matrix *a, struct grid *grid, direction_set *directions)
{
    if (a->uppers > MOST_OFFSETS)
        return false;
    struct arena scratch = {a->memory.queue};
    const struct search search = {a, arena_alloc(&scratch, FIT_MARKS, 1), grid, directions};

    /* The first offset above 1 is a line, or a step in x from one. */
    const int first = a->uppers > 0 && a->offsets[1] == 1 ? 2 : 1;
    const int nx = first <= a->uppers ? a->offsets[first] : 0;
    const bool found = nx == 0 ? fits(&search, a->n, a->n)
                               : fits_some_plane(&search, nx) || fits_some_plane(&search, nx + 1) ||
                                     fits_some_plane(&search, nx - 1);
    arena_free(&scratch);
    return found;
}
