/* The table of preconditioners, and the rule of auto, which never looks at the device. */
#include <stdio.h>

#include "solver/preconditioners/cholesky/ordering.h"
#include "solver/preconditioners/preconditioner.h"

static const struct preconditioner_type *const table[] = {
    [CGSOLVE_NONE] = &no_preconditioner,
    [CGSOLVE_JACOBI] = &jacobi_preconditioner,
    [CGSOLVE_MULTIGRID] = &multigrid_preconditioner,
    [CGSOLVE_CHOLESKY] = &cholesky_preconditioner,
    [CGSOLVE_AMG] = &amg_preconditioner,
};

/* Jacobi then leaves a condition of at most 9, and a hierarchy would not repay its set-up. */
#define DOMINANT_COUPLING 0.8

const char *cgsolve_preconditioner_name(int kind)
{
    if (kind == CGSOLVE_AUTO)
        return "auto";
    if (kind == CGSOLVE_CALLBACK)
        return callers_preconditioner.name;
    const int count = sizeof table / sizeof(const struct preconditioner_type *);
    return kind > 0 && kind < count ? table[kind]->name : NULL;
}

bool has_narrow_rows(struct preconditioner *m, const struct linear_operator *a)
{
    if (a->whole > CGSOLVE_MAX_ROWS)
        snprintf(m->detail, sizeof m->detail, "it takes at most %d rows on all ranks together",
                 CGSOLVE_MAX_ROWS);
    return a->whole <= CGSOLVE_MAX_ROWS;
}

static bool suits(cgsolve_preconditioner kind, const struct linear_operator *a,
                  struct preconditioner *m)
{
    m->type = kind == CGSOLVE_CHOLESKY && a->window ? &gathered_cholesky : table[kind];
    if (!m->type->set_up || m->type->set_up(m, a))
        return true;
    free_preconditioner(m);
    return false;
}

/* A grid is tried before the search for a band in disguise, which a long one would pass slowly. */
static bool something_suits(const struct linear_operator *a, struct preconditioner *m)
{
    if (a->entries->whole.half_bandwidth <= NARROW_BAND)
        return suits(CGSOLVE_CHOLESKY, a, m);
    if (a->known.coupling <= DOMINANT_COUPLING) {
        snprintf(m->detail, sizeof m->detail, "the diagonal dominates");
        return false;
    }
    if (folded_width(a->entries) <= NARROW_BAND)
        return suits(CGSOLVE_CHOLESKY, a, m);
    return suits(CGSOLVE_MULTIGRID, a, m) || suits(CGSOLVE_CHOLESKY, a, m) ||
           (!m->found_indefinite && suits(CGSOLVE_AMG, a, m));
}

static void do_without_entries(cgsolve_preconditioner kind, struct preconditioner *m)
{
    m->type = &no_preconditioner;
    snprintf(m->detail, sizeof m->detail, "A has no entries to make one from");
    if (kind != CGSOLVE_AUTO && kind != CGSOLVE_NONE)
        queue_fail(m->memory.queue, CGSOLVE_UNSUITED_PRECONDITIONER,
                   "%s needs the entries of A, which is matrix-free; set it up for a similar "
                   "matrix, and pass that solver's preconditioner as your own",
                   table[kind]->name);
}

void set_up_preconditioner(struct queue *queue, cgsolve_preconditioner kind,
                           const struct linear_operator *a, struct preconditioner *m)
{
    *m = (struct preconditioner){.memory = {queue}, {queue}, .may_decline = kind == CGSOLVE_AUTO};
    if (!a->entries) {
        do_without_entries(kind, m);
        return;
    }
    if (kind == CGSOLVE_AUTO && !something_suits(a, m))
        m->type = table[CGSOLVE_JACOBI];
    else if (kind != CGSOLVE_AUTO && !suits(kind, a, m))
        queue_fail(queue, CGSOLVE_UNSUITED_PRECONDITIONER, "%s does not suit this matrix: %s%s",
                   m->type->name, m->detail, m->type->advice ? m->type->advice : "");
    /* A matrix that shows no band and no grid must not need more memory than Jacobi does. */
    m->dispensable = kind == CGSOLVE_AUTO && a->entries->whole.half_bandwidth > WIDEST_BAND &&
                     m->type != &multigrid_preconditioner;
}

bool set_up_wider(struct queue *queue, const struct preconditioner_type *failed,
                  const struct linear_operator *a, struct preconditioner *m)
{
    *m = (struct preconditioner){.memory = {queue}, {queue}, .stays_wide = true};
    return suits(failed->kind, a, m);
}

bool has_successor(const struct preconditioner_type *type)
{
    return type->kind == CGSOLVE_CHOLESKY || type->kind == CGSOLVE_MULTIGRID;
}

bool set_up_successor(struct queue *queue, const struct preconditioner_type *failed,
                      const struct linear_operator *a, struct preconditioner *m)
{
    *m = (struct preconditioner){.memory = {queue}, {queue}, .may_decline = true, .succeeds = true};
    return (failed->kind == CGSOLVE_CHOLESKY && suits(CGSOLVE_MULTIGRID, a, m)) ||
           suits(CGSOLVE_AMG, a, m);
}
