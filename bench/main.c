/* cgsolve-bench: chooses the problems and the parts. docs/performance.md gives the method. */
#include <getopt.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "cgsolve_io.h"
#include "generate/require.h"
#include "report.h"
#include "rival.h"
#include "standard.h"

static const char usage[] =
    "usage: cgsolve-bench [NAME SIZE | MATRIX RHS]... [options]\n\n"
    "Times the solver beside cuSPARSE and cuBLAS. Without NAME and SIZE, runs the standard set.\n"
    "SIZE is the side of the grid, or the rows of a band. NAME is one of\n" PROBLEM_NAMES ".\n"
    "MATRIX and RHS are files, as cgsolve takes them. Each needs a dot or a slash in its name.\n\n"
    "  --only PART,...   the parts to run; by default the first two\n"
    "      iteration     one plain iteration of each problem, in both precisions\n"
    "      solution      set-up and solve of each problem\n"
    "      blocks        SpMV, axpy, dot and sum against the number of rows\n"
    "      sizes         one plain iteration against the number of rows\n"
    "      overhead      what a repeated small solve costs beyond its iterations\n"
    "  --from P, --to P  blocks and sizes run from 2^P rows to 2^P (10 and 26)\n"
    "  --step P          in steps of 2^P (2)\n"
    "  --coordinates F   the positions of the nodes, for systems from files\n"
    "  --vectors N       also solve those for N right-hand sides, one by one and in one call\n"
    "  --device NAME     auto, cpu, cuda or cuda:N\n"
    "  --threads N       CPU threads\n"
    "  --repeats N       runs in each median (5)\n"
    "  --no-vendor       leave cuSPARSE and cuBLAS out\n"
    "  --json            print one JSON object a line\n\n"
    "Exits with 1 if anything that was timed gave a wrong result.\n";

enum part { ITERATION, SOLUTION, BUILDING_BLOCKS, SIZES, OVERHEAD, PARTS };

struct options {
    bool parts[PARTS];
    int from, to, step, threads, repeats, vectors;
    const char *device, *coordinates;
    bool no_vendor, json;
};

static void choose_parts(bool parts[PARTS], char *list)
{
    static char *const names[] = {"iteration", "solution", "blocks", "sizes", "overhead", NULL};
    do {
        const char *word = list;
        char *value = NULL;
        const int part = getsubopt(&list, names, &value);
        if (part < 0 || value)
            quit(EXIT_BAD_INPUT, "--only has no part named '%s'; see --help", word);
        parts[part] = true;
    } while (*list);
}

static struct options parse_options(int argc, char **argv)
{
    static const struct option known[] = {{"only", required_argument, NULL, 'o'},
                                          {"from", required_argument, NULL, 'f'},
                                          {"to", required_argument, NULL, 't'},
                                          {"step", required_argument, NULL, 's'},
                                          {"device", required_argument, NULL, 'd'},
                                          {"coordinates", required_argument, NULL, 'c'},
                                          {"threads", required_argument, NULL, 'T'},
                                          {"repeats", required_argument, NULL, 'r'},
                                          {"no-vendor", no_argument, NULL, 'V'},
                                          {"json", no_argument, NULL, 'j'},
                                          {"vectors", required_argument, NULL, 'v'},
                                          {"help", no_argument, NULL, 'h'},
                                          {NULL, 0, NULL, 0}};
    struct options options = {.from = 10, .to = 26, .step = 2, .repeats = 5, .device = "auto"};
    for (int letter; (letter = getopt_long(argc, argv, "h", known, NULL)) != -1;)
        switch (letter) {
        case 'o':
            choose_parts(options.parts, optarg);
            break;
        case 'f':
            options.from = (int)require_integer("--from", optarg, 6, 28);
            break;
        case 't':
            options.to = (int)require_integer("--to", optarg, 6, 28);
            break;
        case 's':
            options.step = (int)require_integer("--step", optarg, 1, 28);
            break;
        case 'd':
            options.device = optarg;
            break;
        case 'c':
            options.coordinates = optarg;
            break;
        case 'T':
            options.threads = (int)require_integer("--threads", optarg, 1, 4096);
            break;
        case 'r':
            options.repeats = (int)require_integer("--repeats", optarg, 1, MAX_REPEATS);
            break;
        case 'v':
            options.vectors = (int)require_integer("--vectors", optarg, 1, 1024);
            break;
        case 'V':
            options.no_vendor = true;
            break;
        case 'j':
            options.json = true;
            break;
        case 'h':
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        default:
            quit(EXIT_BAD_INPUT, "see --help");
        }
    if (options.from > options.to)
        quit(EXIT_BAD_INPUT, "--from %d is beyond --to %d", options.from, options.to);
    if (!memchr(options.parts, true, sizeof options.parts))
        options.parts[ITERATION] = options.parts[SOLUTION] = true;
    return options;
}

/* Refuses a bad problem before any time is spent on those ahead of it. */
static void check_problems(const bool parts[PARTS], int count, char **words)
{
    if (count % 2)
        quit(EXIT_BAD_INPUT,
             "each problem needs a NAME and a SIZE, or a MATRIX and an RHS; see --help");
    if (count > 0 && !parts[ITERATION] && !parts[SOLUTION])
        quit(EXIT_BAD_INPUT, "only the parts iteration and solution take a NAME and a SIZE");
    for (int k = 0; k < count; k += 2) {
        if (names_a_file(words[k]))
            continue;
        struct problem problem = problem_named(words[k], words[k + 1]);
        problem_free(&problem);
    }
}

static void run_problem(const struct bench *bench, const bool parts[PARTS], const char *name,
                        const char *size)
{
    const struct targets targets = find_targets(bench, name, size);
    struct problem problem = problem_named(name, size);
    struct system system = system_create(bench->device, &problem);
    report_begin("problem");
    report_text("problem", "%s", problem.name);
    report_number("size", " %.0f", (double)problem.size);
    report_number("rows", ", %.0f rows", (double)problem.n);
    report_number("copy_gb_s", NULL, bench->copy_rate / 1e3);
    if (parts[ITERATION])
        run_iteration(bench, &system, &targets);
    if (parts[SOLUTION])
        run_solution(bench, &system, &targets);
    report_end();
    system_destroy(&system);
    problem_free(&problem);
}

/* A problem is run if it has a target for one of the parts. */
static void run_standard_set(const struct bench *bench, const bool parts[PARTS])
{
    for (const struct standard *s = standard_set; s->name; s++)
        if ((parts[ITERATION] && s->targets.speedup > 0) ||
            (parts[SOLUTION] && s->targets.solution_ms > 0))
            run_problem(bench, parts, s->name, s->size);
}

static struct bench open_bench(const struct options *options)
{
    struct bench bench = {.repeats = options->repeats, .vectors = options->vectors};
    const cgsolve_device_options wanted = {.size = sizeof wanted, .threads = options->threads};
    REQUIRE(cgsolve_device_open(options->device, &wanted, &bench.device, &error));
    if (options->threads)
        omp_set_num_threads(options->threads);
    cgsolve_device_info info = {.size = sizeof info};
    cgsolve_device_describe(bench.device, &info);
    bench.stream = info.stream;
    if (bench.stream) {
        keep_freed_host_memory();
        bench.vendor = options->no_vendor ? NULL : rival_open(bench.device);
    }
    report_open(options->json, info.hardware);
    bench.copy_rate = measure_copy_rate(&bench);
    if (!options->json)
        printf("a copy moves %.1f GB/s\n", bench.copy_rate / 1e3);
    return bench;
}

int main(int argc, char **argv)
{
    cgsolve_io_start();
    const struct options options = parse_options(argc, argv);
    const bool *parts = options.parts;
    check_problems(parts, argc - optind, argv + optind);
    const struct bench bench = open_bench(&options);

    if (optind == argc)
        run_standard_set(&bench, parts);
    for (int k = optind; k < argc; k += 2)
        if (names_a_file(argv[k]))
            run_files(&bench, argv[k], argv[k + 1], options.coordinates);
        else
            run_problem(&bench, parts, argv[k], argv[k + 1]);
    for (int power = options.from; parts[BUILDING_BLOCKS] && power <= options.to;
         power += options.step)
        run_blocks(&bench, power);
    for (int power = options.from; parts[SIZES] && power <= options.to; power += options.step)
        run_size(&bench, power);
    if (parts[OVERHEAD])
        run_overhead(&bench);

    rival_close(bench.vendor);
    const int code = report_close();
    cgsolve_device_close(bench.device);
    return code;
}
