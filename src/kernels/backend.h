/* What a back end gives the solver: memory, and a way to run steps. */
#ifndef KERNELS_BACKEND_H
#define KERNELS_BACKEND_H

#include "kernels/plan.h"
#include "kernels/queue.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Steps that are run over and over. */
struct loop {
    const struct step *steps;
    int count;
    int repeats;    /* of all the steps, in one batch; `prepare` may lower it */
    void *prepared; /* the back end's own, or NULL */
};

/* Preparing is optional, and makes a loop faster where the back end can. */
void prepare_loop(struct queue *queue, struct loop *loop);
void run_loop(struct queue *queue, const struct loop *loop);
void discard_loop(struct queue *queue, struct loop *loop);

/* Work is queued in order. A failure is recorded in the queue. */
struct backend {
    /* Makes the device current for this thread, and afterwards puts back what was. */
    void (*enter)(struct queue *queue);
    void (*leave)(struct queue *queue);
    void (*close)(cgsolve_device *device);

    void *(*allocate)(struct queue *queue, size_t bytes); /* NULL if there is no room */
    void (*release)(struct queue *queue, void *memory);
    void (*trim)(struct queue *queue); /* gives the pool's spare memory back */
    void (*zero)(struct queue *queue, void *memory, size_t bytes);
    /* In any direction. On return, host memory at either end is free to use. */
    void (*copy)(struct queue *queue, void *to, const void *from, size_t bytes);
    bool (*on_device)(struct queue *queue, const void *memory);
    bool (*on_host)(struct queue *queue, const void *memory);
    void (*wait)(struct queue *queue);

    void (*run)(struct queue *queue, const struct step *step);
    /* Optional: makes a loop faster than running its steps one by one. */
    void (*prepare)(struct queue *queue, struct loop *loop);
    void (*run_prepared)(struct queue *queue, const struct loop *loop);
    void (*discard)(struct queue *queue, struct loop *loop);
};

/* The fast paths that the solver may choose from. None changes a bit, and tests force each. */
enum variant {
    USE_DIAGONALS = 1,  /* rather than sliced rows */
    USE_TABLE = 2,      /* a row table, if the matrix has few distinct rows */
    USE_FUSION = 4,     /* two passes an iteration rather than three */
    USE_WINDOWS = 8,    /* a wide band is multiplied from shared memory */
    USE_RESIDENCE = 16, /* a small system iterates in one kernel */
    USE_PAIRS = 32,     /* x moves every other iteration */
    USE_GRAPHS = 64
};

struct cgsolve_device {
    const struct backend *backend;
    int threads;
    int gpu; /* -1 for the CPU */
    void *stream;
    struct gpu *cuda;
    int64_t memory_bytes;
    int64_t cache_bytes;        /* a row table pays for a matrix larger than this */
    int64_t batch_bytes;        /* about what the device moves between two looks by the host */
    unsigned forced, forbidden; /* variants */
    char name[24], hardware[256];
    cgsolve_error why;
    struct queue queue; /* for the building blocks */
};

static inline bool chooses(const cgsolve_device *device, enum variant variant, bool pays)
{
    return (device->forced & variant) || (pays && !(device->forbidden & variant));
}

/* These fill in the device. Opening a GPU may fail, in device->queue. `gpu` may be -1 for the
 * current one. */
void open_cpu(cgsolve_device *device);
void open_cuda(cgsolve_device *device, int gpu);

#ifdef __cplusplus
}
#endif

#endif
