/* The steps around the iterations: opening a solve, beginning a restart, and checking its x. The
 * arithmetic is in kernels/cg/restart.h. */
#include "solver/cg/cg.h"
#include "solver/parts/parts.h"

/* Between restarts, r and the second p hold a candidate for x and its true residual. */
static struct restart vectors_of(const struct cg *cg, bool guess)
{
    const struct properties *a = &cg->a->known;
    double *candidate = cg->v.r, *residual = cg->v.p[1];
    return (struct restart){cg->state,
                            cg->v,
                            candidate,
                            residual,
                            guess,
                            a->diagonal,
                            a->has_empty_rows,
                            a->stiff,
                            a->stiff / STIFFNESS,
                            a->values.pivots,
                            a->null_space.parts,
                            cg->means.means};
}

/* And the first p holds a first sweep's values for the known rows. */
static struct lifting lifting_of(const struct cg *cg, const double *candidate)
{
    struct cg_state *s = cg->state;
    return (struct lifting){cg->a->known.values,
                            &s->given,
                            &s->b,
                            &s->x,
                            candidate,
                            &s->x_out,
                            cg->v.p[0],
                            cg->known_x,
                            vectors_of(cg, false).residual};
}

/* A step on the known rows, and then what it has stored for their ghosts. */
static void add_on_known(struct plan *plan, const struct cg *cg, struct step step, void *stored)
{
    plan_add(plan, step);
    if (cg->a->known.values.border.starts)
        add_halo(plan, cg->a->window, stored, sizeof(double));
}

static void add_known_values(struct plan *plan, const struct cg *cg, const double *candidate)
{
    const struct shape rows = all_rows(cg->a, F64);
    const struct lifting in = lifting_of(cg, candidate);
    add_on_known(plan, cg, STEP(SWEEP_KNOWN, rows, in), in.swept);
    add_on_known(plan, cg, STEP(SOLVE_KNOWN, rows, in), in.known_x);
}

static bool has_null_space(const struct cg *cg)
{
    return cg->a->known.null_space.parts.count > 0;
}

static void add_projection(struct plan *plan, const struct cg *cg, enum on_literal on_literal)
{
    double *residual = vectors_of(cg, false).residual;
    add_means(plan, cg->means, residual, on_literal);
    update_with_totals(plan, cg, NOTE_MEANS);
    add_subtraction(plan, cg->means, residual);
}

/* That of the caller's matrix, which has a border and an excess beside A, less its null part. */
static void add_true_residual(struct plan *plan, const struct cg *cg)
{
    const struct properties *a = &cg->a->known;
    const struct shape rows = all_rows(cg->a, F64);
    const struct restart in = vectors_of(cg, false);
    add_halo(plan, cg->a->window, in.candidate, sizeof *in.candidate);
    cg->a->add_true_residual(plan, cg->a,
                             (struct residual_vectors){&cg->state->b, in.candidate, in.residual});
    if (a->values.border.starts || has_null_space(cg))
        update_with_totals(plan, cg, NOTE_QUALITY);
    if (a->values.border.starts) {
        add_known_values(plan, cg, in.candidate);
        plan_add(plan, STEP(ADD_BORDER, rows, lifting_of(cg, in.candidate)));
    }
    if (a->null_space.excess)
        plan_add(plan, STEP(ADD_EXCESS, rows, {a->null_space.excess, in.candidate, in.residual}));
    if (has_null_space(cg))
        add_projection(plan, cg, ITS_OFFSET);
}

/* From the true residual to the first iteration. */
static void add_restart(struct plan *plan, const struct cg *cg, int form)
{
    plan->skip = &cg->state->stop;
    if (cg->passes == MIXED) {
        add_mixed_beginning(plan, cg, vectors_of(cg, false), form);
        return;
    }
    const struct shape rows = {cg->a->n, cg->v.type, form};
    plan_add(plan, STEP(BEGIN_RESTART, rows, vectors_of(cg, false)));
    if (cg->passes == PLAIN) /* alpha is 0, so these leave r as it is, and only test it */
        add_update_residual(plan, cg);
    else
        add_residual_pass(plan, cg, 0);
}

static void add_lifting(struct plan *plan, const struct cg *cg)
{
    const struct shape rows = all_rows(cg->a, F64);
    if (cg->a->known.values.border.starts)
        add_known_values(plan, cg, NULL);
    plan_add(plan, STEP(LIFT, rows, lifting_of(cg, NULL)));
    update_with_totals(plan, cg, MEASURE_LIFTED);
}

static int ordinary_flag(const struct cg *cg)
{
    const struct properties *a = &cg->a->known;
    return a->values.pivots || a->stiff > 0 || a->has_empty_rows ? 0 : ORDINARY;
}

static void add_opening(struct plan *plan, const struct cg *cg, bool guess)
{
    const int from = guess || has_null_space(cg) ? ANY : FROM_B;
    const int ordinary = from == FROM_B ? ordinary_flag(cg) : 0;
    const struct shape survey = in_form(all_rows(cg->a, F64), ordinary ? from | ordinary : ANY);
    plan_add(plan, STEP(SURVEY_RHS, survey, vectors_of(cg, guess)));
    update_with_totals(plan, cg, CHOOSE_UNITS);
    plan->skip = &cg->state->refused;
    if (cg->a->known.values.pivots)
        add_lifting(plan, cg);
    const struct shape start = in_form(all_rows(cg->a, F64), from | ordinary);
    plan_add(plan, STEP(START, start, vectors_of(cg, guess)));
    update_with_totals(plan, cg, from == FROM_B ? START_FROM_ZERO : MEASURE_RHS);
    if (has_null_space(cg)) {
        add_projection(plan, cg, ITS_NEW_OFFSET);
        update_with_totals(plan, cg, guess ? MEASURE_PROJECTED : START_FROM_PROJECTED);
    }
    if (guess) {
        add_true_residual(plan, cg);
        update_with_totals(plan, cg, START_FROM_GUESS);
    }
    add_restart(plan, cg, from);
}

void add_one_iteration(struct plan *plan, const struct cg *cg, int done)
{
    plan->skip = &cg->state->stop;
    if (cg->passes == PLAIN)
        add_iteration(plan, cg);
    else
        add_fused_iteration(plan, cg, done);
}

static void plan_mixed_iterations(struct configuration *c, const struct cg *cg)
{
    c->spill.memory = c->iterations.memory;
    c->spill.repeats = 1;
    c->spill.skip = &cg->state->stop;
    c->fine_parts = arena_host(c->spill.memory, cg->v.ring.size, sizeof *c->fine_parts);
    for (int slot = 0; c->fine_parts && slot < cg->v.ring.size; slot++)
        for (int done = 0; done < 2; done++) {
            c->fine_parts[slot][done] = c->spill;
            add_fine_part(&c->fine_parts[slot][done], cg, done, slot);
        }
    add_spill(&c->spill, cg, vectors_of(cg, false));
    add_coarse_part(&c->iterations, cg);
}

void add_candidate(struct plan *plan, const struct cg *cg, double *candidate)
{
    const struct shape rows = all_rows(cg->a, F64);
    struct restart in = vectors_of(cg, false);
    in.candidate = candidate;
    const int form = cg->passes == MIXED ? add_ring_crossing(plan, cg, &in) : ANY;
    if (!has_null_space(cg)) {
        const int ordinary = form & IN_RING ? ordinary_flag(cg) : 0;
        plan_add(plan, STEP(FORM_CANDIDATE, in_form(rows, form | ordinary), in));
        return;
    }
    plan_add(plan, STEP(FORM_CORRECTION, in_form(rows, form), in));
    add_means(plan, cg->means, in.candidate, ZERO);
    plan_add(plan, STEP(ADD_CORRECTION, rows, in));
}

/* These do nothing until the restart has ended, so the host need not poll before it runs them. */
static void add_check(struct plan *plan, const struct cg *cg)
{
    const struct shape rows = all_rows(cg->a, F64);
    plan->skip = &cg->state->skip_check;
    add_candidate(plan, cg, vectors_of(cg, false).candidate);
    add_true_residual(plan, cg);
    update_with_totals(plan, cg, CHECK_RESIDUAL);
    plan->skip = &cg->state->skip_accept;
    plan_add(plan, STEP(ACCEPT, rows, vectors_of(cg, false)));
    if (cg->a->known.values.pivots) {
        plan->skip = &cg->state->skip_known;
        if (cg->a->known.values.border.starts)
            add_on_known(plan, cg, STEP(SWEEP_PLACED, rows, lifting_of(cg, NULL)), cg->v.p[0]);
        add_on_known(plan, cg, STEP(PLACE_KNOWN, rows, lifting_of(cg, NULL)), cg->own_x);
        plan_add(plan, STEP(KNOWN_RESIDUAL, rows, lifting_of(cg, NULL)));
        update_with_totals(plan, cg, NOTE_KNOWN_NORM);
    }
}

/* After a candidate that was not accepted, the residual at hand is that of the wrong x. */
static void add_return_to_best(struct plan *plan, const struct cg *cg)
{
    plan_add(plan, STEP(START, all_rows(cg->a, F64), vectors_of(cg, true)));
    add_true_residual(plan, cg);
}

struct configuration plan_configuration(struct arena *memory, const struct cg *cg)
{
    const struct plan empty = {memory, .repeats = 1};
    struct configuration c = {*cg, iteration_bytes(cg), {empty, empty}, empty, empty, empty, empty};
    for (int guess = 0; guess < 2; guess++)
        add_opening(&c.openings[guess], cg, guess);
    if (cg->passes == MIXED)
        plan_mixed_iterations(&c, cg);
    else /* after two, fused passes have the directions back in their own buffers */
        for (int done = 0; done < 2; done++)
            add_one_iteration(&c.iterations, cg, done);
    add_check(&c.check, cg);
    add_return_to_best(&c.return_to_best, cg);
    add_restart(&c.restart, cg, ANY);
    return c;
}
