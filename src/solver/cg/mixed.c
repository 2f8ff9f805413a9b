/* CG in mixed precision, on the grid of a cycle that offers it.
 *
 *     coarse    the cycle below the finest level;  beta
 *     ascent    the way up, which gives p = z + beta p;  q = A p;  alpha
 *     descent   r = r - alpha q;  r.r;  the way down
 *
 * r, q and p are in float, but x is not, as rounding it would spoil the residual at once. So the
 * last few directions wait in a ring, and are added up in double when it is full or the restart
 * ends. The float r drifts from the true residual, so a restart is short, and the next one goes on
 * in the same direction. That is residual replacement. */
#include "solver/cg/cg.h"

/* The vectors in float lie where those in double are idle. Only the true residual, which is in the
 * first of those, is still needed when a restart begins, and only the ring after a check. */
enum { Q, X, FIRST_R, SECOND_R, RING };
_Static_assert(RING + LARGEST_RING == MIXED_VECTORS, "a cycle may have to bring them");

static float *vector(const struct cg *cg, int number)
{
    return (cg->m.mixed_vectors ? cg->m.mixed_vectors : (float *)cg->v.p[1]) +
           number * pitch_for(cg->m.lines.points);
}

/* Its size shapes the bits, so on several ranks it is what one process would have room for. */
struct ring ring_for(const struct cg *cg)
{
    const struct lines lines = cg->m.lines;
    const int64_t n = cg->a->whole, points = n / lines.length * lines.padded;
    const int64_t room = 2 * pitch_for(n) * IDLE_VECTORS / pitch_for(points) - RING;
    return (struct ring){vector(cg, RING), pitch_for(lines.points),
                         room < LARGEST_RING ? (int)room : LARGEST_RING, lines};
}

/* The iteration after `done` others of its restart, which puts its direction in `slot`. */
static struct turn turn_of(const struct cg *cg, int done, int slot)
{
    const int before = (slot + cg->v.ring.size - 1) % cg->v.ring.size;
    return (struct turn){&cg->state->float_alpha,
                         &cg->state->float_beta,
                         .r = vector(cg, FIRST_R + done % 2),
                         .q = vector(cg, Q),
                         .x = vector(cg, X),
                         .p = vector(cg, RING + slot),
                         .old_p = vector(cg, RING + before)};
}

static int padding_of(struct lines lines)
{
    return lines.padded > lines.length ? PADDED : 0;
}

/* On several ranks the ring is added up on the cycle's grid, and that sum is kept there. */
void add_spill(struct plan *plan, const struct cg *cg, struct restart in)
{
    const struct shape rows = cg->a->window ? cg->m.crossing.own : all_rows(cg->a, F64);
    in.candidate = cg->a->window ? cg->m.crossing.on_grid : in.candidate;
    plan_add(plan, STEP(FORM_CORRECTION, in_form(rows, IN_RING | padding_of(cg->m.lines)), in));
}

int add_ring_crossing(struct plan *plan, const struct cg *cg, struct restart *in)
{
    const struct crossing *crossing = &cg->m.crossing;
    if (!cg->a->window)
        return IN_RING | padding_of(cg->m.lines);
    add_spill(plan, cg, *in);
    add_move(plan, crossing->to_rows, crossing->on_grid + crossing->own.first,
             own_part(cg->a->window, crossing->on_rows, sizeof(double)), sizeof(double));
    in->v.x = crossing->on_rows;
    return ANY;
}

void add_mixed_beginning(struct plan *plan, const struct cg *cg, struct restart in, int form)
{
    const struct turn first = turn_of(cg, 0, 0);
    const struct lines lines = cg->m.lines;
    if (cg->a->window) {
        in.v.r = cg->m.crossing.narrow_on_rows;
        plan_add(plan, STEP(BEGIN_MIXED, in_form(all_rows(cg->a, F64), form), in));
        cg->m.split->add_entry(plan, &cg->m, in.v.r, first.r);
    } else {
        in.v.r = first.r;
        const struct shape points = {lines.points, F64, form | padding_of(lines)};
        plan_add(plan, STEP(BEGIN_MIXED, points, in));
    }
    cg->m.split->add_descent(plan, &cg->m, first);
    update_with_totals(plan, cg, TEST_ON_DESCENT);
}

/* These steps harm nothing once the restart has stopped, and looking would slow each small one. */
void add_coarse_part(struct plan *plan, const struct cg *cg)
{
    cg->m.split->add_coarse_levels(plan, &cg->m);
    plan_skip_last(plan, &cg->state->stop);
    update_with_totals(plan, cg, BETA_FROM_COARSE);
}

void add_fine_part(struct plan *plan, const struct cg *cg, int done, int slot)
{
    const struct turn turn = turn_of(cg, done, slot);
    cg->m.split->add_ascent(plan, &cg->m, turn);
    update_with_totals(plan, cg, ALPHA_AND_FORECAST);

    struct turn next = turn_of(cg, done + 1, slot);
    next.old_r = turn.r;
    cg->m.split->add_descent(plan, &cg->m, next);
    update_with_totals(plan, cg, TEST_ON_DESCENT);
}
