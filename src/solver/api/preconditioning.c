/* Giving a solver its preconditioner: at set-up, and again when that one fails in a solve. */
#include "solver/api/solver.h"
#include "solver/parts/parts.h"

/* `kept` goes on serving, whole or in part. Its memory stays with its owner. */
static void keep(const struct preconditioner *kept, struct setup *setup)
{
    struct preconditioner *m = &setup->m;
    *m = *kept;
    m->memory.pieces = m->lasting.pieces = NULL;
    m->found_indefinite = false;
    if (m->type->refresh)
        m->type->refresh(m, &setup->a, kept->own);
}

static void bind(cgsolve_solver *solver, struct system *system)
{
    system->setup.ends_in_jacobi = solver->options.preconditioner == CGSOLVE_AUTO &&
                                   system->setup.a.entries &&
                                   system->setup.m.type != &jacobi_preconditioner;
    bind_preconditioner(&system->setup, &solver->work, &system->extras, &system->plans);
}

/* The first preconditioner settles the type to iterate in. A split cycle has its own copy of A. */
static void prepare_matrix(struct system *system)
{
    struct setup *setup = &system->setup;
    if (!queue_ok(system->matrix.memory.queue) || !setup->a.entries)
        return;
    setup->real = setup->single && !setup->m.type->ignores_single ? F32 : F64;
    if (setup->m.split)
        system->matrix.working = system->matrix.reference;
    else
        make_working_copy(&system->matrix, setup->real);
}

static void settle_for_jacobi(cgsolve_solver *solver, struct system *system)
{
    struct setup *setup = &system->setup;
    arena_free(&system->plans.memory);
    free_preconditioner(&setup->m);
    queue_forgive(&solver->queue, CGSOLVE_NO_MEMORY);
    set_up_preconditioner(&solver->queue, CGSOLVE_JACOBI, &setup->a, &setup->m);
    setup->m.warnings = CGSOLVE_SETTLED_FOR_JACOBI;
    setup->kept = false;
    prepare_matrix(system);
    bind(solver, system);
}

/* Also after a set-up that has failed, as the solver may well go on without it. */
static void swap_back(struct queue *queue, const struct linear_operator *a)
{
    const cgsolve_status status = queue->status;
    queue->status = CGSOLVE_OK;
    swap_diagonals(queue, a);
    queue->status = status != CGSOLVE_OK ? status : queue->status;
}

void precondition(cgsolve_solver *solver, struct system *system, const struct preconditioner *kept)
{
    struct queue *queue = &solver->queue;
    struct setup *setup = &system->setup;
    swap_diagonals(queue, &setup->a);
    if (kept)
        keep(kept, setup);
    else if (solver->inverse.apply)
        setup->m =
            (struct preconditioner){&callers_preconditioner, {queue}, {queue}, &solver->inverse};
    else
        set_up_preconditioner(queue, solver->options.preconditioner, &setup->a, &setup->m);
    swap_back(queue, &setup->a);
    setup->kept = kept && (kept->type->set_up || solver->options.preconditioner == CGSOLVE_AUTO);
    prepare_matrix(system);
    bind(solver, system);
    ranks_agree(queue);
    if (queue->status == CGSOLVE_NO_MEMORY && setup->m.dispensable)
        settle_for_jacobi(solver, system);
    if (queue->status == CGSOLVE_NO_MEMORY && setup->m.type->set_up)
        queue->status = CGSOLVE_NO_MEMORY_FOR_PRECONDITIONER;
}

static bool set_up_replacement(cgsolve_solver *solver, enum replacement which)
{
    struct setup *setup = &solver->current->setup;
    if (which == WIDER)
        return set_up_wider(&solver->queue, setup->m.type, &setup->a, &setup->m);
    if (which == SUCCESSOR)
        return set_up_successor(&solver->queue, setup->m.type, &setup->a, &setup->m);
    const int kind = which == AFRESH ? solver->options.preconditioner : CGSOLVE_JACOBI;
    set_up_preconditioner(&solver->queue, kind, &setup->a, &setup->m);
    return true;
}

/* Plans point into themselves, so the new ones are made in place and the old kept in a copy. */
static bool replace(void *owner, enum replacement which)
{
    cgsolve_solver *solver = owner;
    struct queue *queue = &solver->queue;
    struct system *system = solver->current;
    if (!ranks_agree(queue))
        return false;
    struct setup old_setup = system->setup;
    struct plans old_plans = system->plans;
    system->plans.memory.pieces = NULL;
    system->setup.kept = false;

    swap_diagonals(queue, &system->setup.a);
    const bool suits = set_up_replacement(solver, which);
    swap_back(queue, &system->setup.a);
    if (suits) {
        bind(solver, system);
        make_plans(&system->plans);
        prepare_plans(&system->plans);
    }
    if (ranks_agree(queue) && suits) {
        arena_free(&old_plans.memory);
        free_preconditioner(&old_setup.m);
        solver->pace = 0;
        return true;
    }
    arena_free(&system->plans.memory);
    free_preconditioner(&system->setup.m);
    system->setup = old_setup;
    system->plans = old_plans;
    queue_forgive(queue, CGSOLVE_NO_MEMORY);
    queue_forgive(queue, CGSOLVE_UNSUITED_PRECONDITIONER);
    return false;
}

struct replacer replacer_of(cgsolve_solver *solver)
{
    return (struct replacer){replace, solver, &solver->pace};
}
