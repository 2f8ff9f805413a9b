/* What depends on the matrix is a set-up, which solving only reads. All that a solve writes is in
 * a workspace and its plans, so one set-up can serve several. */
#pragma once

#include "solver/cg/cg.h"
#include "solver/cg/estimates.h"

struct setup {
    struct linear_operator a;
    struct preconditioner m;
    enum scalar real;    /* the type to iterate in, for as long as that makes headway */
    bool single;         /* was asked for */
    bool ends_in_jacobi; /* if M fails */
    bool kept;           /* M was made for an earlier matrix */
};

/* What the host reads after each batch of iterations. */
struct readback {
    struct cg_state state;
    struct log_entry log[LOG_LENGTH];
};

/* This depends on n alone, so it outlasts a change of matrix. */
struct workspace {
    struct arena memory;
    struct cg_vectors v;
    void *z;
    void *b, *x; /* for the caller's, when those cannot be used where they are */
    struct readback *on_device, polled;
    struct coefficients coefficients;
};

/* What a solve writes only for some matrices. It outlasts a change of preconditioner. */
struct extras {
    struct arena memory;
    double *lifted;  /* b, where there are known values */
    double *known_x; /* and what their rows give, if they have a border */
    struct summing means;
    double *shifts; /* two for each part, where some are rounded */
    /* If Jacobi may have to start over, this holds the guess until then, and then the best x. */
    double *spare;
};

/* M with no iteration around it. */
struct alone {
    struct plan plan;
    struct array r, z;
};

/* A set-up and a workspace, bound into steps. */
struct plans {
    struct arena memory;
    const struct setup *setup;
    struct workspace *work;
    const struct extras *extras;
    struct preconditioning m;
    /* The one that was asked for, and then those to go on with if it fails. */
    struct configuration configurations[4];
    int count;
    struct alone alone; /* is planned when it is first asked for */
};

void make_workspace(struct queue *queue, int n, bool needs_z, struct workspace *work);

void make_extras(struct queue *queue, const struct linear_operator *a, struct extras *extras);

/* Two stages, so that a lack of memory can be laid at the preconditioner's door. */
void bind_preconditioner(const struct setup *setup, struct workspace *work, struct extras *extras,
                         struct plans *plans);
void make_plans(struct plans *plans);

/* Optional: makes the first configuration faster, where the back end can. */
void prepare_plans(struct plans *plans);
