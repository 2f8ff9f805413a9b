/* The public building blocks: SpMV, axpy, dot and sum. */
#include <stdlib.h>

#include "solver/stored.h"
#include "solver/versioned.h"

struct cgsolve_operator {
    struct stored a;
    bool single;
};

static void check_precision(struct queue *queue, cgsolve_precision precision)
{
    if (!cgsolve_precision_name(precision))
        fail(queue, CGSOLVE_INVALID_ARGUMENT, "there is no precision %d", precision);
}

static void check_vector(struct queue *queue, const char *name, const void *vector)
{
    if (!vector || !on_device(queue, vector))
        fail(queue, CGSOLVE_INVALID_ARGUMENT, "%s is not in the memory of %s", name,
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
    enter(queue);
    check_precision(queue, precision);
    made->single = precision == CGSOLVE_SINGLE;
    store_matrix(queue, matrix, FOR_MULTIPLYING, &made->a);
    make_fast(&made->a, made->single);
    wait_for(queue);
    const cgsolve_status status = leave(queue, error);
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
    enter(a->a.memory.queue);
    give_back(&a->a.memory);
    leave(a->a.memory.queue, NULL);
    free(a);
}

cgsolve_status cgsolve_spmv(const cgsolve_operator *a, const void *x, void *y, cgsolve_error *error)
{
    if (!a)
        return refuse(error, CGSOLVE_INVALID_ARGUMENT, "a is NULL");
    struct queue *queue = a->a.memory.queue;
    enter(queue);
    check_vector(queue, "x", x);
    check_vector(queue, "y", y);
    if (overlap(x, y, a->a.n * (a->single ? sizeof(float) : sizeof(double))))
        fail(queue, CGSOLVE_INVALID_ARGUMENT, "x and y overlap");
    run_step(queue,
             (struct step){SPMV, a->a.n, a->single, .out = {y}, .in.product = {a->a.fast, x}});
    return leave(queue, error);
}

/* Runs a step on vectors of n values, whose total, if it has one, goes to `result`. */
static cgsolve_status run_on_vectors(cgsolve_device *device, cgsolve_precision precision, int64_t n,
                                     struct step step, double *result, cgsolve_error *error)
{
    const bool sums = step.kernel != AXPY;
    if (!device || (sums && !result))
        return refuse(error, CGSOLVE_INVALID_ARGUMENT, "device or result is NULL");
    struct queue *queue = &device->queue;
    enter(queue);
    check_precision(queue, precision);
    if (n < 0 || n > CGSOLVE_MAX_ROWS)
        fail(queue, CGSOLVE_INVALID_ARGUMENT, "n is %lld, outside 0 to %d", (long long)n,
             CGSOLVE_MAX_ROWS);
    step.rows = (int)n;
    step.single = precision == CGSOLVE_SINGLE;

    if (n > 0) {
        check_vector(queue, "x", step.in.vectors.x);
        check_vector(queue, "y", step.in.vectors.y);
        reserve_totals(queue, step.rows);
        step.totals = sums && on_device(queue, result) ? result : queue->totals;
        run_step(queue, step);
        if (sums && step.totals != result)
            copy_bytes(queue, result, step.totals, sizeof *result);
    } else if (sums) {
        copy_bytes(queue, result, &(double){0}, sizeof *result);
    }
    return leave(queue, error);
}

cgsolve_status cgsolve_axpy(cgsolve_device *device, cgsolve_precision precision, int64_t n,
                            double alpha, const void *x, void *y, cgsolve_error *error)
{
    const struct step axpy = {AXPY, .out = {y}, .in.vectors = {x, y, alpha}};
    return run_on_vectors(device, precision, n, axpy, NULL, error);
}

cgsolve_status cgsolve_dot(cgsolve_device *device, cgsolve_precision precision, int64_t n,
                           const void *x, const void *y, double *result, cgsolve_error *error)
{
    const struct step dot = {DOT, .in.vectors = {x, y}};
    return run_on_vectors(device, precision, n, dot, result, error);
}

cgsolve_status cgsolve_sum(cgsolve_device *device, cgsolve_precision precision, int64_t n,
                           const void *x, double *result, cgsolve_error *error)
{
    const struct step sum = {SUM, .in.vectors = {x, x}};
    return run_on_vectors(device, precision, n, sum, result, error);
}
