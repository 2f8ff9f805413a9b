#include "generate/problems.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "generate/cells.h"
#include "generate/random.h"
#include "generate/require.h"
#include "generate/two_phase.h"

enum { JUMP_BLOCK = 12, JUMP_EXPONENTS = 14, SHUFFLED_RUN = 512 };

struct recipe {
    const char *name;
    int axes;
    int terms;
    void (*row)(const struct problem *problem, int64_t i, struct term *row);
    double (*coefficient)(const struct problem *problem, int64_t cell);
    double last_weight; /* of the faces across the slowest axis */
};

/* ---- Coefficients of cells ------------------------------------------------------------------- */

static double constant(const struct problem *problem, int64_t cell)
{
    (void)problem, (void)cell;
    return 1;
}

static double varied(const struct problem *problem, int64_t cell)
{
    (void)problem;
    return 1 + uniform(cell);
}

/* Varied, times a power of two that is drawn once for each block. */
static double jumps(const struct problem *problem, int64_t cell)
{
    int64_t at[3];
    locate(problem, cell, at);
    int64_t block = 0;
    for (int axis = 2; axis >= 0; axis--)
        block = 1024 * block + at[axis] / JUMP_BLOCK;
    return varied(problem, cell) * (1 << mix(block) % JUMP_EXPONENTS);
}

/* ---- Rows ------------------------------------------------------------------------------------ */

/* Finite volumes, with harmonic means on the faces and Dirichlet walls. */
static void diffusion_row(const struct problem *problem, int64_t i, struct term *row)
{
    const struct recipe *recipe = problem->recipe;
    const int middle = recipe->axes;
    const double k = recipe->coefficient(problem, i);

    double diagonal = 0;
    int64_t stride = 1;
    for (int axis = 0; axis < recipe->axes; axis++) {
        const double weight = axis == recipe->axes - 1 ? recipe->last_weight : 1;
        const int64_t place = i / stride % problem->sides[axis];
        const bool first = place == 0;
        const bool last = place == problem->sides[axis] - 1;
        const double below = first ? 0 : harmonic_mean(k, recipe->coefficient(problem, i - stride));
        const double above = last ? 0 : harmonic_mean(k, recipe->coefficient(problem, i + stride));
        row[middle - 1 - axis] = (struct term){i - stride, -weight * below};
        row[middle + 1 + axis] = (struct term){i + stride, -weight * above};
        /* The order of these sums is part of the problem's definition. */
        diagonal += weight * above;
        diagonal += weight * below;
        diagonal += first ? weight * k : 0;
        diagonal += last ? weight * k : 0;
        stride *= problem->sides[axis];
    }
    row[middle] = (struct term){i, diagonal};
}

/* 26 on the diagonal, and -1 for each neighbour. */
static void box_row(const struct problem *problem, int64_t i, struct term *row)
{
    const int64_t side = problem->size;
    int64_t at[3];
    locate(problem, i, at);
    for (int k = 0; k < 27; k++) {
        const int step[3] = {k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1};
        bool inside = true;
        for (int axis = 0; axis < 3; axis++)
            inside &= at[axis] + step[axis] >= 0 && at[axis] + step[axis] < side;
        row[k] = (struct term){i + step[0] + side * (step[1] + side * step[2]), inside ? -1 : 0};
    }
    row[13].value = 26;
}

/* -A(i, i + offset) of a band. */
static double coupling(int64_t n, int64_t i, int offset)
{
    return i >= 0 && i + offset < n ? 1 + uniform(i + (offset + 1) * n) : 0;
}

/* Every diagonal of the band is full, and the main one barely dominates. */
static void band_row(const struct problem *problem, int64_t i, struct term *row)
{
    const int half = problem->terms / 2;
    double diagonal = 1e-4;
    for (int offset = 1; offset <= half; offset++) {
        const double left = coupling(problem->n, i - offset, offset);
        const double right = coupling(problem->n, i, offset);
        row[half - offset] = (struct term){i - offset, -left};
        row[half + offset] = (struct term){i + offset, -right};
        diagonal += right + left;
    }
    row[half] = (struct term){i, diagonal};
}

static void shuffled_row(const struct problem *problem, int64_t i, struct term *row)
{
    diffusion_row(problem, problem->original[i], row);
    for (int k = 0; k < problem->terms; k++) {
        struct term term = row[k];
        if (term.value != 0)
            term.column = problem->renumbered[term.column];
        int place = k;
        for (; place > 0 && row[place - 1].column > term.column; place--)
            row[place] = row[place - 1];
        row[place] = term;
    }
}

/* Renumbers the rows at random within each run, by Fisher and Yates's method. */
static void shuffle(struct problem *problem)
{
    int32_t *original = problem->original = host_array(problem->n, sizeof *original);
    for (int32_t i = 0; i < problem->n; i++) {
        const int32_t other = i - (int32_t)(mix(2 * problem->n + i) % (i % SHUFFLED_RUN + 1));
        original[i] = other == i ? i : original[other];
        original[other] = i;
    }
    problem->renumbered = host_array(problem->n, sizeof *problem->renumbered);
    for (int32_t i = 0; i < problem->n; i++)
        problem->renumbered[original[i]] = i;
}

/* ---- Problems -------------------------------------------------------------------------------- */

static const struct recipe recipes[] = {
    {"poisson2d", 2, 5, diffusion_row, constant, 1},
    {"varied2d", 2, 5, diffusion_row, varied, 1},
    {"jumps2d", 2, 5, diffusion_row, jumps, 1},
    {"poisson3d", 3, 7, diffusion_row, constant, 1},
    {"varied3d", 3, 7, diffusion_row, varied, 1},
    {"jumps3d", 3, 7, diffusion_row, jumps, 1},
    {"aniso3d", 3, 7, diffusion_row, varied, 128},
    {"shuffled3d", 3, 7, shuffled_row, varied, 1},
    {"twophase3d", 3, TWO_PHASE_TERMS, two_phase_row, NULL, 0},
    {"box27", 3, 27, box_row, NULL, 0},
    {"band1", 1, 3, band_row, NULL, 0},
    {"band32", 1, 65, band_row, NULL, 0},
};

static const struct recipe *find_recipe(const char *name)
{
    for (size_t k = 0; k < sizeof recipes / sizeof *recipes; k++)
        if (strcmp(name, recipes[k].name) == 0)
            return &recipes[k];
    quit(EXIT_BAD_INPUT, "there is no problem named '%s'; the names are\n" PROBLEM_NAMES, name);
}

static struct problem on_box(const struct recipe *recipe, int64_t size, int64_t x, int64_t y,
                             int64_t z)
{
    struct problem problem = {.name = recipe->name,
                              .size = size,
                              .n = x * y * z,
                              .terms = recipe->terms,
                              .banded = recipe->row != shuffled_row,
                              .periodic = recipe->row == two_phase_row,
                              .singular = recipe->row == two_phase_row,
                              .recipe = recipe,
                              .sides = {x, y, z}};
    if (!problem.banded)
        shuffle(&problem);
    return problem;
}

struct problem problem_named(const char *name, const char *size)
{
    const struct recipe *recipe = find_recipe(name);
    const int64_t largest = (int64_t)pow(CGSOLVE_MAX_ROWS, 1.0 / recipe->axes);
    if (recipe->row == two_phase_row) { /* sides that suit no kernel and no coarsening */
        const int64_t s = require_integer("SIZE", size, TWO_PHASE_SMALLEST, largest);
        return on_box(recipe, s, s - 1, s - 6, s + 1);
    }
    const int64_t smallest = recipe->axes == 1 ? recipe->terms / 2 : 1; /* a band must fit */
    const int64_t side = require_integer("SIZE", size, smallest, largest);
    return on_box(recipe, side, side, recipe->axes > 1 ? side : 1, recipe->axes > 2 ? side : 1);
}

struct problem problem_of_power(int power)
{
    const int64_t x = 1 << (power + 2) / 3;
    return on_box(find_recipe("varied3d"), x, x, 1 << (power + 1) / 3, 1 << power / 3);
}

void problem_free(struct problem *problem)
{
    free(problem->original);
    free(problem->renumbered);
}

void problem_row(const struct problem *problem, int64_t i, struct term row[MAX_TERMS])
{
    problem->recipe->row(problem, i, row);
}

double *problem_rhs(const struct problem *problem)
{
    double *b = host_array(problem->n, sizeof *b);
#pragma omp parallel for
    for (int64_t i = 0; i < problem->n; i++)
        b[i] = uniform(problem->n + i);
    if (problem->recipe->row == two_phase_row)
        two_phase_balance(problem, b);
    return b;
}

double *problem_times(const struct problem *problem, const double *x)
{
    double *y = host_array(problem->n, sizeof *y);
#pragma omp parallel for
    for (int64_t i = 0; i < problem->n; i++) {
        struct term row[MAX_TERMS];
        problem_row(problem, i, row);
        long double sum = 0; /* residuals are taken from this, and they cancel */
        for (int k = 0; k < problem->terms; k++)
            if (row[k].value != 0)
                sum += (long double)row[k].value * x[row[k].column];
        y[i] = (double)sum;
    }
    return y;
}
