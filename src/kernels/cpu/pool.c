/* The first touch of a small page costs ten times as much as filling it. So arrays are cut from
 * regions of huge pages, which stay mapped for the next array until the device is closed. */
#include "kernels/cpu/pool.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

#ifdef __SANITIZE_ADDRESS__ /* which sees the ends of malloc's blocks alone */
static const size_t LEAST_POOLED = SIZE_MAX;
#else
static const size_t LEAST_POOLED = 64 << 10;
#endif

/* The blocks of a region follow one another in the list, and no two spare ones are neighbours. */
struct pooled {
    struct pooled *next;
    char *start;
    size_t bytes;
    bool spare, begins_region;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static size_t rounded_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

static size_t to_huge_page(const char *address)
{
    return rounded_up((uintptr_t)address, HUGE_PAGE) - (uintptr_t)address;
}

static bool ends_region(const struct pooled *block)
{
    return !block->next || block->next->begins_region;
}

static void unmap_spare_regions(struct pooled **list, size_t enough)
{
    for (size_t unmapped = 0; *list && unmapped < enough;) {
        struct pooled *block = *list;
        if (block->spare && block->begins_region && ends_region(block)) {
            munmap(block->start, block->bytes);
            unmapped += block->bytes;
            *list = block->next;
            free(block);
        } else {
            list = &block->next;
        }
    }
}

/* It takes the place of regions that were too small, so the pool grows only as its use does. */
static struct pooled *add_region(struct pooled **list, size_t bytes)
{
    unmap_spare_regions(list, bytes);
    struct pooled *region = malloc(sizeof *region);
    char *mapped = region ? mmap(NULL, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                          : MAP_FAILED;
    if (mapped == MAP_FAILED) {
        free(region);
        return NULL;
    }
    const size_t before = to_huge_page(mapped);
    *region = (struct pooled){*list, mapped + before, bytes, .spare = true, .begins_region = true};
    if (before > 0)
        munmap(mapped, before);
    munmap(region->start + bytes, HUGE_PAGE - before);
    madvise(region->start, bytes, MADV_HUGEPAGE);
    return *list = region;
}

static struct pooled *best_fit(struct pooled *list, size_t bytes)
{
    struct pooled *best = NULL;
    for (struct pooled *block = list; block; block = block->next)
        if (block->spare && block->bytes >= bytes && (!best || block->bytes < best->bytes))
            best = block;
    return best;
}

static void *take_front(struct pooled *block, size_t bytes)
{
    struct pooled *rest = block->bytes > bytes ? malloc(sizeof *rest) : NULL;
    if (rest) {
        *rest = (struct pooled){block->next, block->start + bytes, block->bytes - bytes, true};
        block->next = rest;
        block->bytes = bytes;
    }
    block->spare = false;
    return block->start;
}

void *take_from_pool(struct queue *queue, size_t bytes)
{
    void *memory = NULL;
    if (bytes < LEAST_POOLED)
        return posix_memalign(&memory, CACHE_LINE, bytes) == 0 ? memory : NULL;

    bytes = rounded_up(bytes, CACHE_LINE);
    pthread_mutex_lock(&lock);
    struct pooled *block = best_fit(queue->device->pool, bytes);
    if (!block)
        block = add_region(&queue->device->pool, rounded_up(bytes, HUGE_PAGE));
    if (block)
        memory = take_front(block, bytes);
    pthread_mutex_unlock(&lock);
    return memory;
}

static void absorb_next_if_spare(struct pooled *block)
{
    struct pooled *next = block->next;
    if (ends_region(block) || !next->spare)
        return;
    block->bytes += next->bytes;
    block->next = next->next;
    free(next);
}

/* The system takes these pages back when it has a use for them. Until then they cost no fault. */
static void offer_pages(const struct pooled *block)
{
    const size_t before = to_huge_page(block->start);
    if (block->bytes >= before + HUGE_PAGE)
        madvise(block->start + before, (block->bytes - before) / HUGE_PAGE * HUGE_PAGE, MADV_FREE);
}

void return_to_pool(struct queue *queue, void *memory)
{
    pthread_mutex_lock(&lock);
    struct pooled *previous = NULL, *block = queue->device->pool;
    for (; block && block->start != memory; block = block->next)
        previous = block;
    if (block) {
        block->spare = true;
        absorb_next_if_spare(block);
        if (previous && previous->spare && !block->begins_region)
            absorb_next_if_spare(block = previous);
        offer_pages(block);
    } else {
        free(memory);
    }
    pthread_mutex_unlock(&lock);
}

void close_pool(cgsolve_device *device)
{
    while (device->pool) {
        struct pooled *block = device->pool;
        if (block->begins_region) {
            size_t bytes = block->bytes;
            for (const struct pooled *last = block; !ends_region(last); last = last->next)
                bytes += last->next->bytes;
            munmap(block->start, bytes);
        }
        device->pool = block->next;
        free(block);
    }
}
