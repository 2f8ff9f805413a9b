/* The command line. */
#pragma once

#include <stdbool.h>

#include "cgsolve.h"

enum action { SOLVE, SHOW_HELP, SHOW_VERSION };

/* The strings are argv's. A file that was not named is NULL. */
struct options {
    enum action action;
    const char *matrix, *rhs, *guess, *reference, *coordinates, *output, *export, *plot;
    const char *device_name;
    cgsolve_device_options device;
    cgsolve_triangle triangle;
    cgsolve_setup_options setup;
    cgsolve_solve_options solve;
    double reference_rtol;
    bool reference_rtol_given, force, json, quiet;
};

/* Explains the first mistake, but reads on past it, so that `json` is always set. */
bool parse_options(int argc, char **argv, struct options *options, cgsolve_error *mistake);
