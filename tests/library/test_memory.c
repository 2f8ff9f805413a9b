/* Every allocation fails in turn, on the host and on the device, with no leak and no crash. */
#include <stdlib.h>
#include <sys/mman.h>

#include "kernels/runtime/backend.h"
#include "solving.h"

static struct {
    bool armed;
    int made, doomed, held;
    const struct backend *real;
} ledger;

static bool doomed(void)
{
    return ledger.armed && ledger.made++ == ledger.doomed;
}

static void *counted(void *memory)
{
    ledger.held += ledger.armed && memory;
    return memory;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
void *__real_calloc(size_t count, size_t size);

void *__wrap_calloc(size_t count, size_t size)
{
    /* On a GPU this would reach into the CUDA runtime. */
    return ledger.armed && test_device->gpu < 0 && doomed() ? NULL : __real_calloc(count, size);
}
// NOLINTEND(bugprone-reserved-identifier)

static void *allocate(struct queue *queue, size_t bytes)
{
    return doomed() ? NULL : counted(ledger.real->allocate(queue, bytes));
}

static void release(struct queue *queue, void *memory)
{
    ledger.held -= ledger.armed;
    ledger.real->release(queue, memory);
}

static cgsolve_status live_one_life(const cgsolve_matrix *matrix, cgsolve_precision precision,
                                    const struct model *model, double *x, cgsolve_error *error)
{
    const cgsolve_setup_options options = {sizeof options,     CGSOLVE_AUTO,  precision,
                                           model->coordinates, model->points, model->dimensions};
    cgsolve_solver *solver = NULL;
    cgsolve_status status = cgsolve_solver_create(test_device, matrix, &options, &solver, error);
    if (status != CGSOLVE_OK)
        return status;
    status = cgsolve_solver_update(solver, matrix, 1, error);

    const int made = ledger.made;
    cgsolve_result result = {sizeof result};
    const cgsolve_status solved = cgsolve_solve(solver, model->b, x, NULL, &result, NULL);
    const bool sound = solved == CGSOLVE_OK && result.reason == CGSOLVE_CONVERGED;
    cgsolve_solver_destroy(solver);
    /* Jacobi looks for weak links, and once kept it may be replaced. Both allocate. */
    if (sound && (result.warnings & (CGSOLVE_SETTLED_FOR_JACOBI | CGSOLVE_PRECONDITIONER_REBUILT)))
        return CGSOLVE_NO_MEMORY_FOR_PRECONDITIONER;
    return sound && ledger.made == made ? status : CGSOLVE_DEVICE_FAILED;
}

static struct model with_penalty_and_closed_part(void)
{
    struct model model = empty_model(60, 60);
    for (int i = 0; i + 2 < model.n; i++)
        couple(&model, i, i + 2, 1 + uniform());
    model.diagonal[0] = 1e30;
    model.diagonal[1] *= 1 + 0x1p-46;
    balance(&model);
    return model;
}

/* One for each preconditioner that auto may take, and for each way of setting it up. */
static struct model model_number(int number)
{
    const struct model model =
        number == 0   ? lattice_model((struct lattice){{7, 6, 5}, .constant = true})
        : number <= 2 ? band_model(100, 3, 1, 0.1)
        : number == 3 ? scattered_model(100, 3)
        : number == 4 ? truss_model((int[]){6, 5, 3}, true)
        : number == 6 ? with_penalty_and_closed_part()
                      : lattice_model((struct lattice){{6, 6, 6}, .box = true});
    return number == 2 || number == 5 ? shuffled(&model) : model;
}

/* Host memory that leaks is for the sanitizers to find. */
START_TEST(each_allocation_may_fail_and_solving_makes_none)
{
    const struct model model = model_number(_i / 2);
    const cgsolve_matrix matrix =
        describe(&model, (cgsolve_matrix){.format = _i % 2 ? CGSOLVE_COO : CGSOLVE_DIAGONALS});
    double *x = scratch(model.n, sizeof *x);
    struct backend failing = *(ledger.real = test_device->backend);
    failing.allocate = allocate;
    failing.release = release;

    bool reached = true;
    for (ledger.doomed = 0; reached; ledger.doomed++) {
        cgsolve_error error = {""};
        ledger.made = ledger.held = 0;
        test_device->backend = &failing;
        test_device->forced = USE_TABLE;
        ledger.armed = true;
        const cgsolve_status status = live_one_life(&matrix, _i % 2, &model, x, &error);
        ledger.armed = false;
        test_device->backend = ledger.real;

        reached = ledger.made > ledger.doomed;
        ck_assert_int_eq(ledger.held, 0);
        ck_assert_msg(reached ? status == CGSOLVE_NO_MEMORY ||
                                    status == CGSOLVE_NO_MEMORY_FOR_PRECONDITIONER
                              : status == CGSOLVE_OK,
                      "allocation %d: status %d: %s", ledger.doomed, status, error.message);
    }
    test_device->forced = 0;
    ck_assert_int_gt(ledger.doomed, 10);
}
END_TEST

START_TEST(a_system_beyond_the_device_is_refused_at_once_with_its_size)
{
    const int64_t offset = 0;
    const double value = 1; /* never read */
    const cgsolve_matrix matrix = {sizeof matrix,    CGSOLVE_DIAGONALS, .n = 1000000,
                                   .values = &value, .diagonals = 1,    .offsets = &offset};
    const int64_t memory = test_device->memory_bytes;
    test_device->memory_bytes = 1000000;
    cgsolve_solver *solver = NULL;
    cgsolve_error error;
    const cgsolve_status status =
        cgsolve_solver_create(test_device, &matrix, NULL, &solver, &error);
    test_device->memory_bytes = memory;
    ck_assert_int_eq(status, CGSOLVE_NO_MEMORY);
    ck_assert_msg(strstr(error.message, "72000000 bytes"), "%s", error.message);
}
END_TEST

START_TEST(a_solver_holds_few_bytes_a_row)
{
    static const struct {
        cgsolve_preconditioner preconditioner;
        int64_t bytes_a_row;
    } bounds[] = {{CGSOLVE_JACOBI, 97}, {CGSOLVE_MULTIGRID, 145}};
    const struct model model = lattice_model((struct lattice){{64, 64, 64}});
    cgsolve_solver *solver = solver_for(&model, (struct request){bounds[_i].preconditioner});
    cgsolve_solver_info info = {sizeof info};
    cgsolve_solver_describe(solver, &info);
    cgsolve_solver_destroy(solver);
    ck_assert_int_le(info.device_bytes, bounds[_i].bytes_a_row * model.n);
}
END_TEST

static bool is_mapped(char *address)
{
    return msync(address - (uintptr_t)address % 4096, 1, MS_ASYNC) == 0;
}

START_TEST(a_cpu_pool_keeps_arrays_apart_and_is_unmapped_with_its_device)
{
    enum { ARRAYS = 12, TURNS = 300 };
    cgsolve_device *device = NULL;
    MUST(cgsolve_device_open("cpu", NULL, &device, &error));
    char *arrays[ARRAYS] = {0};
    int lengths[ARRAYS] = {0};
    for (int turn = 0; turn < TURNS + ARRAYS; turn++) {
        const int k = turn < TURNS ? below(ARRAYS) : turn - TURNS;
        if (arrays[k])
            ck_assert(arrays[k][0] == k && memcmp(arrays[k], arrays[k] + 1, lengths[k] - 1) == 0);
        cgsolve_device_free(device, arrays[k]);
        if (turn < TURNS) {
            lengths[k] = 1 + below(1 << (14 + below(10)));
            MUST(cgsolve_device_allocate(device, lengths[k], (void **)&arrays[k], &error));
            memset(arrays[k], k, lengths[k]);
        }
    }
    char *large = NULL;
    MUST(cgsolve_device_allocate(device, 1 << 26, (void **)&large, &error));
    cgsolve_device_free(device, large);
    const bool pooled = device->pool; /* as it is, but under a sanitizer */
    ck_assert(!pooled || is_mapped(large));
    cgsolve_device_close(device);
    ck_assert(!pooled || !is_mapped(large));
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_loop_test(tests, each_allocation_may_fail_and_solving_makes_none, 0, 14);
    tcase_add_test(tests, a_system_beyond_the_device_is_refused_at_once_with_its_size);
    tcase_add_loop_test(tests, a_solver_holds_few_bytes_a_row, 0, 2);
    tcase_add_test(tests, a_cpu_pool_keeps_arrays_apart_and_is_unmapped_with_its_device);
}
