/* Several right-hand sides in one call, beside the same ones in a call each. */
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "generate/require.h"
#include "report.h"

/* Each is b with other random factors, so that they need about as many iterations as it does. */
static double *right_hand_sides(const struct system *system, int count)
{
    const int64_t n = system->matrix.n;
    double *on_host = host_array(count * n, sizeof *on_host);
    unsigned short seed[3] = {0};
    for (int64_t k = 0; k < count * n; k++)
        on_host[k] = system->host_b[k % n] * (0.5 + erand48(seed));
    double *b = upload(system->device, on_host, count * n, sizeof *b);
    free(on_host);
    return b;
}

/* The median time of solving them in calls of `group`. Counts those that converge. */
static double time_in_groups(const struct bench *bench, const struct system *system, int count,
                             int group, const double *b, double *x, int *converged)
{
    const int64_t n = system->matrix.n;
    cgsolve_solver *solver = system_solver(system, CGSOLVE_AUTO, CGSOLVE_DOUBLE);
    cgsolve_result *results = host_array(count, sizeof *results);
    struct timer timer = timer_on(bench->stream, bench->repeats);
    do {
        timer_start(&timer);
        for (int k = 0; k < count; k += group) {
            results[k].size = sizeof *results;
            REQUIRE(
                cgsolve_solve_many(solver, group, b + k * n, x + k * n, NULL, &results[k], &error));
        }
        timer_stop(&timer);
    } while (timer_wants_more(&timer));
    for (int k = 0; k < count; k++)
        *converged += results[k].reason == CGSOLVE_CONVERGED;
    free(results);
    cgsolve_solver_destroy(solver);
    return timer_median(&timer);
}

void run_many(const struct bench *bench, const struct system *system)
{
    const int count = bench->vectors;
    const int64_t values = count * system->matrix.n;
    double *b = right_hand_sides(system, count), times[2], *answers[2];
    int converged = 0;
    for (int together = 0; together < 2; together++) {
        double *x = upload(system->device, b, values, sizeof *x);
        times[together] =
            time_in_groups(bench, system, count, together ? count : 1, b, x, &converged);
        answers[together] = download_reals(system->device, x, values, CGSOLVE_DOUBLE);
        cgsolve_device_free(system->device, x);
    }
    const bool alike = memcmp((char *)answers[0], (char *)answers[1], values * sizeof *b) == 0;
    const double together =
        vouch(times[1], alike && converged == 2 * count,
              "%s: some vector did not converge, or has other bits than alone", system->name);
    report_number("vectors", "\n             %.0f vectors", count);
    report_number("one_by_one_ms", ": one by one %.1f ms", times[0] / 1e3);
    report_number("together_ms", ", in one call %.1f ms", together / 1e3);
    free(answers[0]);
    free(answers[1]);
    cgsolve_device_free(system->device, b);
}
