/* --json: one object on one line, with the names of the result file. */
#pragma once

#include "run.h"

void print_json_report(const struct run *run);
void print_json_error(const char *cause, const char *way_out, enum exit_code code);
