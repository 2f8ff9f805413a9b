/* A whole plain CG beside the vendor's. Their steps soon part, so their answers are compared. */
#include <math.h>
#include <stdlib.h>

#include "generate/random.h"
#include "generate/require.h"
#include "verify/cg.h"
#include "verify/trial.h"

enum { MOST_ITERATIONS = 5000 };

struct solve {
    double *x;
    double residual; /* as the solver itself believes */
    int64_t iterations;
};

static double norm(const struct trial *t, const double *x)
{
    double sum = 0;
    for (int i = 0; i < t->n; i++)
        sum += x[i] * x[i];
    return sqrt(sum);
}

static struct solve their_solve(const struct trial *t, const double *b, double tolerance)
{
    void *device_b = upload_reals(t->device, b, t->n, t->precision);
    struct vendor_cg cg = vendor_cg_create(&t->vendor, t->csr, VENDOR_CSR, t->precision);
    vendor_cg_start(&cg, device_b);
    const int64_t iterations = vendor_cg_iterate(&cg, tolerance, MOST_ITERATIONS);
    const struct solve solve = {download_reals(t->device, cg.x, t->n, t->precision), sqrt(cg.rr),
                                iterations};
    vendor_cg_destroy(&cg);
    cgsolve_device_free(t->device, device_b);
    return solve;
}

static struct solve our_solve(const struct trial *t, const double *b, double tolerance,
                              int64_t limit)
{
    const cgsolve_setup_options setup = {
        .size = sizeof setup, .preconditioner = CGSOLVE_NONE, .precision = t->precision};
    cgsolve_solver *solver;
    REQUIRE(cgsolve_solver_create(t->device, t->csr, &setup, &solver, &error));
    cgsolve_solve_options options;
    cgsolve_solve_options_init(&options, sizeof options);
    options.rtol = 0;
    options.atol = tolerance;
    options.max_iterations = limit;
    double *x = host_array(t->n, sizeof *x);
    cgsolve_result result = {.size = sizeof result};
    REQUIRE(cgsolve_solve(solver, b, x, &options, &result, &error));
    cgsolve_solver_destroy(solver);
    if (result.reason == CGSOLVE_NOT_POSITIVE_DEFINITE)
        quit(EXIT_BAD_INPUT, "CG cannot be compared on this matrix: %s", result.explanation);
    return (struct solve){x, result.residual_norm, result.iterations};
}

/* What rounding can add to the norm of a product with x, for each unit of roundoff: m |A| |x| for
 * rows of up to m terms, and a few more roundings for the vector updates around it. */
static double product_error(const struct trial *t, const double *x)
{
    int longest = 0;
    double heaviest = 0; /* bounds the 2-norm of a symmetric matrix */
    for (int i = 0; i < t->n; i++) {
        double weight;
        const int terms = weigh_row(t->csr, i, NULL, &weight);
        longest = terms > longest ? terms : longest;
        heaviest = fmax(heaviest, weight);
    }
    return (longest + 4) * heaviest * norm(t, x);
}

static double distance(const struct trial *t, const double *x, const double *y)
{
    double sum = 0;
    for (int i = 0; i < t->n; i++)
        sum += (x[i] - y[i]) * (x[i] - y[i]);
    return sqrt(sum);
}

void compare_solves(const struct trial *t, struct verdict *verdict)
{
    double *answer = host_array(t->n, sizeof *answer);
    for (int i = 0; i < t->n; i++)
        answer[i] = 2 * uniform(i) - 1;
    double *b = their_product(t, answer, CGSOLVE_DOUBLE); /* so a singular A serves too */
    const double tolerance = (t->precision == CGSOLVE_SINGLE ? 1e-4 : 1e-9) * norm(t, b);

    /* If the vendor's CG converges, then ours must. */
    const struct solve theirs = their_solve(t, b, tolerance);
    const bool solvable = theirs.residual <= tolerance;
    const struct solve ours = our_solve(t, b, tolerance, solvable ? -1 : theirs.iterations);
    verdict->our_iterations = ours.iterations;
    verdict->their_iterations = theirs.iterations;

    double *our_b = their_product(t, ours.x, CGSOLVE_DOUBLE);
    double *their_b = their_product(t, theirs.x, CGSOLVE_DOUBLE);
    const double checking =
        DOUBLE_ROUNDOFF * (product_error(t, ours.x) + 2.0 * t->n * ours.residual);
    verdict->differences[COMPARE_RESIDUAL] =
        (struct difference){fabs(ours.residual - distance(t, b, our_b)), checking};

    /* Their residual is only updated, and each step can part it further from the true one. The
     * iterates grow in norm, so the last bounds them all. Storing A and b, and the check above,
     * count as a step each. */
    const double drift = (double)(theirs.iterations + 2) * t->roundoff * product_error(t, theirs.x);
    verdict->differences[COMPARE_SOLUTION] =
        (struct difference){distance(t, our_b, their_b), (solvable ? tolerance : ours.residual) +
                                                             theirs.residual + drift + checking};

    double *arrays[] = {answer, b, ours.x, theirs.x, our_b, their_b};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
        free(arrays[k]);
}
