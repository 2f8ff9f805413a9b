/* The words that the command line and the result file share with the library. */
#include "cgsolve.h"

#define NAME_IN(names, value) \
    ((value) >= 0 && (size_t)(value) < sizeof(names) / sizeof *(names) ? (names)[value] : NULL)

const char *cgsolve_version(void)
{
    return CGSOLVE_VERSION;
}

const char *cgsolve_reason_name(int reason)
{
    static const char *const names[] = {
        [CGSOLVE_CONVERGED] = "converged",
        [CGSOLVE_ITERATION_LIMIT] = "iteration-limit",
        [CGSOLVE_STAGNATED] = "stagnated",
        [CGSOLVE_NOT_POSITIVE_DEFINITE] = "not-positive-definite",
        [CGSOLVE_OVERFLOW] = "overflow",
        [CGSOLVE_INTERRUPTED] = "interrupted",
        [CGSOLVE_PRECONDITIONER_FAILED] = "preconditioner-failed",
    };
    return NAME_IN(names, reason);
}

const char *cgsolve_precision_name(int precision)
{
    static const char *const names[] = {[CGSOLVE_DOUBLE] = "double", [CGSOLVE_SINGLE] = "single"};
    return NAME_IN(names, precision);
}

const char *cgsolve_warning_text(uint32_t warning)
{
    switch (warning) {
    case CGSOLVE_ROUGHLY_SYMMETRIC:
        return "the float32 matrix is symmetric only to its own rounding; the mean of each pair "
               "was used";
    case CGSOLVE_SWAMPED_RHS:
        return "known values or stiff rows (penalty boundaries?) swamp |b|: the tolerance is met, "
               "but "
               "the other rows do not meet it on their own terms";
    case CGSOLVE_GUESS_DROPPED:
        return "the starting guess is so large that b is lost beside it; zero was used instead";
    case CGSOLVE_FINISHED_IN_DOUBLE:
        return "single precision could not reach the tolerance, so the solve went on in double";
    case CGSOLVE_FINISHED_WITH_JACOBI:
        return "the chosen preconditioner made no headway, so the solve went on with jacobi";
    case CGSOLVE_INACCURATE_SOLUTION:
        return "the residual is small, but the matrix is so badly scaled that parts of x are "
               "probably far off; tighten the tolerance, or use a preconditioner";
    case CGSOLVE_COORDINATES_UNUSED:
        return "the coordinates were not used, as their count is not that of the nodes found in "
               "the matrix; give one point for each row instead";
    case CGSOLVE_SETTLED_FOR_JACOBI:
        return "the preconditioner that auto chose does not fit in the device's memory, so jacobi "
               "was used, which is slower and gives other bits";
    case CGSOLVE_PRECONDITIONER_REBUILT:
        return "the kept preconditioner had gone stale, so it was rebuilt for the present matrix";
    case CGSOLVE_PRECONDITIONER_CHANGED:
        return "the preconditioner that auto chose made no headway, so the next choice took over";
    default:
        return NULL;
    }
}
