/* What a back end gives the solver: memory, a way to run steps, and advice on tuning. */
#pragma once

#include "kernels/runtime/plan.h"
#include "kernels/runtime/ranks.h"

/* Work is queued in order. A failure is recorded in the queue. */
struct backend {
    /* Makes the device current for this thread, and afterwards puts back what was. */
    void (*enter)(struct queue *queue);
    void (*leave)(struct queue *queue);
    void (*hand_on)(struct queue *queue);  /* the caller's later work waits for what is queued */
    void (*close)(cgsolve_device *device); /* from outside those two */

    void *(*allocate)(struct queue *queue, size_t bytes); /* NULL if there is no room */
    /* For the device's `sums`, which `close` frees. No graph of the caller's comes to own it. */
    void *(*allocate_for_good)(struct queue *queue, size_t bytes);
    void (*release)(struct queue *queue, void *memory);
    void (*trim)(struct queue *queue); /* gives the pool's spare memory back */
    void (*zero)(struct queue *queue, void *memory, size_t bytes);
    /* In any direction. On return, host memory at either end is free to use. */
    void (*copy)(struct queue *queue, void *to, const void *from, size_t bytes);
    bool (*on_device)(struct queue *queue, const void *memory);
    bool (*on_host)(struct queue *queue, const void *memory);
    void (*wait)(struct queue *queue);
    bool (*is_idle)(struct queue *queue); /* so that would return at once */

    /* Runs the rows of the first step, or of several at once, and returns how many. The last of
     * them leaves its tile sums, which `finish` folds and hands to its scalar update. */
    int (*run)(struct queue *queue, const struct step *steps, int count);
    void (*finish)(struct queue *queue, const struct tile_sums *sums);

    /* Optional: makes a plan faster than running its steps one by one. */
    void (*prepare)(struct plan *plan);
    void (*run_prepared)(const struct plan *plan);
};

/* The fast paths. None changes a bit, and tests force each. */
enum variant {
    USE_DIAGONALS = 1 << 0,  /* rather than sliced ELL */
    USE_TABLE = 1 << 1,      /* a row table, if the matrix has few distinct rows */
    USE_FUSION = 1 << 2,     /* CG in three passes, rather than step by step */
    USE_TWO_PASSES = 1 << 3, /* rather than those three */
    USE_PAIRS = 1 << 4,      /* x moves every other iteration */
    USE_FMA = 1 << 5,        /* a CPU's vectorised loops, rather than those for any x86-64 */
    USE_GRAPHS = 1 << 6,     /* a GPU launches a plan as one graph */
    USE_TILES = 1 << 7,      /* a GPU thread takes four rows, even where no sum needs that */
    USE_BAND_SPMV = 1 << 8,  /* these three are the CUDA rewrites */
    USE_COARSE_LEVELS = 1 << 9,
    USE_PERSISTENT = 1 << 10,
    USE_SLICED_SPMV = 1 << 11,   /* the CPU multiplies a whole slice at once */
    USE_AVX512 = 1 << 12,        /* rather than AVX2, where USE_FMA is chosen */
    USE_LAST_LEVELS = 1 << 13,   /* a CUDA rewrite, of the end of a cyclic reduction */
    USE_SOLVE_AND_DOT = 1 << 14, /* another, where a band's solve holds whole tiles */
    USE_ONE_PASS = 1 << 15,      /* the matrix is checked, stored and surveyed at once */
    USE_QUADS = 1 << 16,         /* a GPU thread sweeps four points of a grid */
    USE_MARCHING = 1 << 17,      /* a level's way down, and its way up, are each one pass */
    USE_PATCHES = 1 << 18,       /* the same, for a coarse level in two dimensions */
    USE_REPEATS = 1 << 19,       /* one plane of a grid's matrix is read for all that equal it */
    USE_LINES = 1 << 20,         /* the CPU moves between grids a line at a time */
    USE_WAVES = 1 << 21,         /* and takes several steps through a grid together */
    USE_SHARING = 1 << 22,       /* several solves share each pass over the matrix */
    USE_GATHERING = 1 << 23,     /* every rank holds all of a small level */
    VARIANTS = 24
};

/* Where each fast path pays on this device. */
struct tuning {
    int64_t table_bytes;      /* a row table pays for a matrix larger than this */
    int64_t pairs_bytes;      /* moving x in pairs pays for vectors larger than this together */
    int64_t few_nonzeros;     /* up to this many, launches cost more than loads */
    int64_t batch_bytes;      /* about what the device moves between two polls by the host */
    int arrays_at_once;       /* how many long arrays a pass reads well side by side */
    int workers;              /* threads, or a GPU's blocks, that each get scratch of their own */
    int64_t sharing_nonzeros; /* from this many, solves gain by sharing passes over the matrix */
    bool interleaves;         /* such a pass reads their vectors best side by side */
    int64_t gathered_points;  /* a level this small costs less than the ranks' meetings on it */
};

struct cgsolve_device {
    const struct backend *backend;
    int threads;
    int gpu; /* -1 for the CPU */
    void *stream;
    struct gpu *cuda;
    struct pooled *pool; /* the CPU's */
    int64_t memory_bytes;
    struct tuning tuning;
    char name[24], hardware[256], uuid[33];
    struct ranks all_ranks, *ranks; /* the second points to the first, or is NULL in one process */
    cgsolve_error why;
    struct queue queue; /* for the building blocks, */
    double *sums;       /* and the room for their one total, once it is needed */

    /* For tests, which steer the choice of variants and see that they ran. */
    unsigned forced, forbidden;
    _Atomic int64_t uses[VARIANTS];
};

/* Whether the caller's code, which asks for a cgsolve_memory, can be handed the device's own. */
static inline bool device_memory_is(const cgsolve_device *device, int64_t memory)
{
    return memory == CGSOLVE_DEVICE_MEMORY || device->gpu < 0;
}

static inline bool device_allows(const cgsolve_device *device, enum variant variant, bool pays)
{
    return (device->forced & variant) || (pays && !(device->forbidden & variant));
}

static inline void device_count_use(cgsolve_device *device, enum variant variant)
{
    device->uses[__builtin_ctz(variant)]++;
}

/* The same two in one, where a variant that is allowed is sure to be used. */
static inline bool device_chooses(cgsolve_device *device, enum variant variant, bool pays)
{
    const bool chosen = device_allows(device, variant, pays);
    if (chosen)
        device_count_use(device, variant);
    return chosen;
}

/* These fill in the device. Opening a GPU may fail, in device->queue. `gpu` may be -1 for the
 * current one, or the rank's share of its host's. */
void open_cpu(cgsolve_device *device);
void open_cuda(cgsolve_device *device, int gpu);
