/* What a solve asks of the configuration in use, and how long it bears with it. */
#include "solver/cg/solve.h"

/* Iterations in which a strong preconditioner must halve the residual. The more there is to fall
 * back on, the sooner it is given up. */
enum {
    PATIENCE_BEFORE_DOUBLE = 12,
    PATIENCE_BEFORE_WIDE = 30,
    PATIENCE_BEFORE_NEXT = 60,
    PATIENCE = 1000
};
enum { SLOW_START = 60 }; /* one that starts slowly gets this in float, and then PATIENCE */

/* By the iteration's type. A restart's updated residual parts from the true one somewhat above the
 * unit roundoff, so it aims for no greater `reduction`. Curvatures that lie further apart than
 * `flatness` differ by rounding alone. */
static const struct {
    double reduction, flatness;
} limits[] = {[F64] = {0x1p-50, 0x1p-52}, [F32] = {0x1p-17, 0x1p-30}};

/* In mixed precision a restart mostly ends sooner, for its residual to be replaced. */
#define MIXED_REDUCTION 0x1p-22

/* With no preconditioner, a curvature this far above the least diagonal entry shows bad scaling. */
#define BADLY_SCALED 0x1p20

/* A rounded null space may have a few negative eigenvalues, each of which turns a curvature. */
enum { FEW_NEGATIVE = 256, NEGATIVE_IN_PART = 4 };

/* A kept preconditioner is stale once it takes this many times as long as a fresh one. */
#define STALE 2

bool has_fallback(const struct solve *t)
{
    return t->configuration + 1 < t->plans->configurations + t->plans->count;
}

bool is_kept(const struct solve *t)
{
    return t->plans->setup->kept && !t->tried_replacing &&
           t->configuration->cg.m.type == t->plans->m.type;
}

bool may_widen(const struct solve *t)
{
    return t->plans->setup->m.narrow && !t->tried_widening &&
           t->configuration->cg.m.type == t->plans->m.type;
}

static int64_t patience(const struct solve *t)
{
    const bool in_f32 = t->configuration->cg.v.type == F32;
    if (may_widen(t))
        return PATIENCE_BEFORE_WIDE;
    if (t->configuration->cg.m.type->starts_slowly)
        return in_f32 ? SLOW_START : PATIENCE;
    if (t->configuration->cg.m.type->strong)
        return in_f32 ? PATIENCE_BEFORE_DOUBLE : has_fallback(t) ? PATIENCE_BEFORE_NEXT : PATIENCE;
    /* Without a strong preconditioner, the residual may rightly stand still for n iterations. */
    return in_f32 ? t->a->whole + PATIENCE : INT64_MAX;
}

void configure(struct solve *t, const struct configuration *configuration)
{
    const struct preconditioner_type *m = configuration->cg.m.type;
    const double least_diagonal = t->a->known.least_diagonal;
    struct cg_state *s = t->state;
    t->configuration = configuration;
    s->ring_size = configuration->cg.v.ring.size;
    s->slot = 0;
    s->reduction = s->ring_size > 0 ? MIXED_REDUCTION : limits[configuration->cg.v.type].reduction;
    s->flatness = limits[configuration->cg.v.type].flatness;
    s->curvature_cap =
        m->structure == IDENTITY && least_diagonal > 0 ? BADLY_SCALED * least_diagonal : DBL_MAX;
    s->always_positive = m->structure != GENERAL_INVERSE;
    s->patience = patience(t);
    const int rounded = t->a->known.null_space.literal_parts;
    s->excuses = rounded > 0 ? FEW_NEGATIVE + NEGATIVE_IN_PART * (int64_t)rounded : 0;
    s->slowest_pace = is_kept(t) ? STALE * larger(m->pace, *t->replacer.pace) : 0;
    t->work->coefficients = (struct coefficients){t->work->coefficients.steps};
}

/* Too short a solve says little of the pace. */
enum { LEAST_HALVINGS = 8 };

void note_pace(const struct solve *t)
{
    const struct cg_state *s = t->state;
    const int halvings =
        s->best_norm > 0 ? exponent_of(s->first_norm) - exponent_of(s->best_norm) : 0;
    if (!t->plans->setup->kept && halvings >= LEAST_HALVINGS &&
        !(t->warnings & CGSOLVE_FINISHED_WITH_JACOBI))
        *t->replacer.pace =
            larger(*t->replacer.pace, (double)(s->iterations - t->stale_iterations) / halvings);
}
