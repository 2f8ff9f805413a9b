/* Opens the device, and sets the solver up on it. */
#include <stdlib.h>
#include <string.h>

#include "clock.h"
#include "messages.h"
#include "ranks.h"
#include "run.h"

static void *open_device(void *argument)
{
    struct run *run = argument;
    run->opening.status = open_on_ranks(run->options.device_name, &run->options.device,
                                        &run->device, &run->opening.error);
    return NULL;
}

/* Starting CUDA takes about as long as reading a large system, so the two run side by side. */
void start_opening_device(struct run *run)
{
    run->opening.on_thread = may_open_on_thread() && strcmp(run->options.device_name, "cpu") != 0 &&
                             pthread_create(&run->opening.thread, NULL, open_device, run) == 0;
}

static void await_device(struct run *run)
{
    if (run->opening.on_thread)
        pthread_join(run->opening.thread, NULL);
    else
        open_device(run);
    run->opening.on_thread = false;
    require(run, run->opening.status, NULL, &run->opening.error);
    run->device_info.size = sizeof run->device_info;
    cgsolve_device_describe(run->device, &run->device_info);
}

static cgsolve_status create_solver(struct run *run, cgsolve_error *error)
{
    cgsolve_matrix matrix = run->matrix.own;
    if (matrix.triangle == CGSOLVE_BOTH)
        matrix.triangle = run->options.triangle;
    return cgsolve_solver_create(run->device, &matrix, &run->options.setup, &run->solver, error);
}

static bool may_move_to_cpu(const struct run *run, cgsolve_status status)
{
    bool may = (status == CGSOLVE_NO_MEMORY || status == CGSOLVE_NO_MEMORY_FOR_PRECONDITIONER) &&
               run->device_info.gpu >= 0 && strcmp(run->options.device_name, "auto") == 0;
    broadcast(0, &may, sizeof may); /* hosts may differ */
    return may;
}

static void move_to_cpu(struct run *run, cgsolve_status status, const cgsolve_error *error)
{
    warn_user(run, "using the CPU, as the system does not fit %s: %s%s", run->device_info.name,
              error->message,
              status == CGSOLVE_NO_MEMORY ? "" : "; it would fit with --preconditioner jacobi");
    cgsolve_device_close(run->device);
    run->options.device_name = "cpu";
    await_device(run);
    run->device_info.why = "the system does not fit the GPU";
}

void set_up_solver(struct run *run)
{
    enum { RESERVE = 16 << 20 };
    run->reserve = require_memory(run, malloc(RESERVE), RESERVE, "writing the result");
    agree(run);
    await_device(run);
    cgsolve_error error;
    cgsolve_status status = create_solver(run, &error);
    if (may_move_to_cpu(run, status)) {
        move_to_cpu(run, status, &error);
        status = create_solver(run, &error);
    }
    require(run, status,
            status == CGSOLVE_INVALID_COORDINATES ? run->coordinates->name : run->matrix.name,
            &error);

    cgsolve_solver_info *info = &run->solver_info;
    info->size = sizeof *info;
    cgsolve_solver_describe(run->solver, info);
    run->first_preconditioner = info->preconditioner;
    run->solution.setup_seconds = info->setup_seconds;
    run->solution.read_seconds = seconds_now() - run->started - info->setup_seconds;
    if (run->options.triangle != CGSOLVE_BOTH && info->n > 1 && info->half_bandwidth == 0)
        warn_user(run, "%s: the triangle that --triangle names holds only the diagonal",
                  run->matrix.name);
}

static void keep_text(const struct run *run, const char **text)
{
    *text = require_memory(run, strdup(*text), strlen(*text), "the report");
}

/* Writing needs memory of its own, and the solver may have taken all that there is. */
void release_solver(struct run *run)
{
    free(run->reserve);
    keep_text(run, &run->solver_info.storage);
    keep_text(run, &run->solver_info.preconditioner_detail);
    keep_text(run, &run->device_info.name);
    keep_text(run, &run->device_info.hardware);
    keep_text(run, &run->device_info.why);
    keep_text(run, &run->worst.explanation);
    agree(run);
    cgsolve_solver_destroy(run->solver);
    cgsolve_device_close(run->device);
}
