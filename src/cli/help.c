#include "help.h"

#include <stdio.h>

#include "cgsolve.h"

void print_help(void)
{
    puts("Usage: cgsolve MATRIX [RHS] [options]\n"
         "\n"
         "Solves the sparse symmetric system Ax = b by conjugate gradients, on a GPU or\n"
         "the CPU. Inputs are files of HDF5, NumPy, SciPy, MATLAB, Matrix Market, PETSc or\n"
         "hypre, columns of text, or archives of these. FILE:/path names one object in a\n"
         "file. Without RHS, the right-hand side is looked for in MATRIX.\n"
         "Under mpiexec, cgsolve-mpi takes the same arguments and shares out one solve.\n"
         "\n"
         "Options:\n"
         "  -o, --output FILE      where the result goes, as HDF5 (solution.h5)\n"
         "  --export FILE          also write x as .npy, .mtx, .txt or .csv\n"
         "  --force                replace an output file that cgsolve did not write\n"
         "  --rtol X               stop when |b - Ax| <= max(rtol |b|, atol) (1e-8)\n"
         "  --atol X               the absolute tolerance in that test (0)\n"
         "  --max-iterations N     for each right-hand side (max(10000, 100 n))\n"
         "  --x0 FILE              the starting guess, such as an earlier result (zero)\n"
         "  --project-rhs          remove from b its part in the null space of A\n"
         "  --preconditioner NAME  auto, none, jacobi, multigrid, amg or cholesky (auto)\n"
         "  --coordinates FILE     the positions of the nodes, which speed elasticity\n"
         "  --device NAME          auto, cpu, cuda or cuda:N (auto)\n"
         "  --precision NAME       double, or single to iterate in float32 (double)\n"
         "  --threads N            CPU threads (all usable cores)\n"
         "  --triangle WHICH       upper or lower: mirror it, and ignore the other\n"
         "  --reference FILE       compare x with the solution in FILE\n"
         "  --reference-rtol X     the relative distance from it that is allowed (1e-6)\n"
         "  --plot FILE.svg        draw the convergence history\n"
         "  --json                 print the report as one JSON object, errors too\n"
         "  -q, --quiet            print only warnings and errors\n"
         "  -h, --help             print this text\n"
         "  --version              print the version, the back ends and the GPUs found\n"
         "\n"
         "Exit status:\n"
         "  0  converged\n"
         "  1  not converged; the result is still written\n"
         "  2  bad usage or bad input\n"
         "  3  the system failed: memory, disk or GPU\n"
         "  4  converged, but too far from the reference");
}

static void print_gpus(void)
{
    for (int gpu = 0;; gpu++) {
        char name[32];
        snprintf(name, sizeof name, "cuda:%d", gpu);
        cgsolve_device *device;
        cgsolve_error error;
        if (cgsolve_device_open(name, NULL, &device, &error) != CGSOLVE_OK) {
            if (gpu == 0)
                puts(error.message);
            return;
        }
        cgsolve_device_info info = {.size = sizeof info};
        cgsolve_device_describe(device, &info);
        printf("GPU %s: %s\n", info.name, info.hardware);
        cgsolve_device_close(device);
    }
}

void print_version(void)
{
    printf("cgsolve %s\n", cgsolve_version());
    printf("back ends: %s\n", cgsolve_has_cuda() ? "cpu, cuda" : "cpu");
    print_gpus();
}
