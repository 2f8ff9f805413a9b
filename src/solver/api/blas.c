/* The public building blocks: SpMV, axpy, dot and sum. */
#include <stdlib.h>

#include "kernels/blas/kernels.h"
#include "solver/api/arguments.h"
#include "solver/matrix/stored.h"

struct cgsolve_operator {
    struct stored_matrix matrix;
};

static void check_vector(struct queue *queue, const char *name, const void *vector)
{
    if (!vector || !queue_on_device(queue, vector))
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT, "%s is not in the memory of %s", name,
                   queue->device->name);
}

cgsolve_status cgsolve_operator_create(cgsolve_device *device, const cgsolve_matrix *matrix,
                                       cgsolve_precision precision, cgsolve_operator **a,
                                       cgsolve_error *error)
{
    if (a)
        *a = NULL;
    if (!device || !matrix || !a)
        return refuse(error, CGSOLVE_INVALID_ARGUMENT, "device, matrix or a is NULL");
    cgsolve_operator *made = calloc(1, sizeof *made);
    if (!made)
        return refuse(error, CGSOLVE_NO_MEMORY, "out of host memory");

    struct queue *queue = &device->queue;
    queue_enter(queue);
    check_precision(queue, precision);
    store_matrix(queue, matrix, FOR_MULTIPLYING, NULL, &made->matrix);
    make_working_copy(&made->matrix, scalar_of(precision));
    queue_wait(queue);
    const cgsolve_status status = queue_leave(queue, error);
    if (status == CGSOLVE_OK)
        *a = made;
    else
        cgsolve_operator_destroy(made);
    return status;
}

void cgsolve_operator_destroy(cgsolve_operator *a)
{
    if (!a)
        return;
    queue_enter(a->matrix.memory.queue);
    arena_free(&a->matrix.memory);
    queue_leave(a->matrix.memory.queue, NULL);
    free(a);
}

cgsolve_status cgsolve_spmv(const cgsolve_operator *a, const void *x, void *y, cgsolve_error *error)
{
    if (!a)
        return refuse(error, CGSOLVE_INVALID_ARGUMENT, "a is NULL");
    struct queue *queue = a->matrix.memory.queue;
    queue_enter(queue);
    check_vector(queue, "x", x);
    check_vector(queue, "y", y);
    const struct matrix *working = &a->matrix.working;
    if (overlap(x, y, working->n * size_of(working->shape.real)))
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT, "x and y overlap");
    queue_run(queue, STEP(SPMV, working->shape, {*working, x, y}));
    return queue_leave_in_flight(queue, error);
}

/* Runs a kernel on vectors of n values. Its total, if it has one, goes to `result`. */
static cgsolve_status run_on_vectors(cgsolve_device *device, cgsolve_precision precision, int64_t n,
                                     const struct kernel *const *kernel, struct vectors in,
                                     double *result, cgsolve_error *error)
{
    const bool sums = count_totals(kernel[F64]->traits) > 0;
    if (!device || (sums && !result))
        return refuse(error, CGSOLVE_INVALID_ARGUMENT, "device or result is NULL");
    struct queue *queue = &(struct queue){device};
    queue_enter(queue);
    check_precision(queue, precision);
    if (n < 0 || n > CGSOLVE_MAX_ROWS)
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT, "n is %lld, outside 0 to %d", (long long)n,
                   CGSOLVE_MAX_ROWS);
    if (n > 0) {
        check_vector(queue, "x", in.x);
        check_vector(queue, "y", in.y);
    }

    struct step step =
        make_step(kernel, vector_shape(queue_ok(queue) ? (int)n : 0, scalar_of(precision)), &in);
    if (sums)
        queue_borrow_sums(queue);
    step.totals = sums && queue_on_device(queue, result) ? result : queue->totals;
    queue_run(queue, step);
    if (sums && step.totals != result)
        queue_copy(queue, result, step.totals, sizeof *result);
    return queue_leave_in_flight(queue, error);
}

cgsolve_status cgsolve_axpy(cgsolve_device *device, cgsolve_precision precision, int64_t n,
                            double alpha, const void *x, void *y, cgsolve_error *error)
{
    return run_on_vectors(device, precision, n, AXPY, (struct vectors){x, y, alpha}, NULL, error);
}

cgsolve_status cgsolve_dot(cgsolve_device *device, cgsolve_precision precision, int64_t n,
                           const void *x, const void *y, double *result, cgsolve_error *error)
{
    return run_on_vectors(device, precision, n, DOT, (struct vectors){x, (void *)y}, result, error);
}

cgsolve_status cgsolve_sum(cgsolve_device *device, cgsolve_precision precision, int64_t n,
                           const void *x, double *result, cgsolve_error *error)
{
    return run_on_vectors(device, precision, n, SUM, (struct vectors){x, (void *)x}, result, error);
}
