#include "messages.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/text.h"
#include "json.h"
#include "progress.h"
#include "ranks.h"

static const char *way_out_of_status(const struct run *run, cgsolve_status status)
{
    switch (status) {
    case CGSOLVE_NOT_SYMMETRIC:
        return "A boundary row may keep its column only if it holds nothing but its diagonal. If "
               "one triangle alone is right, name it with --triangle.";
    case CGSOLVE_ONE_TRIANGLE:
        return "To mirror the stored one, name it: --triangle upper or --triangle lower.";
    case CGSOLVE_NOT_DEFINITE:
        return "Conjugate gradients needs a definite matrix. Look at how that row was assembled.";
    case CGSOLVE_UNSUITED_PRECONDITIONER:
        return "--preconditioner auto picks one that suits the matrix.";
    case CGSOLVE_NO_MEMORY:
        return run->device_info.name && run->device_info.gpu >= 0
                   ? "--device cpu uses the host's memory, and gives the same result."
                   : "";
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

static const char *way_out_of_reason(const struct run *run)
{
    switch (run->worst.reason) {
    case CGSOLVE_ITERATION_LIMIT:
        return "Raise --max-iterations, or go on by passing the result as --x0.";
    case CGSOLVE_STAGNATED:
        return "The result holds the best x found. If its residual will do, raise --rtol to it.";
    case CGSOLVE_NOT_POSITIVE_DEFINITE:
        return "Check the signs and the boundary conditions, or use a solver such as MINRES.";
    case CGSOLVE_OVERFLOW:
        return "Choose units in which x is smaller.";
    case CGSOLVE_PRECONDITIONER_FAILED:
        return run->options.setup.preconditioner == CGSOLVE_AUTO
                   ? "Try --preconditioner jacobi."
                   : "Try --preconditioner auto, or jacobi.";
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

/* Everything on standard error but the progress line goes through here. */
static void say(const char *kind, const char *message, const char *way_out)
{
    clear_progress();
    fprintf(stderr, "cgsolve: %s%s\n%s%s", kind, as_one_line(message).chars, way_out,
            way_out[0] ? "\n" : "");
}

void warn_user(struct run *run, const char *format, ...)
{
    cgsolve_error warning;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.message, sizeof warning.message, format, arguments);
    va_end(arguments);
    if (is_leader())
        say("warning: ", warning.message, "");
    if (run->warning_count < MAX_WARNINGS)
        run->warnings[run->warning_count++] = warning;
}

/* What a rank that has failed tells the others. */
struct failure {
    enum exit_code code;
    char cause[LONGEST_TEXT], way_out[256];
};

static void explain(const struct run *run, const struct failure *failure)
{
    say("", failure->cause, failure->way_out);
    if (run->options.json)
        print_json_error(failure->cause, failure->way_out, failure->code);
}

static _Noreturn void end_with_failure(const struct run *run, int rank, struct failure *failure)
{
    broadcast(rank, failure, sizeof *failure);
    if (is_leader())
        explain(run, failure);
    leave(failure->code);
}

void fail(const struct run *run, enum exit_code code, const char *way_out, const char *format, ...)
{
    struct failure failure = {.code = code};
    snprintf(failure.way_out, sizeof failure.way_out, "%s", way_out);
    const int used =
        is_leader() ? 0 : snprintf(failure.cause, sizeof failure.cause, "rank %d: ", own_rank());
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure.cause + used, sizeof failure.cause - used, format, arguments);
    va_end(arguments);
    end_with_failure(run, meet_ranks(true), &failure);
}

void agree(const struct run *run)
{
    const int failed = meet_ranks(false);
    if (failed != NO_RANK)
        end_with_failure(run, failed, &(struct failure){0});
}

void require(const struct run *run, cgsolve_status status, const char *subject,
             const cgsolve_error *error)
{
    if (status != CGSOLVE_OK)
        fail(run, exit_code_of(status), way_out_of_status(run, status), "%s%s%s",
             subject ? subject : "", subject ? ": " : "", error->message);
}

void *require_memory(const struct run *run, void *memory, size_t bytes, const char *purpose)
{
    if (!memory)
        fail(run, EXIT_SYSTEM_FAILED, "", "out of memory: %zu bytes are needed for %s", bytes,
             purpose);
    return memory;
}

/* After --project-rhs, the imbalance is what was removed, and so is not the cause. */
static bool failed_for_imbalance(const struct run *run)
{
    return run->worst.reason == CGSOLVE_NOT_POSITIVE_DEFINITE && !run->options.solve.project_rhs &&
           run->each.imbalance[run->worst_vector] > 0;
}

static void explain_failure(const struct run *run)
{
    const int64_t v = run->worst_vector;
    const char *way_out = way_out_of_reason(run);
    char which[32] = "", size[80] = "", verdict[LONGEST_TEXT];
    if (run->rhs->count > 1)
        snprintf(which, sizeof which, "vector %" PRId64 ": ", v);
    if (failed_for_imbalance(run)) {
        snprintf(size, sizeof size, "; the imbalance is %.2e of |b|, or %.2e",
                 run->each.relative_imbalance[v], run->each.imbalance[v]);
        way_out = "x is the least-squares solution. Balance the sources, or remove the imbalance "
                  "with --project-rhs.";
    }
    snprintf(verdict, sizeof verdict, "%s%s: %s%s", which, run->solution.status,
             run->worst.explanation, size);
    say("", verdict, way_out);
}

enum exit_code give_verdict(const struct run *run)
{
    if (run->worst.reason != CGSOLVE_CONVERGED) {
        if (is_leader())
            explain_failure(run);
        return EXIT_NOT_CONVERGED;
    }
    if (run->reference && run->reference_error > run->options.reference_rtol) {
        char verdict[LONGEST_TEXT];
        snprintf(verdict, sizeof verdict,
                 "x differs from %s by %.3g, and --reference-rtol allows %g", run->reference->name,
                 run->reference_error, run->options.reference_rtol);
        if (is_leader())
            say("", verdict, "");
        return EXIT_FAR_FROM_REFERENCE;
    }
    return EXIT_OK;
}

/* The other ranks are within the solver, and cannot be met. The launcher ends them. */
static void report_foreign_exit(int code, void *run)
{
    (void)code;
    explain(run, &(struct failure){EXIT_SYSTEM_FAILED, "the system ran out of threads or memory",
                                   "Try fewer --threads."});
    fflush(stdout);
    _Exit(EXIT_SYSTEM_FAILED);
}

void keep_control_of_exit(struct run *run)
{
    signal(SIGXFSZ, SIG_IGN);          /* a limit on file size is then an ordinary failed write */
    signal(SIGPIPE, SIG_IGN);          /* Ctrl-C also ends a `tee` that reads our warnings */
    on_exit(report_foreign_exit, run); /* OpenMP gives up by exit(1), which means "written" */
}

void leave(enum exit_code code)
{
    const bool lost = fflush(stdout) != 0 || ferror(stdout);
    if (lost && errno != EPIPE) { /* a reader such as `head` may stop listening */
        perror("cgsolve: cannot write to standard output");
        code = EXIT_SYSTEM_FAILED;
    }
    broadcast(0, &code, sizeof code);
    end_ranks();
    _Exit((int)code);
}
