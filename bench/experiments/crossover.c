/* How far ahead of the CPU is the GPU, and from what n? Both run the same short plain solve of
 * varied3d. The GPU does so twice: on vectors in its own memory, and on vectors in the host's. */
#include "experiments/lab.h"
#include "report.h"

enum { ITERATIONS = 32, FIRST_POWER = 6, LAST_POWER = 22 };

struct timing {
    double microseconds;
    double progress; /* the same on every device, since x is */
};

/* `vectors` is the system whose b and x are used, and `matrix` the one that is solved. */
static struct timing time_solve(const struct bench *bench, const struct system *matrix,
                                const struct system *vectors)
{
    cgsolve_solver *solver = system_solver(matrix, CGSOLVE_NONE, CGSOLVE_DOUBLE);
    cgsolve_result result;
    const double time = system_time_solve(bench, vectors, solver, 0, ITERATIONS, &result);
    cgsolve_solver_destroy(solver);
    return (struct timing){time, system_progress(vectors, vectors->x)};
}

static double if_same(struct timing gpu, struct timing cpu)
{
    return vouch(gpu.microseconds, close_to(gpu.progress, cpu.progress, 1e-12),
                 "b.x is %.17g on the GPU, and %.17g on the CPU", gpu.progress, cpu.progress);
}

void ask_crossover(const struct lab *lab)
{
    cgsolve_device_info host = {.size = sizeof host};
    cgsolve_device_describe(lab->cpu.device, &host);
    for (int power = FIRST_POWER; power <= LAST_POWER; power += 2) {
        const struct problem problem = problem_of_power(power);
        struct system on_cpu = system_create(lab->cpu.device, &problem);
        struct system on_gpu = system_create(lab->gpu.device, &problem);
        const struct timing cpu = time_solve(&lab->cpu, &on_cpu, &on_cpu);
        const double gpu = if_same(time_solve(&lab->gpu, &on_gpu, &on_gpu), cpu);
        const double from_host = if_same(time_solve(&lab->gpu, &on_gpu, &on_cpu), cpu);
        system_destroy(&on_gpu);
        system_destroy(&on_cpu);

        report_begin("crossover");
        report_number("rows", "crossover %8.0f rows", (double)problem.n);
        report_number("iterations", ", %.0f iterations", ITERATIONS);
        report_text("cpu", ": %s", host.hardware);
        report_number("cpu_us", " %9.1f us", cpu.microseconds);
        report_number("gpu_us", ", GPU %7.1f us", gpu);
        report_number("speedup", " (%.2fx)", cpu.microseconds / gpu);
        report_number("from_host_us", ", with b and x on the host %7.1f us", from_host);
        report_end();
    }
}
