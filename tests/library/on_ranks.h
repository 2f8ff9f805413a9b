/* One life of a solver, in one process or on ranks that are threads. */
#pragma once

#include "solving.h"

enum { MOST_RANKS = 9, KEPT_HISTORY = 64 };

/* Zeros are the library's defaults, and leave a stage out. */
struct life {
    const struct model *model;
    const struct model *next; /* to update to, keeping the preconditioner, and solve again */
    cgsolve_matrix form;      /* CSR, unless it has a format */
    cgsolve_preconditioner preconditioner;
    cgsolve_precision precision;
    int64_t max_iterations;
    const double *guess;
    bool projects, on_device, preconditions, calls_back;
    int64_t observed,
        last_iteration; /* the iterate to keep, and where the last rank asks to stop */
};

/* The rows are cut at random unless `cuts` ends in n. */
struct party {
    int ranks, cuts[MOST_RANKS + 1];
    unsigned forced, forbidden; /* variants */
    bool queued;                /* on the CPU, the ranks act as if their transport were NCCL */
    int doomed_rank, doomed;    /* the allocation that fails there, from 1 */
};

/* What a rank was told. */
struct account {
    cgsolve_status status;
    cgsolve_error error;
    cgsolve_result result;
    cgsolve_solver_info info;
    char detail[128];
    double history[KEPT_HISTORY];
    int allocations, held;
};

struct story {
    struct account accounts[MOST_RANKS];
    double *x, *z, *iterate;
};

struct story live_alone(struct life life);
/* Fails the test unless all ranks are told the same, and give back all their memory. */
struct story live_on_ranks(struct life life, struct party party);

/* Both, with the same bits. Returns the first rank's account. */
struct account assert_alike(struct life life, struct party party);

/* Some ranks, with any variant that concerns them. */
struct party random_party(void);
