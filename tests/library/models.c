#include "systems.h"

struct model empty_model(int n, int64_t pairs)
{
    return (struct model){n, 0, scratch(pairs, sizeof(struct pair)), scratch(n, sizeof(double)),
                          random_vector(n)};
}

void couple(struct model *model, int i, int j, double strength)
{
    model->pairs[model->count++] = (struct pair){i < j ? i : j, i < j ? j : i, -strength};
    model->diagonal[i] += fabs(strength);
    model->diagonal[j] += fabs(strength);
}

void shift(struct model *model, double amount)
{
    for (int i = 0; i < model->n; i++)
        model->diagonal[i] += amount;
}

void scale_matrix(struct model *model, double factor)
{
    for (int i = 0; i < model->n; i++)
        model->diagonal[i] *= factor;
    for (int k = 0; k < model->count; k++)
        model->pairs[k].value *= factor;
}

void remove_mean(struct model *model)
{
    long double sum = 0;
    for (int i = 0; i < model->n; i++)
        sum += model->b[i];
    for (int i = 0; i < model->n; i++)
        model->b[i] -= (double)(sum / model->n);
}

/* The point one step from i in this direction of the 3 x 3 x 3 box, or -1 beyond a wall, or -2
 * where the lattice has no such direction. */
static int step_from(const struct lattice *lattice, int i, int direction)
{
    int j = 0, axes = 0;
    bool beyond = false;
    for (int axis = 0, stride = 1; axis < 3; axis++, direction /= 3) {
        const int side = lattice->side[axis], step = direction % 3 - 1;
        const int at = i / stride % side + step;
        if (step != 0 && (side == 1 || (++axes > 1 && !lattice->box)))
            return -2;
        beyond |= !lattice->periodic[axis] && (at < 0 || at >= side);
        j += (at + side) % side * stride;
        stride *= side;
    }
    return axes == 0 ? -2 : beyond ? -1 : j;
}

struct model lattice_model(struct lattice lattice)
{
    const int n = lattice.side[0] * lattice.side[1] * lattice.side[2];
    struct model model = empty_model(n, (int64_t)n * (lattice.box ? 13 : 3));
    for (int i = 0; i < n; i++)
        for (int direction = 0; direction < 27; direction++) {
            const int j = step_from(&lattice, i, direction);
            if (j >= 0 && direction > 13)
                couple(&model, i, j, lattice.constant ? 1 : 1 + uniform());
            if (j == -1 && !lattice.closed)
                model.diagonal[i] += 1;
        }
    if (lattice.closed)
        remove_mean(&model);
    return model;
}

struct model band_model(int n, int width, double share, double dominance)
{
    struct model model = empty_model(n, (int64_t)n * width);
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j <= i + width && j < n; j++)
            if (j == i + width || uniform() < share)
                couple(&model, i, j, 1 + uniform());
    shift(&model, dominance);
    return model;
}

struct model scattered_model(int n, int each)
{
    struct model model = empty_model(n, (int64_t)n * (each + 1));
    for (int i = 0; i < n - 1; i++) {
        for (int k = 0, j = i; k < each && (j += 1 + below(n / each)) < n - 1; k++)
            couple(&model, i, j, uniform() - 0.3);
        couple(&model, i, n - 1, uniform() / n);
    }
    shift(&model, 0.01);
    return model;
}

double *model_times(const struct model *model, const double *x)
{
    double *y = scratch(model->n, sizeof *y);
    for (int i = 0; i < model->n; i++)
        y[i] = model->diagonal[i] * x[i];
    for (const struct pair *p = model->pairs; p < model->pairs + model->count; p++) {
        y[p->i] += p->value * x[p->j];
        y[p->j] += p->value * x[p->i];
    }
    return y;
}

double true_residual(const struct model *model, const double *x, double *noise)
{
    long double *r = scratch(model->n, sizeof *r), rr = 0, bb = 0, sizes = 0;
    for (int i = 0; i < model->n; i++) {
        const long double term = (long double)model->diagonal[i] * x[i];
        r[i] = model->b[i] - term;
        sizes += term * term;
    }
    for (const struct pair *pair = model->pairs; pair < model->pairs + model->count; pair++) {
        r[pair->i] -= (long double)pair->value * x[pair->j];
        r[pair->j] -= (long double)pair->value * x[pair->i];
    }
    for (int i = 0; i < model->n; i++) {
        rr += r[i] * r[i];
        bb += (long double)model->b[i] * model->b[i];
    }
    *noise = (double)(0x1p-60L * sqrtl(sizes / bb));
    return (double)sqrtl(rr / bb);
}

void cut_out(struct model *model, const bool *solid)
{
    for (struct pair *pair = model->pairs; pair < model->pairs + model->count; pair++)
        if (solid[pair->i] || solid[pair->j])
            pair->value = 0;
    for (int i = 0; i < model->n; i++)
        model->diagonal[i] = solid[i] ? 1 : model->diagonal[i];
}
