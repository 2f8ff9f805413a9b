#include "amg_models.h"

#include "kernels/runtime/portable.h"

struct model shuffled_cube(void)
{
    const struct model cube = lattice_model((struct lattice){{23, 19, 17}});
    return shuffled(&cube);
}

/* Enough rows for a GPU to give each of them few lanes. */
struct model large_square(void)
{
    return lattice_model((struct lattice){{230, 210, 1}, .box = true});
}

/* A closed lattice with other strengths, where 0 takes a spring out. */
struct model reweighted(struct lattice lattice, double (*factor)(int i, int j), int spare)
{
    lattice.closed = true;
    const struct model even = lattice_model(lattice);
    struct model model = empty_model(even.n, even.count + spare);
    for (const struct pair *p = even.pairs; p < even.pairs + even.count; p++)
        couple(&model, p->i, p->j, -p->value * factor(p->i, p->j));
    return model;
}

static double in_patches(int i, int j)
{
    return i % 90 / 9 % 3 == 1 && j % 90 / 9 % 3 == 1 && i / 900 % 2 && j / 900 % 2 ? 1e6 : 1;
}

struct model jumps(void)
{
    struct model model = reweighted((struct lattice){{90, 80, 1}}, in_patches, 0);
    shift(&model, 1e-2);
    return model;
}

static double half_cut(UNUSED int i, UNUSED int j)
{
    return below(2);
}

/* Hundreds of parts, each singular, and some empty rows. */
struct model islands(void)
{
    struct model model = reweighted((struct lattice){{70, 60, 1}}, half_cut, 0);
    balance(&model);
    return model;
}

static double unchanged(UNUSED int i, UNUSED int j)
{
    return 1;
}

/* The products then have rows for each of a GPU's ways to gather them. */
struct model hubs(void)
{
    struct model model = reweighted((struct lattice){{150, 120, 1}}, unchanged, 9000);
    for (int hub = 0, every = 3; hub < 4; hub++, every *= 4)
        for (int i = 400; i < model.n; i += every)
            couple(&model, 2 * hub, i, 0.05);
    shift(&model, 1e-4);
    return model;
}

struct model no_geometry(void)
{
    struct model model = empty_model(4000, 12000);
    for (int i = 3; i < model.n; i++)
        for (int k = 0; k < 3; k++)
            couple(&model, i, (int)(pow(uniform(), 2) * (double)(i - 2)) / 3 * 3 + k, 1);
    shift(&model, 1e-4);
    return model;
}

/* The fourth-order Laplacian, 1 -16 30 -16 1 along both axes. */
struct model positive_couplings(void)
{
    struct model model = empty_model(70 * 70, 4 * 70 * 70);
    for (int i = 0; i < model.n; i++)
        for (int step = 1; step <= 2; step++) {
            if (i % 70 + step < 70)
                model.pairs[model.count++] = (struct pair){i, i + step, step == 1 ? -16 : 1};
            if (i / 70 + step < 70)
                model.pairs[model.count++] = (struct pair){i, i + 70 * step, step == 1 ? -16 : 1};
        }
    shift(&model, 60);
    return model;
}

struct model rescaled(struct model model)
{
    double *units = random_vector(model.n);
    for (int i = 0; i < model.n; i++) {
        units[i] = pow(10, 6 * uniform() - 3);
        model.diagonal[i] *= units[i] * units[i];
        model.b[i] *= units[i];
    }
    for (struct pair *p = model.pairs; p < model.pairs + model.count; p++)
        p->value *= units[p->i] * units[p->j];
    return model;
}

struct model mixed_units(void)
{
    return rescaled(lattice_model((struct lattice){{70, 60, 1}}));
}

struct model beam(void)
{
    return truss_model((int[]){30, 7, 6}, true);
}

struct model unseen(struct model model)
{
    model.coordinates = NULL;
    model.points = 0;
    return model;
}

struct model unseen_beam(void)
{
    return unseen(beam());
}

struct model free_sheet(void)
{
    struct model model = truss_model((int[]){50, 30, 1}, false);
    balance(&model);
    return model;
}

/* Rollers along two edges, with the unknowns that they hold taken out. */
struct model on_rollers(void)
{
    const struct model sheet = truss_model((int[]){51, 30, 1}, false);
    int *numbers = scratch(sheet.n, sizeof *numbers), n = 0;
    double *at = scratch(2 * (size_t)sheet.n, sizeof *at);
    for (int i = 0; i < sheet.n; i++) {
        numbers[i] = (i % 2 ? i / 2 < 51 : i / 2 % 51 == 0) ? -1 : n++;
        if (numbers[i] >= 0)
            memcpy(&at[2 * numbers[i]], &sheet.coordinates[i - i % 2], 2 * sizeof *at);
    }
    struct model model = renumbered(&sheet, numbers, n);
    model.coordinates = at;
    model.points = n;
    model.dimensions = 2;
    return model;
}

struct model unseen_on_rollers(void)
{
    return unseen(on_rollers());
}

struct model on_penalties(void)
{
    struct model model = truss_model((int[]){51, 30, 1}, false);
    for (int i = 0; i < model.n; i++)
        model.diagonal[i] += (i % 2 ? i / 2 < 51 : i / 2 % 51 == 0) ? 1e20 : 0;
    return model;
}

struct model tiny(void)
{
    return lattice_model((struct lattice){{5, 5, 4}});
}
