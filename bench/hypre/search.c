#include "search.h"

#include <math.h>
#include <string.h>

#include "generate/require.h"
#include "report.h"
#include "runtime.h"

/* A setting is timed no further once a warm run takes this many times as long as the best. */
#define HOPELESS 1.25

/* hypre stops on its updated residual. If the true one then misses, it is asked for half as much,
 * up to this many times. */
enum { MOST_TIGHTENINGS = 2 };

static bool lists(const char *list, const char *name)
{
    if (strcmp(list, ALL_SETTINGS) == 0)
        return true;
    for (const char *word = list;; word++) {
        const size_t length = strcspn(word, ",");
        if (length == strlen(name) && strncmp(word, name, length) == 0)
            return true;
        word += length;
        if (!*word)
            return false;
    }
}

void require_settings(const struct method *method, const char *list)
{
    int unknown = 1;
    for (const char *letter = list; *letter; letter++)
        unknown += *letter == ',';
    for (int k = 0; method->setting_name(k); k++)
        unknown -= lists(list, method->setting_name(k));
    if (unknown > 0)
        quit(EXIT_BAD_INPUT, "'%s' is not a list of the settings of %s; see --help", list,
             method->name);
}

static bool is_wanted(const struct contest *contest, int setting)
{
    const struct method *method = contest->method;
    return lists(contest->only, method->setting_name(setting)) &&
           (!method->allows || method->allows(contest->system, setting));
}

/* The runs of one setting. */
struct trial {
    const struct contest *contest;
    void *state;
    int setting;
    double asked; /* the tolerance that hypre is given */
    struct timer setup, solve;
    int iterations;
};

static double time_step(struct timer *timer, void (*step)(void *), void *state)
{
    runtime_wait();
    timer_start(timer);
    step(state);
    runtime_wait();
    timer_stop(timer);
    return timer->microseconds[timer->runs - 1] / 1e3;
}

/* Leaves its answer in the system's x, and returns its milliseconds. */
static double run_once(struct trial *trial)
{
    const struct method *method = trial->contest->method;
    system_spoil(trial->contest->system);
    method->begin(trial->state, trial->setting, trial->asked);
    const double setup_ms = time_step(&trial->setup, method->set_up, trial->state);
    const double solve_ms = time_step(&trial->solve, method->solve, trial->state);
    trial->iterations = method->end(trial->state, trial->contest->system->x);
    HYPRE_ClearAllErrors(); /* a failure to converge would be held against later calls */
    runtime_wait();
    return setup_ms + solve_ms;
}

/* The run to warm up also finds what to ask for. Returns the true residual. */
static double warm_up(struct trial *trial, int repeats)
{
    const struct contest *contest = trial->contest;
    for (int tightenings = 0;; tightenings++) {
        trial->asked = ldexp(contest->rtol, -tightenings);
        trial->setup = trial->solve = timer_on(NULL, repeats);
        run_once(trial);
        const double residual = system_residual(contest->system, contest->system->x);
        const bool close = residual < ldexp(contest->rtol, MOST_TIGHTENINGS);
        if (meets_tolerance(residual, contest->rtol) || !close || tightenings == MOST_TIGHTENINGS)
            return residual;
    }
}

static struct outcome try_setting(const struct contest *contest, void *state, int setting,
                                  int repeats, double best_ms)
{
    struct trial trial = {.contest = contest, .state = state, .setting = setting};
    struct outcome outcome = {.setting = contest->method->setting_name(setting),
                              .setup_ms = INFINITY,
                              .solve_ms = INFINITY,
                              .residual = warm_up(&trial, repeats)};
    if (meets_tolerance(outcome.residual, contest->rtol)) {
        if (run_once(&trial) > HOPELESS * best_ms)
            trial.setup.repeats = trial.solve.repeats = 1;
        while (timer_wants_more(&trial.solve))
            run_once(&trial);
        outcome.setup_ms = timer_median(&trial.setup) / 1e3;
        outcome.solve_ms = timer_median(&trial.solve) / 1e3;
    }
    outcome.iterations = trial.iterations;
    return outcome;
}

static void report_outcome(const struct contest *contest, const struct outcome *outcome)
{
    report_begin("hypre setting");
    report_text("problem", "%s", contest->name);
    report_number("size", " %.0f", contest->size);
    report_number("rows", NULL, (double)contest->system->matrix.n);
    report_text("rival", ", %s", contest->method->name);
    report_text("variant", " %s:", outcome->setting);
    report_number("rival_ms", " %.2f ms,", total_ms(outcome));
    report_number("rival_iterations", " %.0f iterations", outcome->iterations);
    report_number("rival_residual", " to %.2g", outcome->residual);
    report_end();
}

struct outcome find_best(const struct contest *contest, int repeats)
{
    const struct method *method = contest->method;
    void *state = method->load(contest->system, contest->unknowns_a_node);
    struct outcome best = {.setup_ms = INFINITY, .solve_ms = INFINITY, .residual = NAN};
    for (int k = 0; method->setting_name(k); k++) {
        if (!is_wanted(contest, k))
            continue;
        const struct outcome outcome = try_setting(contest, state, k, repeats, total_ms(&best));
        report_outcome(contest, &outcome);
        if (total_ms(&outcome) < total_ms(&best))
            best = outcome;
    }
    method->unload(state);
    runtime_wait();
    return best;
}
