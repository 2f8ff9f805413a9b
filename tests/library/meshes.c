/* Models with no grid, and ways to hide the grid of one that has. */
#include "systems.h"

struct model renumbered(const struct model *model, const int *numbers, int n)
{
    struct model next = empty_model(n, model->count);
    for (int i = 0; i < model->n; i++)
        if (numbers[i] >= 0) {
            next.diagonal[numbers[i]] = model->diagonal[i];
            next.b[numbers[i]] = model->b[i];
        }
    for (const struct pair *p = model->pairs; p < model->pairs + model->count; p++) {
        const int i = numbers[p->i], j = numbers[p->j];
        if (i >= 0 && j >= 0)
            next.pairs[next.count++] = (struct pair){i < j ? i : j, i < j ? j : i, p->value};
    }
    return next;
}

struct model shuffled(const struct model *model)
{
    int *numbers = scratch(model->n, sizeof *numbers);
    for (int i = 0; i < model->n; i++) {
        const int other = below(i + 1);
        numbers[i] = numbers[other];
        numbers[other] = i;
    }
    return renumbered(model, numbers, model->n);
}

void balance(struct model *model)
{
    memcpy(model->b, model_times(model, random_vector(model->n)), model->n * sizeof *model->b);
}

/* A bar resists stretching alone. `own` has each node's block, and a node below 0 is a wall. */
static void add_bar(struct model *model, double *own, int from, int to, const double *along)
{
    const int size = model->dimensions;
    for (int r = 0; r < size; r++)
        for (int c = 0; c < size; c++) {
            const double stiffness = along[r] * along[c];
            own[(to * size + r) * size + c] += stiffness;
            if (from < 0)
                continue;
            own[(from * size + r) * size + c] += stiffness;
            model->pairs[model->count++] =
                (struct pair){from * size + r, to * size + c, -stiffness};
        }
}

struct model truss_model(const int side[3], bool clamped)
{
    const int nodes = side[0] * side[1] * side[2], size = side[2] > 1 ? 3 : 2;
    struct model model = empty_model(nodes * size, (int64_t)nodes * 14 * size * size);
    double *own = scratch((size_t)nodes * size * size, sizeof *own);
    double *at = model.coordinates = scratch(model.n, sizeof *at);
    model.points = nodes;
    model.dimensions = size;
    for (int node = 0; node < nodes; node++) {
        const int cell[3] = {node % side[0], node / side[0] % side[1], node / side[0] / side[1]};
        for (int axis = 0; axis < size; axis++)
            at[node * size + axis] = cell[axis] + 0.3 * uniform();
        for (int direction = 0; direction < 13; direction++) {
            const int x = cell[0] + direction % 3 - 1, y = cell[1] + direction / 3 % 3 - 1;
            const int z = cell[2] + direction / 9 - 1, other = (z * side[1] + y) * side[0] + x;
            if (x < 0 || x >= side[0] || y < 0 || y >= side[1] || z < 0)
                continue;
            double along[3] = {0};
            for (int axis = 0; axis < size; axis++)
                along[axis] = at[node * size + axis] - at[other * size + axis];
            add_bar(&model, own, other, node, along);
        }
        for (int axis = 0; clamped && cell[0] == 0 && axis < size; axis++)
            add_bar(&model, own, -1, node, (double[]){axis == 0, axis == 1, axis == 2});
    }
    for (int i = 0; i < model.n; i++) {
        model.diagonal[i] = own[i * size + i % size];
        for (int c = i % size + 1; c < size; c++)
            model.pairs[model.count++] = (struct pair){i, i - i % size + c, own[i * size + c]};
    }
    return model;
}
