/* Memory and random numbers that start afresh with each test. */
#include <stdlib.h>

#include "systems.h"

struct block {
    struct block *next;
    void *memory;
    bool on_device;
};

static struct block *blocks;
static uint64_t random_state;

static void *remember(void *memory, bool on_device)
{
    struct block *block = malloc(sizeof *block);
    if (!memory || !block)
        abort();
    *block = (struct block){blocks, memory, on_device};
    blocks = block;
    return memory;
}

void *scratch(size_t count, size_t size)
{
    return remember(calloc(count + 1, size), false);
}

void *device_copy(const void *array, size_t bytes)
{
    void *copy = NULL;
    MUST(cgsolve_device_allocate(test_device, bytes, &copy, &error));
    MUST(cgsolve_device_copy(test_device, copy, array, bytes, &error));
    return remember(copy, true);
}

void *host_copy(const void *array, size_t bytes)
{
    void *copy = scratch(bytes, 1);
    MUST(cgsolve_device_copy(test_device, copy, array, bytes, &error));
    return copy;
}

static void start_test(void)
{
    seed_random(0);
}

const void *mark_scratch(void)
{
    return blocks;
}

void free_scratch_since(const void *mark)
{
    while (blocks != mark) {
        struct block *block = blocks;
        blocks = block->next;
        if (block->on_device)
            cgsolve_device_free(test_device, block->memory);
        else
            free(block->memory);
        free(block);
    }
}

static void end_test(void)
{
    free_scratch_since(NULL);
}

void add_scratch_fixture(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_test, end_test);
}

void seed_random(uint64_t seed)
{
    random_state = (seed + 1) * 0x9E3779B97F4A7C15U;
}

double uniform(void)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (double)(random_state >> 11) * 0x1p-53;
}

int below(int limit)
{
    return (int)(uniform() * limit);
}

double *random_vector(int n)
{
    double *vector = scratch(n, sizeof *vector);
    for (int i = 0; i < n; i++)
        vector[i] = uniform() - 0.25;
    return vector;
}
