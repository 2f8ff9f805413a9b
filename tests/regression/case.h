/* The attributes of a file in data/regression. scripts/add-case.py describes them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CASE_TEXT = 1024 };

struct test_case {
    double rtol, atol, max_iterations, error_bound;
    bool has_guess, has_reference, up_to_constant;
    char preconditioners[CASE_TEXT], expected[CASE_TEXT], recorded[CASE_TEXT];
};

void read_case(const char *path, struct test_case *test_case);
void record_results(const char *path, const char results[CASE_TEXT]);
