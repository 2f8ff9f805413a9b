/* cgsolve MATRIX [RHS] [options] */
#include "clock.h"
#include "help.h"
#include "messages.h"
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
    print_report(run);
    return code;
}

int main(int argc, char **argv)
{
    struct run run = {.started = seconds_now()};
    keep_control_of_exit(&run);
    cgsolve_error mistake;
    if (!parse_options(argc, argv, &run.options, &mistake))
        fail(&run, EXIT_BAD_INPUT, "See cgsolve --help.", "%s", mistake.message);

    if (run.options.action == SOLVE)
        leave(solve(&run));
    if (run.options.action == SHOW_HELP)
        print_help();
    else
        print_version();
    leave(EXIT_OK);
}
