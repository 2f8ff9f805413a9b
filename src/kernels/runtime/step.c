#include "kernels/runtime/step.h"

struct step make_step(const struct kernel *const *by_type, struct shape shape, const void *in)
{
    const struct kernel *kernel = by_type[shape.real];
    if (!kernel || !lists_form(kernel->forms, GENERAL(shape.form)))
        shape.form = NO_SUCH_FORM;
    else if (!lists_form(kernel->forms, shape.form))
        shape.form = GENERAL(shape.form);
    return (struct step){kernel, shape, in};
}

/* Lanes cost instructions, so a team is as small as keeps its loads in flight, unless the rows are
 * too few to fill a GPU. WARP_ROWS is a part of the order of sums, and the others change no bit. */
enum { LOADS_A_LANE = 8, STORES_A_LANE = 4, FEW_ROWS = 1 << 15, WARP_ROWS = 100 };

static struct shape with_lanes(struct shape shape, int entries_a_lane)
{
    int lanes = shape.rows < FEW_ROWS ? USUAL_LANES : 1;
    while (lanes < USUAL_LANES && shape.row_cost >= lanes * entries_a_lane)
        lanes *= 2;
    const int count = lanes < USUAL_LANES && !(shape.form & WHOLE_WARP) ? lanes : ANY;
    shape.form = (shape.form & ~UNROLLED_BITS) | count;
    return shape;
}

struct shape team_shape(int rows, enum scalar real, int64_t entries, const int64_t *starts)
{
    const int mean = rows > 0 ? (int)(entries / rows) : 0;
    const int form = mean >= WARP_ROWS ? WHOLE_WARP : ANY;
    return with_lanes((struct shape){rows, real, form, .row_cost = mean, {starts, true}},
                      LOADS_A_LANE);
}

struct shape for_storing(struct shape teams)
{
    return with_lanes(teams, STORES_A_LANE);
}
