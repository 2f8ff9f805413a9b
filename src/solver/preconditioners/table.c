/* The table of preconditioners, and the rule of auto, which never looks at the device. */
#include <stdio.h>

#include "kernels/cholesky/kernels.h"
#include "solver/matrix/stored.h"
#include "solver/preconditioners/preconditioner.h"

static const struct preconditioner_type *const table[] = {
    [CGSOLVE_NONE] = &no_preconditioner,
    [CGSOLVE_JACOBI] = &jacobi_preconditioner,
    [CGSOLVE_MULTIGRID] = &multigrid_preconditioner,
    [CGSOLVE_CHOLESKY] = &cholesky_preconditioner,
};

/* Up to here an exact factorisation costs at most about twice what multigrid does on an easy grid,
 * and no coefficients can slow it. */
enum { NARROW_BAND = 32 };

/* Jacobi then leaves a condition of at most 9, and a hierarchy would not repay its set-up. */
#define DOMINANT_COUPLING 0.8

const char *cgsolve_preconditioner_name(int kind)
{
    if (kind == CGSOLVE_AUTO)
        return "auto";
    const int count = sizeof table / sizeof(const struct preconditioner_type *);
    return kind > 0 && kind < count ? table[kind]->name : NULL;
}

static bool suits(cgsolve_preconditioner kind, const struct linear_operator *a,
                  struct preconditioner *m)
{
    m->type = table[kind];
    return !m->type->set_up || m->type->set_up(m, a);
}

static void choose(const struct linear_operator *a, struct preconditioner *m)
{
    const int width = a->entries->half_bandwidth;
    if (width > NARROW_BAND && a->known.coupling <= DOMINANT_COUPLING)
        snprintf(m->detail, sizeof m->detail, "the diagonal dominates");
    else if ((width > NARROW_BAND && suits(CGSOLVE_MULTIGRID, a, m)) ||
             (width <= WIDEST_BAND && suits(CGSOLVE_CHOLESKY, a, m)))
        return;
    m->type = table[CGSOLVE_JACOBI];
}

void set_up_preconditioner(struct queue *queue, cgsolve_preconditioner kind,
                           const struct linear_operator *a, struct preconditioner *m)
{
    *m = (struct preconditioner){.memory = {queue}};
    if (kind == CGSOLVE_AUTO)
        choose(a, m);
    else if (!suits(kind, a, m))
        queue_fail(queue, CGSOLVE_UNSUITED_PRECONDITIONER, "%s does not suit this matrix: %s%s",
                   m->type->name, m->detail, m->type->advice ? m->type->advice : "");
}
