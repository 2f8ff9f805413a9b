/* Solves each system in data/regression with each preconditioner, in both precisions. The outcome
 * must be an expected one, x must be near a direct solver's, and its bits must be those recorded.
 * With CGSOLVE_RECORD set, new bits are recorded instead, if all the rest holds. */
#include <glob.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "case.h"
#include "cgsolve_io.h"
#include "support/main.h"

struct system {
    const char *path;
    struct test_case wanted;
    cgsolve_file_matrix *a;
    cgsolve_file_vectors *b, *guess, *reference;
};

static glob_t cases;

static const char *refusal_name(cgsolve_status status)
{
    static const char *const names[] = {
        [CGSOLVE_INVALID_MATRIX] = "invalid-matrix", [CGSOLVE_NOT_SYMMETRIC] = "not-symmetric",
        [CGSOLVE_ONE_TRIANGLE] = "one-triangle",     [CGSOLVE_NOT_DEFINITE] = "bad-diagonal",
        [CGSOLVE_INVALID_RHS] = "invalid-rhs",       [CGSOLVE_UNSUITED_PRECONDITIONER] = "unsuited",
        [CGSOLVE_INVALID_FILE] = "invalid-file",
    };
    return (int)status < COUNT(names) && names[status] ? names[status] : "error";
}

/* 64-bit FNV-1a. */
static uint64_t hash(const double *x, int64_t n)
{
    uint64_t state = 0xcbf29ce484222325;
    for (size_t i = 0; i < n * sizeof *x; i++)
        state = (state ^ ((const unsigned char *)x)[i]) * 0x100000001b3;
    return state;
}

static double distance_from_reference(const struct system *system, const double *x)
{
    const int64_t n = system->b->n;
    const double *reference = system->reference->values;
    double shift = 0, distance = 0;
    for (int64_t i = 0; system->wanted.up_to_constant && i < n; i++)
        shift += (x[i] - reference[i]) / (double)n;
    for (int64_t i = 0; i < n; i++)
        distance = hypot(distance, x[i] - reference[i] - shift);
    return distance;
}

static cgsolve_status solve(const struct system *system, const cgsolve_setup_options *setup,
                            double *x, cgsolve_result *result)
{
    cgsolve_solve_options options;
    cgsolve_solve_options_init(&options, sizeof options);
    options.rtol = system->wanted.rtol;
    options.atol = system->wanted.atol;
    options.max_iterations = (int64_t)system->wanted.max_iterations;
    options.use_guess = system->guess != NULL;
    if (system->guess)
        memcpy(x, system->guess->values, system->b->n * sizeof *x);

    cgsolve_solver *solver;
    cgsolve_status status =
        cgsolve_solver_create(test_device, system->a->matrix, setup, &solver, NULL);
    if (status == CGSOLVE_OK)
        status = cgsolve_solve(solver, system->b->values, x, &options, result, NULL);
    cgsolve_solver_destroy(solver);
    return status;
}

/* Checks one solve, and adds a line about it to `results`. */
static void run(const struct system *system, const cgsolve_setup_options *setup, FILE *results)
{
    char label[64];
    snprintf(label, sizeof label, "%s %s", cgsolve_preconditioner_name(setup->preconditioner),
             cgsolve_precision_name(setup->precision));
    double *x = calloc(system->b->n, sizeof *x);
    cgsolve_result result = {.size = sizeof result};
    const cgsolve_status status = solve(system, setup, x, &result);

    const char *outcome = status ? refusal_name(status) : cgsolve_reason_name(result.reason);
    ck_assert_msg(strstr(system->wanted.expected, outcome) ||
                      (status == CGSOLVE_UNSUITED_PRECONDITIONER &&
                       setup->preconditioner >= CGSOLVE_MULTIGRID),
                  "%s, %s: %s, not %s", system->path, label, outcome, system->wanted.expected);
    if (status == CGSOLVE_OK && result.reason == CGSOLVE_CONVERGED && system->reference) {
        const double distance = distance_from_reference(system, x);
        ck_assert_msg(distance <= system->wanted.error_bound, "%s, %s: x is off by %g, over %g",
                      system->path, label, distance, system->wanted.error_bound);
    }
    fprintf(results, "%s %s", label, outcome);
    if (status == CGSOLVE_OK)
        fprintf(results, " %" PRId64 " %016" PRIx64, result.iterations, hash(x, system->b->n));
    fputc('\n', results);
    free(x);
}

static void run_all(struct system *system, FILE *results)
{
    const int64_t n = system->b->n;
    if (system->wanted.has_guess)
        MUST(cgsolve_read_vectors(system->path, n, CGSOLVE_GUESS, &system->guess, &error));
    if (system->wanted.has_reference)
        MUST(cgsolve_read_vectors(system->path, n, CGSOLVE_REFERENCE, &system->reference, &error));

    cgsolve_setup_options setup = {.size = sizeof setup};
    for (const char *name; (name = cgsolve_preconditioner_name(setup.preconditioner));
         setup.preconditioner++) {
        if (!strstr(system->wanted.preconditioners, name))
            continue;
        for (setup.precision = 0; cgsolve_precision_name(setup.precision); setup.precision++)
            run(system, &setup, results);
    }
}

START_TEST(gives_the_recorded_bits)
{
    struct system system = {.path = cases.gl_pathv[_i]};
    read_case(system.path, &system.wanted);
    char results[CASE_TEXT] = "";
    FILE *stream = fmemopen(results, sizeof results, "w");
    const cgsolve_status status =
        cgsolve_read_system(system.path, NULL, &system.a, &system.b, NULL);
    if (status == CGSOLVE_OK) {
        run_all(&system, stream);
    } else {
        ck_assert_str_eq(refusal_name(status), system.wanted.expected);
        fprintf(stream, "%s\n", refusal_name(status));
    }
    fclose(stream);
    cgsolve_file_matrix_free(system.a);
    cgsolve_file_vectors_free(system.b);
    cgsolve_file_vectors_free(system.guess);
    cgsolve_file_vectors_free(system.reference);

    if (strcmp(results, system.wanted.recorded) != 0) {
        ck_assert_msg(getenv("CGSOLVE_RECORD"), "%s gave\n%sbut scripts/record-hashes stored\n%s",
                      system.path, results, system.wanted.recorded);
        printf("%s was\n%sand is now\n%s\n", system.path, system.wanted.recorded, results);
        record_results(system.path, results);
    }
}
END_TEST

START_TEST(finds_the_cases)
{
    ck_assert_msg(cases.gl_pathc > 0, "run this from the root of the checkout");
}
END_TEST

void add_tests(TCase *tests)
{
    cgsolve_io_start();
    glob("data/regression/*.h5", 0, NULL, &cases);
    tcase_add_test(tests, finds_the_cases);
    tcase_add_loop_test(tests, gives_the_recorded_bits, 0, (int)cases.gl_pathc);
}
