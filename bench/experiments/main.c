/* cgsolve-experiments: puts the questions to the GPU. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "experiments/lab.h"
#include "generate/random.h"
#include "generate/require.h"
#include "report.h"
#include "verify/vendor.h"

enum { REPEATS = 5 };

static const struct {
    const char *name;
    void (*ask)(const struct lab *lab);
    const char *text;
} questions[] = {
    {"axpy", ask_axpy, "Can a hand-written axpy match cuBLAS?"},
    {"constant", ask_constant, "What does a stray double constant cost a float axpy?"},
    {"loads", ask_loads, "Do float4 loads, several values a thread, or shared memory help?"},
    {"layout", ask_layout, "What do interleaved arrays cost against separate ones?"},
    {"sums", ask_sums, "What does a fixed-order sum cost, and how many answers has an atomic one?"},
    {"fusing", ask_fusing, "What does fusing buy?"},
    {"allocating", ask_allocating, "What does allocating outside the loop buy?"},
    {"crossover", ask_crossover, "How far ahead of the CPU is the GPU, and from what n?"},
};
enum { QUESTIONS = sizeof questions / sizeof *questions };

static void print_usage(void)
{
    puts("usage: cgsolve-experiments [QUESTION]... [--json]\n\n"
         "Runs a small experiment on the GPU for each question; by default, for all of them.\n");
    for (int k = 0; k < QUESTIONS; k++)
        printf("  %-12s%s\n", questions[k].name, questions[k].text);
}

static int find_question(const char *name)
{
    for (int k = 0; k < QUESTIONS; k++)
        if (strcmp(name, questions[k].name) == 0)
            return k;
    quit(EXIT_BAD_INPUT, "'%s' is no question or option; see --help", name);
}

static struct lab open_lab(bool json)
{
    struct lab lab = {.gpu.repeats = REPEATS, .cpu.repeats = REPEATS};
    REQUIRE(cgsolve_device_open("cuda", NULL, &lab.gpu.device, &error));
    REQUIRE(cgsolve_device_open("cpu", NULL, &lab.cpu.device, &error));
    cgsolve_device *gpu = lab.gpu.device;
    cgsolve_device_info info = {.size = sizeof info};
    cgsolve_device_describe(gpu, &info);
    report_open(json, info.hardware);
    lab.gpu.stream = info.stream;
    lab.gpu.copy_rate = measure_copy_rate(&lab.gpu);

    double *noise = host_array(LAB_VALUES, sizeof *noise);
#pragma omp parallel for
    for (int i = 0; i < LAB_VALUES; i++)
        noise[i] = uniform(i);
    lab.host_noise = noise;
    lab.noise[CGSOLVE_DOUBLE] = upload_reals(gpu, noise, LAB_VALUES, CGSOLVE_DOUBLE);
    lab.noise[CGSOLVE_SINGLE] = upload_reals(gpu, noise, LAB_VALUES, CGSOLVE_SINGLE);
    lab.scratch = device_array(gpu, LAB_VALUES, sizeof(double));
    lab.result = device_array(gpu, 1, sizeof(double));
    return lab;
}

static void close_lab(struct lab *lab)
{
    void *arrays[] = {lab->noise[0], lab->noise[1], lab->scratch, lab->result};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
        cgsolve_device_free(lab->gpu.device, arrays[k]);
    free((void *)lab->host_noise);
    cgsolve_device_close(lab->cpu.device);
    cgsolve_device_close(lab->gpu.device);
}

int main(int argc, char **argv)
{
    bool json = false;
    unsigned chosen = 0;
    for (int k = 1; k < argc; k++) {
        if (strcmp(argv[k], "--help") == 0 || strcmp(argv[k], "-h") == 0) {
            print_usage();
            return EXIT_SUCCESS;
        }
        if (strcmp(argv[k], "--json") == 0)
            json = true;
        else
            chosen |= 1U << find_question(argv[k]);
    }

    struct lab lab = open_lab(json);
    struct vendor vendor = vendor_open(lab.gpu.device);
    lab.gpu.vendor = &vendor;
    for (int k = 0; k < QUESTIONS; k++) {
        if (chosen && !(chosen >> k & 1))
            continue;
        if (!json)
            printf("\n%s\n", questions[k].text);
        questions[k].ask(&lab);
    }
    vendor_close(&vendor);
    close_lab(&lab);
    return report_close();
}
