#include "options.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cgsolve_io.h"

enum { MAX_THREADS = 4096 };

/* What getopt_long returns, apart from the letters of the short options. */
enum {
    FILE_NAME = 1,
    FORCE = 256,
    RTOL,
    ATOL,
    MAX_ITERATIONS,
    GUESS,
    PROJECT_RHS,
    PRECONDITIONER,
    COORDINATES,
    DEVICE,
    PRECISION,
    THREADS,
    TRIANGLE,
    REFERENCE,
    REFERENCE_RTOL,
    EXPORT,
    PLOT,
    JSON,
    VERSION
};

static const struct option long_options[] = {
    {"output", required_argument, NULL, 'o'},
    {"force", no_argument, NULL, FORCE},
    {"rtol", required_argument, NULL, RTOL},
    {"atol", required_argument, NULL, ATOL},
    {"max-iterations", required_argument, NULL, MAX_ITERATIONS},
    {"x0", required_argument, NULL, GUESS},
    {"project-rhs", no_argument, NULL, PROJECT_RHS},
    {"preconditioner", required_argument, NULL, PRECONDITIONER},
    {"coordinates", required_argument, NULL, COORDINATES},
    {"device", required_argument, NULL, DEVICE},
    {"precision", required_argument, NULL, PRECISION},
    {"threads", required_argument, NULL, THREADS},
    {"triangle", required_argument, NULL, TRIANGLE},
    {"reference", required_argument, NULL, REFERENCE},
    {"reference-rtol", required_argument, NULL, REFERENCE_RTOL},
    {"export", required_argument, NULL, EXPORT},
    {"plot", required_argument, NULL, PLOT},
    {"json", no_argument, NULL, JSON},
    {"quiet", no_argument, NULL, 'q'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
    {0},
};

struct parser {
    const char *name, *value; /* of the option at hand */
    cgsolve_error *mistake;
};

__attribute__((format(printf, 2, 3))) static void complain(const struct parser *parser,
                                                           const char *format, ...)
{
    if (parser->mistake->message[0])
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(parser->mistake->message, sizeof parser->mistake->message, format, arguments);
    va_end(arguments);
}

static void refuse_value(const struct parser *parser, const char *wanted)
{
    complain(parser, "--%s takes %s, not '%s'", parser->name, wanted, parser->value);
}

/* NaN unless the whole text is a number that a double holds. */
static double to_number(const char *text)
{
    char *end;
    errno = 0;
    const double number = strtod(text, &end);
    const bool underflowed = number == 0 && errno == ERANGE;
    return end == text || *end || isinf(number) || underflowed ? NAN : number;
}

static double tolerance(const struct parser *parser)
{
    const double number = to_number(parser->value);
    if (!(number >= 0))
        refuse_value(parser, "a finite number, 0 or more");
    return number;
}

/* Also takes a count written as 1e6. */
static int64_t count(const struct parser *parser, int64_t least, int64_t most)
{
    const double number = to_number(parser->value);
    if (number >= (double)least && number <= (double)most && number == floor(number))
        return (int64_t)number;
    complain(parser, "--%s takes a whole number from %lld to %g, not '%s'", parser->name,
             (long long)least, (double)most, parser->value);
    return least;
}

/* The value whose name was given. `name_of` returns NULL past the last one. */
static int choice(const struct parser *parser, const char *(*name_of)(int), const char *wanted)
{
    for (int value = 0; name_of(value); value++)
        if (strcmp(parser->value, name_of(value)) == 0)
            return value;
    refuse_value(parser, wanted);
    return 0;
}

static cgsolve_triangle triangle(const struct parser *parser)
{
    if (strcmp(parser->value, "upper") == 0)
        return CGSOLVE_UPPER;
    if (strcmp(parser->value, "lower") != 0)
        refuse_value(parser, "upper or lower");
    return CGSOLVE_LOWER;
}

/* The library checks the name too, but its answer would come only after the files were read. */
static const char *device_name(const struct parser *parser)
{
    const char *name = parser->value;
    int end = -1;
    sscanf(name, "cuda:%*9[0-9]%n", &end);
    if (strcmp(name, "auto") != 0 && strcmp(name, "cpu") != 0 && strcmp(name, "cuda") != 0 &&
        end != (int)strlen(name))
        refuse_value(parser, "auto, cpu, cuda or cuda:N");
    return name;
}

/* A leading dash is the next option after a forgotten name, or is meant as a standard stream. */
static const char *file_name(const struct parser *parser)
{
    if (!parser->value[0] || parser->value[0] == '-')
        refuse_value(parser, "a file name (with ./ before a leading dash)");
    return parser->value;
}

static const char *plot_name(const struct parser *parser)
{
    const char *extension = strrchr(parser->value, '.');
    if (!extension || strcasecmp(extension, ".svg") != 0)
        refuse_value(parser, "a name that ends in .svg");
    return file_name(parser);
}

static const char *export_name(const struct parser *parser)
{
    if (!cgsolve_is_export_name(parser->value))
        refuse_value(parser, "a name that ends in .npy, .mtx, .txt or .csv");
    return file_name(parser);
}

static void take_input(const struct parser *parser, const char *name, struct options *options)
{
    if (!options->matrix)
        options->matrix = name;
    else if (!options->rhs)
        options->rhs = name;
    else
        complain(parser, "'%s' is one file too many after MATRIX and RHS; the output goes after -o",
                 name);
}

static void take_option(const struct parser *parser, int code, struct options *options)
{
    switch (code) {
    case 'o':
        options->output = file_name(parser);
        break;
    case FORCE:
        options->force = true;
        break;
    case RTOL:
        options->solve.rtol = tolerance(parser);
        break;
    case ATOL:
        options->solve.atol = tolerance(parser);
        break;
    case MAX_ITERATIONS:
        options->solve.max_iterations = count(parser, 0, (int64_t)1e18);
        break;
    case GUESS:
        options->guess = file_name(parser);
        break;
    case PROJECT_RHS:
        options->solve.project_rhs = true;
        break;
    case PRECONDITIONER:
        options->setup.preconditioner = choice(parser, cgsolve_preconditioner_name,
                                               "auto, none, jacobi, multigrid, amg or cholesky");
        break;
    case COORDINATES:
        options->coordinates = file_name(parser);
        break;
    case DEVICE:
        options->device_name = device_name(parser);
        break;
    case PRECISION:
        options->setup.precision = choice(parser, cgsolve_precision_name, "double or single");
        break;
    case THREADS:
        options->device.threads = count(parser, 1, MAX_THREADS);
        break;
    case TRIANGLE:
        options->triangle = triangle(parser);
        break;
    case REFERENCE:
        options->reference = file_name(parser);
        break;
    case REFERENCE_RTOL:
        options->reference_rtol = tolerance(parser);
        options->reference_rtol_given = true;
        break;
    case EXPORT:
        options->export = export_name(parser);
        break;
    case PLOT:
        options->plot = plot_name(parser);
        break;
    case JSON:
        options->json = true;
        break;
    case 'q':
        options->quiet = true;
        break;
    case 'h':
        options->action = SHOW_HELP;
        break;
    case VERSION:
        options->action = SHOW_VERSION;
        break;
    }
}

static const char *long_name(int code)
{
    const struct option *option = long_options;
    while (option->name && option->val != code)
        option++;
    return option->name;
}

/* Why getopt_long refused `word`. */
static void complain_of_option(const struct parser *parser, int code, const char *word)
{
    if (long_name(optopt))
        complain(parser, "--%s %s value", long_name(optopt), code == ':' ? "needs a" : "takes no");
    else
        complain(parser, "unknown option '%s'", word);
}

static void check_together(const struct parser *parser, const struct options *options)
{
    if (!options->matrix)
        complain(parser, "no matrix given; usage: cgsolve MATRIX [RHS] [options]");
    if (options->plot && strcmp(basename(options->plot), basename(options->output)) == 0)
        complain(parser, "--plot and --output need different names");
    if (options->export && strcmp(basename(options->export), basename(options->output)) == 0)
        complain(parser, "--export and --output need different names");
    if (options->reference_rtol_given && !options->reference)
        complain(parser, "--reference-rtol needs --reference, or nothing would be compared");
}

bool parse_options(int argc, char **argv, struct options *options, cgsolve_error *mistake)
{
    *options = (struct options){
        .output = "solution.h5",
        .device_name = "auto",
        .device.size = sizeof options->device,
        .setup.size = sizeof options->setup,
        .reference_rtol = 1e-6,
    };
    cgsolve_solve_options_init(&options->solve, sizeof options->solve);
    mistake->message[0] = '\0';

    struct parser parser = {.mistake = mistake};
    for (int code, word = optind;
         (code = getopt_long(argc, argv, "-:o:qh", long_options, NULL)) != -1; word = optind) {
        parser.name = long_name(code);
        parser.value = optarg;
        if (parser.name)
            take_option(&parser, code, options);
        else if (code == FILE_NAME)
            take_input(&parser, optarg, options);
        else
            complain_of_option(&parser, code, argv[word]);
    }
    while (optind < argc) /* what follows "--" */
        take_input(&parser, argv[optind++], options);
    if (options->action == SOLVE)
        check_together(&parser, options);
    return !mistake->message[0];
}
