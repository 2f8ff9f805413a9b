/* Restriction and prolongation. With positions, the unknowns of an aggregate are a rigid motion:
 * its displacements, and then one rotation in the plane or three in space. */
#pragma once

#include "kernels/amg/chains.h"
#include "kernels/amg/kernels.h"

ROW struct row restrict_scalars_row(const struct level_transfer *in, int i, int form)
{
    const float sum = row_times(&in->p.transpose, i, in->from, 0, form);
    if (own_team(form).lane == 0)
        in->to[i] = sum;
    return empty_row();
}

ROW struct row prolong_scalars_row(const struct level_transfer *in, int i, UNUSED int form)
{
    const struct interpolation p = in->p.rows[i];
    float x = in->to[i];
    FOR_UNROLLED(int s = 0; s < WEIGHTS; s++)
        x = fma(p.weight[s], in->from[p.column[s]], x);
    return row_storing(in->to, x);
}

enum { IN_PLANE = 3, IN_SPACE = 6 }; /* the unknowns of a rigid motion */

/* From an aggregate's centroid to a node. */
struct arm {
    bool turns;
    float along[3];
};

ROW struct arm arm_of(const struct prolongation *p, int node, int aggregate, int size)
{
    struct arm arm = {(size == IN_PLANE || size == IN_SPACE) && p->fine_positions, EMPTY};
    if (arm.turns)
        FOR_UNROLLED(int axis = 0; axis < 3; axis++)
            arm.along[axis] = (float)(p->fine_positions[(int64_t)3 * node + axis] -
                                      p->coarse_positions[(int64_t)3 * aggregate + axis]);
    return arm;
}

/* One component of u x v. */
ROW float cross(const float *u, const float *v, int axis)
{
    return u[(axis + 1) % 3] * v[(axis + 2) % 3] - u[(axis + 2) % 3] * v[(axis + 1) % 3];
}

/* Carries a motion from the centroid to the node. */
ROW void follow(float *motion, struct arm arm, int size)
{
    if (arm.turns && size == IN_PLANE) {
        motion[0] -= motion[2] * arm.along[1];
        motion[1] += motion[2] * arm.along[0];
    } else if (arm.turns) {
        FOR_UNROLLED(int axis = 0; axis < 3; axis++)
            motion[axis] += cross(motion + 3, arm.along, axis);
    }
}

/* Its transpose, which carries a force from the node to the centroid. */
ROW void add_moment(float *force, struct arm arm, int size)
{
    if (arm.turns && size == IN_PLANE) {
        force[2] += cross(arm.along, force, 2);
    } else if (arm.turns) {
        FOR_UNROLLED(int axis = 0; axis < 3; axis++)
            force[3 + axis] += cross(arm.along, force, axis);
    }
}

/* The force at a fine node, whose values lie `pitch` apart, as the aggregate feels it. */
ROW void gather_force(float *force, const float *values, int64_t pitch, int fine_size,
                      struct arm arm, int size)
{
    FOR_UNROLLED(int c = 0; c < LARGEST_BLOCK; c++)
        force[c] = c < size && c < fine_size ? values[c * pitch] : 0;
    add_moment(force, arm, size);
}

ROW struct row restrict_blocks_row(const struct level_transfer *in, int aggregate, int form)
{
    const struct team team = own_team(form);
    const struct sparse *t = &in->p.transpose;
    const int size = size_in(form), fine_size = in->p.fine_size, own = WARP / team.lanes;
    float chains[LARGEST_BLOCK][ON_GPU ? 1 : WARP] = EMPTY;
    FOR_LANES(k, 0, length_of(t, aggregate), team) {
        const int64_t at = t->starts[aggregate] + k;
        const int node = t->columns[at];
        float force[LARGEST_BLOCK];
        gather_force(force, in->from + (int64_t)node * fine_size, 1, fine_size,
                     arm_of(&in->p, node, aggregate, size), size);
        FOR_UNROLLED(int c = 0; c < size; c++)
            chains[c][k % own] += t->values[at] * force[c];
    }
    FOR_UNROLLED(int c = 0; c < size; c++) {
        const float sum = fold_chains(chains[c], own, team);
        if (team.lane == 0)
            in->to[aggregate * size + c] = sum;
    }
    return empty_row();
}

ROW struct row prolong_blocks_row(const struct level_transfer *in, int node, int form)
{
    const int size = size_in(form), fine_size = in->p.fine_size;
    const struct interpolation p = in->p.rows[node];
    float change[LARGEST_BLOCK] = EMPTY;
    FOR_UNROLLED(int s = 0; s < WEIGHTS; s++) {
        float motion[LARGEST_BLOCK] = EMPTY;
        FOR_UNROLLED(int c = 0; c < size; c++)
            motion[c] = in->from[p.column[s] * size + c];
        follow(motion, arm_of(&in->p, node, p.column[s], size), size);
        FOR_UNROLLED(int c = 0; c < size; c++)
            change[c] = fma(p.weight[s], motion[c], change[c]);
    }
    FOR_UNROLLED(int c = 0; c < size; c++)
        if (c < fine_size)
            in->to[node * fine_size + c] += change[c];
    return empty_row();
}

/* Weighing the nodes as P does keeps an aggregate's rotations apart from its displacements. */
ROW struct row centroid_row(const struct prolongation *p, int aggregate, UNUSED int form)
{
    const struct sparse *t = &p->transpose;
    double mass = 0, moment[3] = EMPTY;
    for (int64_t at = t->starts[aggregate]; at < t->starts[aggregate + 1]; at++) {
        const double weight = (double)t->values[at];
        mass += weight;
        FOR_UNROLLED(int axis = 0; axis < 3; axis++)
            moment[axis] += weight * p->fine_positions[(int64_t)3 * t->columns[at] + axis];
    }
    FOR_UNROLLED(int axis = 0; axis < 3; axis++)
        p->coarse_positions[(int64_t)3 * aggregate + axis] = moment[axis] / mass;
    return empty_row();
}
