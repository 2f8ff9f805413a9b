#include "on_ranks.h"

#include <stdio.h>
#include <stdlib.h>

#include "kernels/runtime/backend.h"
#include "thread_ranks.h"

/* A rank's own part of a life. */
struct role {
    const struct life *life;
    const struct party *party;
    struct story *story;
    int rank, first, rows;
    cgsolve_matrix matrices[2];
    struct backend backend;
    const struct backend *real;
};

static size_t size_of_index(int type)
{
    return type == CGSOLVE_INT64 ? sizeof(int64_t) : sizeof(int32_t);
}

static const void *past(const void *array, int64_t count, size_t size)
{
    return array ? (const char *)array + count * size : NULL;
}

static void keep_entries(cgsolve_matrix *m, int64_t first, int64_t end)
{
    m->values = past(m->values, first, size_of(m->value_type == CGSOLVE_SINGLE ? F32 : F64));
    m->rows = past(m->rows, first, size_of_index(m->index_type));
    m->columns = past(m->columns, first, size_of_index(m->index_type));
    m->entries = end - first;
}

static void keep_compressed(cgsolve_matrix *m, int first)
{
    const bool wide = m->pointer_type == CGSOLVE_INT64;
    const int64_t before = index_at(m->pointers, wide, first) - m->index_base;
    keep_entries(m, before, index_at(m->pointers, wide, first + m->own_rows) - m->index_base);
    void *pointers = scratch(m->own_rows + 1, size_of_index(m->pointer_type));
    for (int i = 0; i <= m->own_rows; i++)
        if (wide)
            ((int64_t *)pointers)[i] = index_at(m->pointers, wide, first + i) - before;
        else
            ((int32_t *)pointers)[i] = (int32_t)(index_at(m->pointers, wide, first + i) - before);
    m->pointers = pointers;
}

static cgsolve_matrix part_of(cgsolve_matrix m, int first, int rows)
{
    const size_t size = size_of(m.value_type == CGSOLVE_SINGLE ? F32 : F64);
    m.own_rows = rows;
    if (m.format == CGSOLVE_DIAGONALS) {
        m.stride = m.stride ? m.stride : m.width ? m.width : m.n;
        m.width = 0;
        m.values = past(m.values, first, size);
    } else if (m.format == CGSOLVE_BAND) {
        m.values = past(m.values, first * (m.stride ? m.stride : m.diagonals), size);
    } else if (m.format == CGSOLVE_COO) {
        keep_entries(&m, m.entries * first / m.n, m.entries * (first + rows) / m.n);
    } else {
        keep_compressed(&m, first);
    }
    return m;
}

static struct account *account_of(const struct role *role)
{
    return &role->story->accounts[role->rank];
}

static struct role *role_of(const struct queue *queue)
{
    return (struct role *)((char *)queue->device->backend - offsetof(struct role, backend));
}

/* Whose allocations on the host may fail. On a GPU that would reach into the CUDA runtime. */
static _Thread_local const struct role *playing;

static bool is_doomed(const struct role *role)
{
    return ++account_of(role)->allocations == role->party->doomed &&
           role->rank == role->party->doomed_rank;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
void *__real_calloc(size_t count, size_t size);

void *__wrap_calloc(size_t count, size_t size)
{
    return playing && is_doomed(playing) ? NULL : __real_calloc(count, size);
}
// NOLINTEND(bugprone-reserved-identifier)

/* What is not written must not be read, so on the CPU new memory is all NaN. */
static void *allocate(struct queue *queue, size_t bytes)
{
    const struct role *role = role_of(queue);
    struct account *account = account_of(role);
    if (is_doomed(role))
        return NULL;
    void *memory = role->real->allocate(queue, bytes);
    account->held += memory != NULL;
    return memory && queue->device->gpu < 0 ? memset(memory, 0xFF, bytes) : memory;
}

static void release(struct queue *queue, void *memory)
{
    account_of(role_of(queue))->held--;
    role_of(queue)->real->release(queue, memory);
}

static int note_progress(void *context, const cgsolve_progress *progress)
{
    double *history = account_of(context)->history;
    for (int64_t k = 0; k < progress->count && progress->first + k < KEPT_HISTORY; k++)
        history[progress->first + k] = progress->residual_norms[k];
    return 0;
}

static int observe(void *context, UNUSED int64_t vector, int64_t iteration, const double *x)
{
    const struct role *role = context;
    if (iteration == role->life->observed && role->rows > 0)
        memcpy(role->story->iterate + role->first, x, role->rows * sizeof *x);
    return iteration == role->life->last_iteration && role->rank == role->party->ranks - 1;
}

static int divide_by_diagonal(void *context, const double *r, double *z, UNUSED void *stream)
{
    const struct role *role = context;
    for (int i = 0; i < role->rows; i++)
        z[i] = r[i] / role->life->model->diagonal[role->first + i];
    return 0;
}

static cgsolve_status create(struct role *role, cgsolve_device *device, cgsolve_solver **solver)
{
    const struct life *life = role->life;
    const struct model *model = life->model;
    const int64_t first_point = (int64_t)model->points * role->first / model->n;
    const int64_t points =
        (int64_t)model->points * (role->first + role->rows) / model->n - first_point;
    const cgsolve_callback inverse = {sizeof inverse, divide_by_diagonal, role};
    const cgsolve_setup_options options = {
        sizeof options,
        life->preconditioner,
        life->precision,
        points > 0 ? model->coordinates + first_point * model->dimensions : NULL,
        points,
        model->dimensions,
        life->calls_back ? &inverse : NULL};
    return cgsolve_solver_create(device, role->matrices, &options, solver,
                                 &account_of(role)->error);
}

static cgsolve_status solve_own(struct role *role, cgsolve_solver *solver,
                                const struct model *model)
{
    const struct life *life = role->life;
    struct account *account = account_of(role);
    cgsolve_solve_options options;
    cgsolve_solve_options_init(&options, sizeof options);
    options.max_iterations = life->max_iterations > 0 ? life->max_iterations : -1;
    options.use_guess = life->guess != NULL;
    options.project_rhs = life->projects;
    options.monitor = note_progress;
    options.observer = life->observed || life->last_iteration ? observe : NULL;
    options.context = role;
    account->result.size = sizeof account->result;
    const bool has_rows = role->rows > 0;
    return cgsolve_solve(solver, has_rows ? model->b + role->first : NULL,
                         has_rows ? role->story->x + role->first : NULL, &options, &account->result,
                         &account->error);
}

static cgsolve_status use(struct role *role, cgsolve_solver *solver)
{
    const struct life *life = role->life;
    struct account *account = account_of(role);
    cgsolve_status status = solve_own(role, solver, life->model);
    if (status == CGSOLVE_OK && life->next)
        status = cgsolve_solver_update(solver, &role->matrices[1], true, &account->error);
    if (status == CGSOLVE_OK && life->next)
        status = solve_own(role, solver, life->next);
    if (status == CGSOLVE_OK && life->preconditions)
        status = cgsolve_precondition(solver, life->model->b + role->first,
                                      role->story->z + role->first, &account->error);
    account->info.size = sizeof account->info;
    cgsolve_solver_describe(solver, &account->info);
    snprintf(account->detail, sizeof account->detail, "%s", account->info.preconditioner_detail);
    return status;
}

static int accept_streams(UNUSED void *context, const char *gpu)
{
    return !gpu;
}

static int stay_calm(UNUSED void *context, int raise)
{
    return raise;
}

static void play(const cgsolve_ranks *given, void *roles)
{
    struct role *role = (struct role *)roles + given->rank;
    struct account *account = account_of(role);
    cgsolve_ranks ranks = *given;
    ranks.connect = role->party->queued ? accept_streams : NULL;
    ranks.alarm = stay_calm;
    const cgsolve_device_options options = {sizeof options, 1 + role->rank % 2, .ranks = &ranks};
    cgsolve_device *device = NULL;
    cgsolve_solver *solver = NULL;
    account->status = cgsolve_device_open(test_device_name, &options, &device, &account->error);
    if (account->status != CGSOLVE_OK)
        return;
    role->real = device->backend;
    role->backend = *role->real;
    role->backend.allocate = allocate;
    role->backend.release = release;
    device->backend = &role->backend;
    device->forced = role->party->forced;
    device->forbidden = role->party->forbidden;

    playing = device->gpu < 0 ? role : NULL;
    account->status = create(role, device, &solver);
    if (account->status == CGSOLVE_OK)
        account->status = use(role, solver);
    playing = NULL;
    cgsolve_solver_destroy(solver);
    cgsolve_device_close(device);
}

static int ascending(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

/* Some ranks get no rows. */
static void cut_at_random(struct party *party, int n)
{
    for (int rank = 1; rank < party->ranks; rank++)
        party->cuts[rank] = below(8) == 0    ? party->cuts[rank - 1]
                            : below(12) == 0 ? n
                                             : below(n + 1);
    party->cuts[party->ranks] = n;
    qsort(party->cuts, party->ranks, sizeof *party->cuts, ascending);
}

static void assert_told_alike(const struct account *a, const struct account *b)
{
    ck_assert_msg(a->status == b->status, "status %d (%s), against %d (%s)", b->status,
                  b->error.message, a->status, a->error.message);
    ck_assert_str_eq(a->error.message, b->error.message);
    if (a->status != CGSOLVE_OK)
        return;
    ck_assert_str_eq(a->detail, b->detail);
    ck_assert_int_eq(a->info.n, b->info.n);
    ck_assert_int_eq(a->info.nonzeros, b->info.nonzeros);
    ck_assert_int_eq(a->info.diagonals, b->info.diagonals);
    ck_assert_int_eq(a->info.half_bandwidth, b->info.half_bandwidth);
    assert_same_values(a->history, b->history, KEPT_HISTORY);
    ck_assert_int_eq(a->result.reason, b->result.reason);
    ck_assert_int_eq(a->result.warnings, b->result.warnings);
    ck_assert_int_eq(a->result.iterations, b->result.iterations);
    ck_assert_int_eq(a->result.preconditioner, b->result.preconditioner);
    assert_same_values(&a->result.residual_norm, &b->result.residual_norm, 1);
    assert_same_values(&a->result.imbalance, &b->result.imbalance, 1);
}

struct story live_on_ranks(struct life life, struct party party)
{
    const int n = life.model->n;
    struct story story = {
        .x = scratch(n, sizeof(double)), scratch(n, sizeof(double)), scratch(n, sizeof(double))};
    if (life.guess)
        memcpy(story.x, life.guess, n * sizeof *story.x);
    if (party.cuts[party.ranks] != n)
        cut_at_random(&party, n);
    life.form.format = life.form.format ? life.form.format : CGSOLVE_CSR;
    const cgsolve_matrix whole[] = {describe(life.model, life.form),
                                    describe(life.next ? life.next : life.model, life.form)};

    struct role roles[MOST_RANKS];
    for (int rank = 0; rank < party.ranks; rank++) {
        struct role *role = &roles[rank];
        *role = (struct role){&life, &party,           &story,
                              rank,  party.cuts[rank], party.cuts[rank + 1] - party.cuts[rank]};
        for (int k = 0; k < 2; k++)
            role->matrices[k] = part_of(life.on_device && life.form.format <= CGSOLVE_BAND
                                            ? moved_to_device(whole[k])
                                            : whole[k],
                                        role->first, role->rows);
    }
    run_as_ranks(party.ranks, play, roles);
    for (int rank = 0; rank < party.ranks; rank++) {
        assert_told_alike(story.accounts, &story.accounts[rank]);
        ck_assert_int_eq(story.accounts[rank].held, 0);
    }
    return story;
}

struct story live_alone(struct life life)
{
    return live_on_ranks(life, (struct party){1, {0, life.model->n}});
}

/* A zero in z may have either sign. */
static const double *unsigned_zeros(double *values, int n)
{
    for (int i = 0; i < n; i++)
        values[i] += 0.0;
    return values;
}

struct account assert_alike(struct life life, struct party party)
{
    const int n = life.model->n;
    const struct story alone = live_alone(life), shared = live_on_ranks(life, party);
    assert_told_alike(alone.accounts, shared.accounts);
    assert_same_values(alone.x, shared.x, n);
    assert_same_values(alone.iterate, shared.iterate, n);
    assert_same_values(unsigned_zeros(alone.z, n), unsigned_zeros(shared.z, n), n);
    return shared.accounts[0];
}

struct party random_party(void)
{
    const unsigned may_be_forced = USE_MARCHING | USE_QUADS | USE_PATCHES | USE_WAVES |
                                   USE_REPEATS | USE_TABLE | USE_PAIRS | USE_TILES;
    const unsigned may_be_forbidden = USE_FUSION | USE_TWO_PASSES | USE_DIAGONALS | USE_ONE_PASS;
    struct party party = {2 + below(MOST_RANKS - 1)};
    party.forced = below(1 << VARIANTS) & may_be_forced;
    party.forbidden = below(2) ? USE_GATHERING : 0;
    const unsigned half = below(1 << VARIANTS) & may_be_forbidden;
    party.forbidden |= below(1 << VARIANTS) & half;
    party.queued = below(2);
    return party;
}
