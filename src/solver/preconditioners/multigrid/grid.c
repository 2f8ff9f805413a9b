/* Reading the grid from the matrix: the offsets suggest its sides, and a kernel tries each. */
#include "solver/preconditioners/multigrid/multigrid.h"

/* A 27-point stencil with three periodic axes has 62 upper diagonals. */
enum { MOST_OFFSETS = 62, MOST_PLANES = 9 * MOST_OFFSETS + 1 };

/* A sample has this share of the rows, so that it meets each wall, and at least this many. */
enum { ROWS_A_SAMPLE = 256, LEAST_SAMPLE = 1 << 14 };

struct search {
    const struct stored_matrix *a;
    int rows;
    uint8_t *marks;
    struct grid *grid;
    direction_set *directions;
};

/* Any mark of any rank counts. */
static void unite_marks(struct queue *queue, uint8_t *marks)
{
    int64_t words[FIT_MARKS];
    for (int k = 0; k < FIT_MARKS; k++)
        words[k] = marks[k];
    ranks_reduce(queue, words, FIT_MARKS, CGSOLVE_MAXIMUM);
    for (int k = 0; k < FIT_MARKS; k++)
        marks[k] = (uint8_t)words[k];
}

static bool is_possible(int64_t n, int64_t plane)
{
    return plane <= CGSOLVE_MAX_ROWS && n / plane <= CGSOLVE_MAX_ROWS;
}

static bool fits(const struct search *search, int64_t nx, int64_t plane)
{
    struct queue *queue = search->a->memory.queue;
    const int64_t n = search->a->whole.n;
    plane = plane == n ? nx : plane;
    if (!is_possible(n, plane))
        return false;
    *search->grid = unpadded((struct grid){{(int)nx, (int)(plane / nx), (int)(n / plane)}});
    const struct fitting in = {search->a->reference, *search->grid, search->rows, search->marks,
                               numbering_of(search->a->window)};
    uint8_t marks[FIT_MARKS] = {[FIT_FAILED] = 1};
    queue_zero(queue, search->marks, sizeof marks);
    const struct shape shape = {in.rows, F64, in.a.slices ? SLICED : ANY, .row_cost = DIRECTIONS};
    queue_run(queue, STEP(FIT_GRID, shape, in));
    queue_copy(queue, marks, search->marks, sizeof marks);
    unite_marks(queue, marks);

    *search->directions = 0;
    for (int k = 1; k <= MOST_UNROLLED; k++)
        *search->directions |= (direction_set)marks[CENTRE + k] << k;
    for (int axis = 0; axis < AXES; axis++)
        search->grid->periodic[axis] = marks[FIT_WRAPS + axis];
    return !marks[FIT_FAILED];
}

static bool among(const int64_t *values, int count, int64_t value)
{
    for (int k = 0; k < count; k++)
        if (values[k] == value)
            return true;
    return false;
}

/* A plane is the whole grid, or lies within a step in x and y of some offset. */
static bool fits_some_plane(const struct search *search, int64_t nx)
{
    const struct outline *a = &search->a->whole;
    if (nx < 2 || a->n % nx != 0)
        return false;
    int64_t planes[MOST_PLANES] = {a->n};
    int count = 1;
    for (int d = 1; d <= a->uppers; d++)
        for (int k = 0; k < 9; k++) {
            const int64_t plane = a->offsets[d] + (k / 3 - 1) * nx + k % 3 - 1;
            if (plane > nx && plane % nx == 0 && a->n % plane == 0 && !among(planes, count, plane))
                planes[count++] = plane;
        }
    for (int k = 0; k < count; k++)
        if (fits(search, nx, planes[k]))
            return true;
    return false;
}

/* Without a periodic axis, the offsets of a usual stencil give its grid away. */
static bool is_usual(const struct outline *a, struct grid *grid, direction_set *directions)
{
    enum { SHORTEST = 4 }; /* on a shorter side, two directions may share an offset */
    const direction_set usual = usual_directions((int)a->uppers);
    if (usual == 0)
        return false;
    const int up = CENTRE + direction_unit(Y_AXIS), ahead = CENTRE + direction_unit(Z_AXIS);
    const bool flat = !has_direction(usual, up);
    const int64_t plane = a->offsets[1 + slot_of(usual, ahead)];
    const int64_t nx = flat ? plane : a->offsets[1 + slot_of(usual, up)];
    bool fits = nx >= SHORTEST && (flat || plane / nx >= SHORTEST) && a->n / plane >= SHORTEST &&
                plane % nx == 0 && a->n % plane == 0 && is_possible(a->n, plane);
    for (int direction = CENTRE + 1; direction < DIRECTIONS; direction++)
        if (has_direction(usual, direction))
            fits &= a->offsets[1 + slot_of(usual, direction)] ==
                    direction_step(direction, X_AXIS) + nx * direction_step(direction, Y_AXIS) +
                        plane * direction_step(direction, Z_AXIS);
    if (fits) {
        *grid = unpadded((struct grid){{(int)nx, (int)(plane / nx), (int)(a->n / plane)}});
        *directions = usual;
    }
    return fits;
}

bool find_grid(const struct stored_matrix *a, bool by_sample, struct grid *grid,
               direction_set *directions)
{
    const struct outline *whole = &a->whole;
    if (whole->uppers > MOST_OFFSETS || !whole->offsets)
        return false;
    if (by_sample && is_usual(whole, grid, directions))
        return true;
    struct arena scratch = {a->memory.queue};
    const int sample = (int)larger(a->n / (double)ROWS_A_SAMPLE, LEAST_SAMPLE);
    const struct search search = {a, by_sample && !a->window && sample < a->n ? sample : a->n,
                                  arena_alloc(&scratch, FIT_MARKS, 1), grid, directions};

    /* The first offset above 1 is a line, or a step in x from one. */
    const int first = whole->uppers > 0 && whole->offsets[1] == 1 ? 2 : 1;
    const int64_t nx = first <= whole->uppers ? whole->offsets[first] : 0;
    const bool found = nx == 0 ? fits(&search, whole->n, whole->n)
                               : fits_some_plane(&search, nx) || fits_some_plane(&search, nx + 1) ||
                                     fits_some_plane(&search, nx - 1);
    arena_free(&scratch);
    return found;
}
