#include "messages.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "json.h"

static const char *way_out_of_status(cgsolve_status status)
{
    switch (status) {
    case CGSOLVE_NOT_SYMMETRIC:
        return "If boundary rows were replaced, clear their columns too. If one triangle alone is "
               "right, name it with --triangle.";
    case CGSOLVE_ONE_TRIANGLE:
        return "To mirror the stored one, name it: --triangle upper or --triangle lower.";
    case CGSOLVE_NOT_DEFINITE:
        return "Conjugate gradients needs a definite matrix. Look at how that row was assembled.";
    case CGSOLVE_UNSUITED_PRECONDITIONER:
        return "--preconditioner auto picks one that suits the matrix.";
    case CGSOLVE_NO_MEMORY_FOR_PRECONDITIONER:
        return "--preconditioner jacobi needs less memory.";
    case CGSOLVE_NO_DEVICE:
    case CGSOLVE_DEVICE_FAILED:
        return "--device cpu gives the same result without a GPU.";
    case CGSOLVE_FOREIGN_FILE:
        return "Choose another name, or replace the file with --force.";
    case CGSOLVE_WRITE_FAILED:
        return "Make room, or choose another place with --output.";
    default:
        return "";
    }
}

static const char *way_out_of_reason(cgsolve_reason reason)
{
    switch (reason) {
    case CGSOLVE_ITERATION_LIMIT:
        return "Raise --max-iterations, or go on by passing the result as --x0.";
    case CGSOLVE_STAGNATED:
        return "The result holds the best x found. If its residual will do, raise --rtol to it.";
    case CGSOLVE_NOT_POSITIVE_DEFINITE:
        return "Check the signs and the boundary conditions, or use a solver such as MINRES.";
    case CGSOLVE_OVERFLOW:
        return "Choose units in which x is smaller.";
    default:
        return "Go on by passing the result as --x0.";
    }
}

static enum exit_code exit_code_of(cgsolve_status status)
{
    switch (status) {
    case CGSOLVE_NO_MEMORY:
    case CGSOLVE_NO_MEMORY_FOR_PRECONDITIONER:
    case CGSOLVE_NO_DEVICE:
    case CGSOLVE_DEVICE_FAILED:
    case CGSOLVE_WRITE_FAILED:
        return EXIT_SYSTEM_FAILED;
    default:
        return EXIT_BAD_INPUT;
    }
}

void warn_user(struct run *run, const char *format, ...)
{
    cgsolve_error warning;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.message, sizeof warning.message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "cgsolve: warning: %s\n", warning.message);
    if (run->warning_count < MAX_WARNINGS)
        run->warnings[run->warning_count++] = warning;
}

void fail(const struct run *run, enum exit_code code, const char *format, ...)
{
    char message[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "cgsolve: %s\n", message);
    if (run->options.json)
        print_json_error(message, code);
    leave(code);
}

void require(const struct run *run, cgsolve_status status, const char *subject,
             const cgsolve_error *error)
{
    if (status == CGSOLVE_OK)
        return;
    const char *way_out = way_out_of_status(status);
    fail(run, exit_code_of(status), "%s%s%s%s%s", subject ? subject : "", subject ? ": " : "",
         error->message, way_out[0] ? "\n" : "", way_out);
}

void *require_memory(const struct run *run, void *memory, size_t bytes, const char *purpose)
{
    if (!memory)
        fail(run, EXIT_SYSTEM_FAILED, "out of memory: %zu bytes are needed for %s", bytes, purpose);
    return memory;
}

enum exit_code give_verdict(const struct run *run)
{
    if (run->worst.reason != CGSOLVE_CONVERGED) {
        fprintf(stderr, "cgsolve: %s: %s\n%s\n", run->solution.status, run->worst.explanation,
                way_out_of_reason(run->worst.reason));
        return EXIT_NOT_CONVERGED;
    }
    if (run->reference && run->reference_error > run->options.reference_rtol) {
        fprintf(stderr, "cgsolve: x differs from %s by %.3g, and --reference-rtol allows %g\n",
                run->reference->name, run->reference_error, run->options.reference_rtol);
        return EXIT_FAR_FROM_REFERENCE;
    }
    return EXIT_OK;
}

void leave(enum exit_code code)
{
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("cgsolve: cannot write to standard output");
        code = EXIT_SYSTEM_FAILED;
    }
    _Exit((int)code);
}
