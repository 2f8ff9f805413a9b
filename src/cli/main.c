/* cgsolve MATRIX [RHS] [options] */
#include <string.h>

#include "clock.h"
#include "help.h"
#include "messages.h"
#include "ranks.h"
#include "run.h"

static enum exit_code solve(struct run *run)
{
    cgsolve_io_start();
    check_outputs(run);
    start_opening_device(run);
    read_inputs(run);
    set_up_solver(run);
    solve_all(run);
    release_solver(run);
    write_outputs(run);

    const enum exit_code code = give_verdict(run);
    if (is_leader())
        print_report(run);
    return code;
}

/* mpiexec can give each rank options of its own, such as a device, but all must take the same
 * steps. */
static void require_same_steps(const struct run *run)
{
    const struct options *options = &run->options;
    const int own[] = {options->action, options->guess != NULL, options->reference != NULL,
                       options->coordinates != NULL};
    int leaders[sizeof own / sizeof *own];
    memcpy(leaders, own, sizeof own);
    agree(run);
    broadcast(0, leaders, sizeof leaders);
    if (memcmp(leaders, own, sizeof own) != 0)
        fail(run, EXIT_BAD_INPUT, "Give all ranks the same options.",
             "the options differ from those of rank 0");
    agree(run);
}

int main(int argc, char **argv)
{
    struct run run = {.started = seconds_now()};
    start_ranks();
    keep_control_of_exit(&run);
    cgsolve_error mistake;
    if (!parse_options(argc, argv, &run.options, &mistake))
        fail(&run, EXIT_BAD_INPUT, "See cgsolve --help.", "%s", mistake.message);
    require_same_steps(&run);

    if (run.options.action == SOLVE)
        leave(solve(&run));
    if (run.options.action == SHOW_HELP && is_leader())
        print_help();
    else if (is_leader())
        print_version();
    leave(EXIT_OK);
}
