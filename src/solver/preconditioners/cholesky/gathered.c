/* Band Cholesky on several ranks. The first holds all of it, and is sent each residual. */
#include <stdio.h>

#include "kernels/blas/kernels.h"
#include "kernels/ranks/kernels.h"
#include "solver/preconditioners/cholesky/ordering.h"
#include "solver/preconditioners/preconditioner.h"
#include "solver/sorting/sorting.h"

struct gathered {
    const void *factors;          /* on the first rank */
    struct linear_operator whole; /* of which only n is known */
    const struct route *inward, *outward;
};

/* What one solve writes on the first rank. */
struct gathered_vectors {
    struct preconditioning m;
    void *r;
};

/* All the elements that lie at these cuts, for the first rank. */
static const struct route *route_to_first(struct arena *memory, const int64_t *cuts)
{
    const struct queue *queue = memory->queue;
    const struct stretch all = {0, cuts ? cuts[count_ranks(queue)] : 0};
    return make_route(memory, cuts, &all, own_rank(queue) == 0);
}

/* The arrays are empty on the other ranks. */
static cgsolve_matrix gather_matrix(struct arena *scratch, const struct linear_operator *a,
                                    const struct route *rows)
{
    struct queue *queue = scratch->queue;
    const struct matrix *stored = &a->entries->reference;
    const int own = count_own(a->window), n = own_rank(queue) == 0 ? (int)a->whole : 0;
    const struct shape shape = {own, F64, stored->shape.form & SLICED};
    struct exporting in = {*stored, numbering_of(a->window),
                           arena_zeros(scratch, own + 1, sizeof *in.starts)};
    int64_t *starts = arena_zeros(scratch, n + 1, sizeof *starts);
    queue_run(queue, STEP(EXPORT_ROWS, shape, in));
    queue_move(queue, rows, in.starts, starts, sizeof *starts);
    const int64_t own_entries = counts_to_starts(queue, in.starts, own, 0);
    const int64_t entries = counts_to_starts(queue, starts, n, 0);

    in.columns = arena_alloc(scratch, own_entries, sizeof *in.columns);
    in.values = arena_alloc(scratch, own_entries, sizeof *in.values);
    queue_run(queue, STEP(EXPORT_ROWS, shape, in));
    int *columns = arena_alloc(scratch, entries, sizeof *columns);
    double *values = arena_alloc(scratch, entries, sizeof *values);
    const struct route *route = route_to_first(scratch, ranks_cuts(scratch, own_entries));
    queue_move(queue, route, in.columns, columns, sizeof *columns);
    queue_move(queue, route, in.values, values, sizeof *values);
    return (cgsolve_matrix){
        sizeof(cgsolve_matrix),        CGSOLVE_CSR,        .n = n, values,
        .pointer_type = CGSOLVE_INT64, .entries = entries, starts, .columns = columns};
}

static bool factor_on_first(struct preconditioner *m, const struct linear_operator *a,
                            const struct route *rows)
{
    struct queue *queue = m->memory.queue;
    struct arena scratch = {queue};
    struct stored_matrix stored = {.memory = {queue}};
    const cgsolve_matrix matrix = gather_matrix(&scratch, a, rows);
    if (matrix.n > 0)
        store_matrix(queue, &matrix, FOR_MULTIPLYING, NULL, &stored);
    arena_free(&scratch);
    const struct linear_operator whole = operator_of(&stored);
    const bool suits =
        matrix.n == 0 || !queue_ok(queue) || cholesky_preconditioner.set_up(m, &whole);
    arena_free(&stored.memory);
    return suits;
}

/* Only what may be a band is gathered. */
static bool set_up(struct preconditioner *m, const struct linear_operator *a)
{
    struct queue *queue = m->memory.queue;
    const int64_t width = a->entries->whole.half_bandwidth;
    const int widest = m->may_decline ? NARROW_BAND : WIDEST_BAND;
    if (width > WIDEST_BAND && ranks_maximum(queue, is_surely_wider(a->entries, widest))) {
        say_too_wide(m, width);
        return !queue_ok(queue);
    }
    if (!has_narrow_rows(m, a))
        return false;

    const struct window *window = a->window;
    struct gathered own = {.whole = {(int)a->whole}, route_to_first(&m->memory, window->cuts)};
    own.outward =
        route_into(&m->memory, window, ranks_cuts(&m->memory, own_rank(queue) == 0 ? a->whole : 0));
    const bool suits = !ranks_maximum(queue, !factor_on_first(m, a, own.inward));
    m->found_indefinite |= ranks_maximum(queue, m->found_indefinite) != 0;
    ranks_broadcast(queue, 0, m->detail, sizeof m->detail);
    own.factors = m->own;
    m->own = arena_host_copy(&m->memory, &own, sizeof own);
    return suits || !queue_ok(queue);
}

static void take_vectors(struct preconditioning *m, struct arena *arena, enum scalar type)
{
    const struct gathered *own = m->own;
    struct gathered_vectors v = {{&cholesky_preconditioner, &own->whole, own->factors}};
    if (own_rank(arena->queue) == 0) {
        v.r = arena_alloc(arena, pitch_for(own->whole.n), sizeof(double));
        v.m.z = arena_alloc(arena, pitch_for(own->whole.n), sizeof(double));
        v.m.type->take_vectors(&v.m, arena, type);
    }
    m->vectors = arena_host_copy(arena, &v, sizeof v);
}

static struct array add_apply(struct plan *plan, const struct preconditioning *m, struct array r)
{
    const struct gathered *own = m->own;
    const struct gathered_vectors *v = m->vectors;
    const size_t size = size_of(r.type);
    add_move(plan, own->inward, own_part(m->a->window, r.data, size), v->r, size);
    if (v->r)
        v->m.type->add_apply(plan, &v->m, array_of(v->r, r.type));
    add_move(plan, own->outward, v->m.z, m->z, size);
    plan_add(plan, STEP(DOT, all_rows(m->a, r.type), {r.data, m->z}));
    return array_of(m->z, r.type);
}

const struct preconditioner_type gathered_cholesky = {
    CGSOLVE_CHOLESKY, "cholesky", GENERAL_INVERSE,       .strong = true,        .set_up = set_up,
    take_vectors,     add_apply,  .pace = CHOLESKY_PACE, .ignores_single = true};
