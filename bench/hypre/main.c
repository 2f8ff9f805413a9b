/* cgsolve-hypre: times set-up and solve beside hypre's. docs/performance.md gives the method. */
#include <getopt.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "generate/require.h"
#include "report.h"
#include "runtime.h"
#include "search.h"
#include "standard.h"

static const char usage[] =
    "usage: cgsolve-hypre [[--settings LIST] NAME SIZE | FILE UNKNOWNS]... [options]\n\n"
    "Times set-up and solve beside hypre at the best of several settings: on the GPU if hypre was\n"
    "built for CUDA, and otherwise on one core. Without a problem, runs the standard grids.\n"
    "SIZE is the side of the grid, or the rows of a band. NAME is one of\n" PROBLEM_NAMES ".\n"
    "FILE holds b, and A as CSR with 32-bit indices, as bench/meshes.py writes them. It needs a\n"
    "dot or a slash in its name. UNKNOWNS is the number at each node, which hypre is told.\n\n"
    "  --settings A,B,...  try only these on the problems that follow; 'all' is the default\n"
    "  --repeats N         runs in each median (5)\n"
    "  --json              print one JSON object a line\n\n"
    "Exits with 1 if either side found no right answer.\n";

enum { MOST_UNKNOWNS = 6 };

/* A problem, in the words of the command line. */
struct request {
    const char *name, *number;
    const char *settings;
};

struct options {
    struct request *requests; /* the last has no name */
    int repeats;
    bool json;
};

static const struct request gpu_grids[] = {{"poisson3d", "256", ALL_SETTINGS},
                                           {"varied3d", "256", ALL_SETTINGS},
                                           {"jumps3d", "256", ALL_SETTINGS},
                                           {"aniso3d", "256", ALL_SETTINGS},
                                           {"box27", "160", ALL_SETTINGS},
                                           {"jumps3d", "100", ALL_SETTINGS},
                                           {"varied2d", "4096", ALL_SETTINGS},
                                           {"jumps2d", "4096", ALL_SETTINGS},
                                           {0}};

#define CPU_TARGET_SPEEDUP 3
static const struct request cpu_grids[] = {{"varied3d", "128", ALL_SETTINGS},
                                           {"jumps3d", "100", ALL_SETTINGS},
                                           {"varied2d", "1024", ALL_SETTINGS},
                                           {0}};

static double target_speedup(const struct request *request)
{
    for (const struct request *grid = cpu_grids; !ON_GPU && grid->name; grid++)
        if (strcmp(grid->name, request->name) == 0 && strcmp(grid->number, request->number) == 0)
            return CPU_TARGET_SPEEDUP;
    return NAN;
}

/* ---- The command line ------------------------------------------------------------------------ */

static void print_settings(const struct method *method, const char *problems)
{
    printf("\nThe settings of %s, for %s:\n", method->name, problems);
    for (int k = 0; method->setting_name(k); k++)
        printf("  %s\n", method->setting_name(k));
}

static struct options parse_options(int argc, char **argv)
{
    enum { WORD = 1 }; /* what getopt calls a word that is no option, when it keeps their order */
    static const struct option known[] = {{"settings", required_argument, NULL, 's'},
                                          {"repeats", required_argument, NULL, 'r'},
                                          {"json", no_argument, NULL, 'j'},
                                          {"help", no_argument, NULL, 'h'},
                                          {NULL, 0, NULL, 0}};
    struct options options = {.requests = host_array(argc, sizeof(struct request)), .repeats = 5};
    struct request *last = options.requests, next = {.settings = ALL_SETTINGS};
    bool settings_unused = false;
    for (int letter; (letter = getopt_long(argc, argv, "-h", known, NULL)) != -1;)
        switch (letter) {
        case WORD:
            if (!next.name) {
                next.name = optarg;
                break;
            }
            *last++ = (struct request){next.name, optarg, next.settings};
            next.name = NULL;
            settings_unused = false;
            break;
        case 's':
            next.settings = optarg;
            settings_unused = true;
            break;
        case 'r':
            options.repeats = (int)require_integer("--repeats", optarg, 1, MAX_REPEATS);
            break;
        case 'j':
            options.json = true;
            break;
        case 'h':
            fputs(usage, stdout);
            print_settings(&pfmg, "grids with no periodic axis");
            print_settings(&boomeramg, "the rest");
            exit(EXIT_SUCCESS);
        default:
            quit(EXIT_BAD_INPUT, "see --help");
        }
    if (next.name || optind < argc)
        quit(EXIT_BAD_INPUT, "each problem needs a NAME and a SIZE, or a FILE and its UNKNOWNS");
    if (settings_unused)
        quit(EXIT_BAD_INPUT, "--settings goes before the problems that it is for");
    *last = next;
    return options;
}

static const struct method *method_for(const struct problem *problem)
{
    return pfmg_suits(problem) ? &pfmg : &boomeramg;
}

static int unknowns_of(const struct request *file)
{
    return (int)require_integer("UNKNOWNS", file->number, 1, MOST_UNKNOWNS);
}

/* Refuses a bad problem before any time is spent on those ahead of it. */
static void check_request(const struct request *request)
{
    const struct method *method = &boomeramg;
    if (names_a_file(request->name)) {
        unknowns_of(request);
    } else {
        struct problem problem = problem_named(request->name, request->number);
        method = method_for(&problem);
        problem_free(&problem);
    }
    require_settings(method, request->settings);
}

/* ---- Contests -------------------------------------------------------------------------------- */

static void hold(const struct bench *bench, const struct contest *contest, double target)
{
    const struct outcome best = find_best(contest, bench->repeats);
    const double rival_ms = vouch(total_ms(&best), best.setting,
                                  "%s: no setting of hypre met the tolerance", contest->name);
    report_begin("hypre");
    report_text("problem", "%s", contest->name);
    report_number("size", " %.0f", contest->size);
    report_number("rows", ", %.0f rows", (double)contest->system->matrix.n);
    const double our_ms =
        run_solution(bench, contest->system, &(struct targets){.rtol = contest->rtol});
    report_text("hypre_version", "\n  hypre      %s", HYPRE_RELEASE_VERSION);
    report_text("rival", ", %s", contest->method->name);
    report_text("rival_setting", " (%s)", best.setting);
    report_number("rival_iterations", ", %.0f iterations", best.setting ? best.iterations : NAN);
    report_number("rival_setup_ms", "\n             set-up %.2f", best.setup_ms);
    report_number("rival_solve_ms", " + solve %.2f", best.solve_ms);
    report_number("rival_ms", " = %.2f ms", rival_ms);
    report_number("speedup", "\n  we are %.2f times as fast", rival_ms / our_ms);
    report_number("target_speedup", " (target %g)", target);
    report_end();
}

static void run_problem(const struct bench *bench, const struct request *request)
{
    const double rtol = find_targets(bench, request->name, request->number).rtol;
    struct problem problem = problem_named(request->name, request->number);
    struct system system = system_create(bench->device, &problem);
    const struct contest contest = {.name = problem.name,
                                    .size = (double)problem.size,
                                    .system = &system,
                                    .unknowns_a_node = 1,
                                    .rtol = rtol > 0 ? rtol : DEFAULT_RTOL,
                                    .method = method_for(&problem),
                                    .only = request->settings};
    hold(bench, &contest, target_speedup(request));
    system_destroy(&system);
    problem_free(&problem);
}

static void run_file(const struct bench *bench, const struct request *request)
{
    const char *file_name = basename(request->name);
    char *stem = strndup(file_name, strcspn(file_name, "."));
    struct system system = system_read(bench->device, request->name, NULL);
    const struct contest contest = {.name = stem,
                                    .size = NAN,
                                    .system = &system,
                                    .unknowns_a_node = unknowns_of(request),
                                    .rtol = DEFAULT_RTOL,
                                    .method = &boomeramg,
                                    .only = request->settings};
    hold(bench, &contest, NAN);
    system_destroy(&system);
    free(stem);
}

static struct bench open_bench(const struct options *options)
{
    struct bench bench = {.repeats = options->repeats};
    const cgsolve_device_options wanted = {.size = sizeof wanted, .threads = ON_GPU ? 0 : 1};
    REQUIRE(cgsolve_device_open(ON_GPU ? "cuda:0" : "cpu", &wanted, &bench.device, &error));
    cgsolve_device_info info = {.size = sizeof info};
    cgsolve_device_describe(bench.device, &info);
    bench.stream = info.stream;
    if (ON_GPU)
        keep_freed_host_memory();
    else
        omp_set_num_threads(1); /* for a hypre that was built with OpenMP */
    report_open(options->json, info.hardware);
    return bench;
}

int main(int argc, char **argv)
{
    cgsolve_io_start();
    const struct options options = parse_options(argc, argv);
    const struct request *standard = ON_GPU ? gpu_grids : cpu_grids;
    const struct request *requests = options.requests->name ? options.requests : standard;
    for (const struct request *request = requests; request->name; request++)
        check_request(request);

    const struct bench bench = open_bench(&options);
    runtime_start();
    for (const struct request *request = requests; request->name; request++)
        (names_a_file(request->name) ? run_file : run_problem)(&bench, request);
    runtime_stop();

    const int code = report_close();
    cgsolve_device_close(bench.device);
    free(options.requests);
    return code;
}
