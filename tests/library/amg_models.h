/* One model for each kind of matrix that algebraic multigrid must serve, and ways to vary them. */
#pragma once

#include "systems.h"

struct model shuffled_cube(void);
struct model large_square(void);
struct model reweighted(struct lattice lattice, double (*factor)(int i, int j), int spare);
struct model jumps(void);
struct model islands(void);
struct model hubs(void);
struct model no_geometry(void);
struct model positive_couplings(void);
struct model rescaled(struct model model);
struct model mixed_units(void);
struct model beam(void);
struct model unseen(struct model model);
struct model unseen_beam(void);
struct model free_sheet(void);
struct model on_rollers(void);
struct model unseen_on_rollers(void);
struct model on_penalties(void);
struct model tiny(void);
