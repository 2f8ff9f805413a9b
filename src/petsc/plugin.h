/* cgsolve as a KSP type of PETSc's. */
#pragma once

#include <petsc/private/kspimpl.h>
#include <stdbool.h>

#include "cgsolve_mpi.h"

#if PETSC_VERSION_LT(3, 19, 0)
#define PETSC_SUCCESS 0
#endif

/* What the command line has chosen. */
struct choices {
    char device[32];
    PetscInt threads;
    PetscInt preconditioner; /* a cgsolve_preconditioner: CGSOLVE_CALLBACK is the KSP's own PC */
    PetscInt precision;
};

/* A KSP's `data`. */
struct plugin {
    struct choices choices;
    cgsolve_device *device;
    cgsolve_solver *solver;
    PetscObjectId matrix; /* this and the next tell whether the solver is up to date */
    PetscObjectState matrix_state;
    PetscBool is_matrix_free;
    PetscBool is_iterating;
    PetscErrorCode callback_error;
    cgsolve_result result;
};

/* The KSP's work vectors. The first two are wrapped round cgsolve's arrays in a callback. */
enum { IN_VECTOR, OUT_VECTOR, RHS_VECTOR, WORK_VECTORS };

/* Raises a failure as an error of PETSc's. */
PetscErrorCode check_status(KSP ksp, cgsolve_status status, const cgsolve_error *error);

/* Creates the solver, or updates it if the operator has changed. An empty one gets none. */
PetscErrorCode set_up(KSP ksp);
PetscErrorCode reset(KSP ksp);
PetscErrorCode solve(KSP ksp);
