/* A build without CUDA has no vendor to compare with. */
#include "generate/require.h"
#include "verify/compare.h"

struct verdict compare_with_vendor(cgsolve_device *device, const cgsolve_matrix *csr,
                                   cgsolve_precision precision)
{
    (void)device, (void)csr, (void)precision;
    quit(EXIT_SYSTEM, "this build has no CUDA");
}
