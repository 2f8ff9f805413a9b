#include "experiments/lab.h"

#include "generate/require.h"
#include "report.h"

enum { CALLS = 10 }; /* in each timed run */

double noise_sum(const struct lab *lab, int64_t first, int64_t count, int64_t stride)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int64_t k = 0; k < count; k++)
        sum += lab->host_noise[first + k * stride];
    return sum;
}

void lab_report(const struct lab *lab, const struct variant *variant, double microseconds)
{
    report_begin("experiment");
    report_text("question", "%-11s", variant->question);
    report_text("variant", "%-34s", variant->name);
    report_text("precision", "%s", cgsolve_precision_name(variant->precision));
    report_number("values", "%10.0f values", (double)variant->values);
    report_number("time_us", "%9.2f us", microseconds);
    report_number("copy_percent", "%5.0f%% of the copy rate",
                  100 * variant->bytes / microseconds / lab->gpu.copy_rate);
}

void lab_try(const struct lab *lab, const struct variant *variant, void (*work)(void *context),
             void *context)
{
    cgsolve_device *device = lab->gpu.device;
    struct timer timer = timer_on(lab->gpu.stream, lab->gpu.repeats);
    while (timer_wants_more(&timer)) {
        REQUIRE(cgsolve_device_copy(device, lab->scratch, lab->noise[variant->precision],
                                    variant->values * real_size(variant->precision), &error));
        timer_start(&timer);
        for (int call = 0; call < CALLS; call++)
            work(context);
        timer_stop(&timer);
    }

    double sum;
    REQUIRE(cgsolve_sum(device, variant->precision, variant->values, lab->scratch, &sum, &error));
    const double expected = noise_sum(lab, 0, variant->values, 1) + CALLS * variant->gain;
    const bool right = close_to(sum, expected, variant->precision == CGSOLVE_SINGLE ? 1e-6 : 1e-10);
    lab_report(lab, variant,
               vouch(timer_median(&timer) / CALLS, right, "%s, %s: the sum is %.12g, not %.12g",
                     variant->question, variant->name, sum, expected));
    report_end();
}
