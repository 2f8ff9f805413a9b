/* The sparse product on the CPU, by Gustavson's method: a row is gathered in a dense array. */
#include "kernels/amg/product.h"

#include <stdlib.h>

/* Up to this length, counting ranks beats sorting. */
enum { SHORT_ROW = 256 };

struct accumulator {
    int64_t *sums; /* zeros between rows */
    int *marks;    /* 1 + the last row that had each column */
    int *columns, count;
};

static struct accumulator accumulator_of(const struct sparse_product *in, int worker)
{
    const int64_t width = in->width + 1;
    int64_t *scratch = in->scratch + 2 * width * worker;
    if (!in->flags[worker])
        memset(scratch, 0, width * (sizeof *scratch + sizeof(int)));
    in->flags[worker] = 1;
    int *marks = (int *)(scratch + width);
    return (struct accumulator){scratch, marks, marks + width};
}

/* With no branch, as none could be predicted. */
ROW void accumulate(struct accumulator *row, int i, int column, int64_t term, bool fills)
{
    if (fills) {
        row->sums[column] += term;
        row->columns[row->count] = column;
    }
    row->count += row->marks[column] != i + 1;
    row->marks[column] = i + 1;
}

ROW void gather_row(const struct sparse_product *in, int i, int form, bool fills,
                    struct accumulator *row)
{
    const struct sparse *right = &in->right;
    const int factors = count_factors(in, i, form);
    const double scale = unit_power(in->bounds[i], 1);
    row->count = 0;
    for (int k = 0; k < factors; k++) {
        const struct factor left = factor_at(in, i, k, scale, form);
        if (form != BY_P) {
            const int64_t end = right->starts[left.column + 1];
            for (int64_t at = right->starts[left.column]; at < end; at++)
                accumulate(row, i, right->columns[at], term_in_units(left, right->values[at]),
                           fills);
        } else if (in->p[left.column].weight[0] > 0) {
            const struct interpolation *p = &in->p[left.column];
            FOR_UNROLLED(int s = 0; s < WEIGHTS; s++)
                accumulate(row, i, p->column[s], term_in_units(left, p->weight[s]), fills);
        }
    }
}

static int by_column(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

ROW void write_out(const struct sparse_product *in, int i, const struct accumulator *row)
{
    const bool by_rank = in->sorted && row->count <= SHORT_ROW;
    if (in->sorted && !by_rank)
        qsort(row->columns, row->count, sizeof *row->columns, by_column);
    for (int k = 0; k < row->count; k++) {
        const int column = row->columns[k];
        const int64_t at =
            in->out.starts[i] + (by_rank ? rank_of(column, row->columns, row->count) : k);
        in->out.columns[at] = column;
        in->out.values[at] = from_units(in, i, row->sums[column]);
        row->sums[column] = 0;
    }
}

ROW void multiply_rows(const struct step *step, int form, int tile, int worker)
{
    const struct sparse_product in = *(const struct sparse_product *)step->in;
    struct accumulator row = accumulator_of(&in, worker);
    const int first = tile * TILE, end = first + rows_in_tile(step->shape.rows, tile);
    for (int i = first; i < end; i++)
        if (in.out.columns) {
            gather_row(&in, i, form, true, &row);
            write_out(&in, i, &row);
        } else {
            gather_row(&in, i, form, false, &row);
            in.out.starts[i] = row.count;
        }
}

static void multiply_tile(const struct step *step, int form, int tile, int worker,
                          UNUSED double (*terms)[TILE])
{
    if (form == BY_P)
        multiply_rows(step, BY_P, tile, worker);
    else
        multiply_rows(step, ANY, tile, worker);
}

static const int forms[] = {ANY, BY_P, NO_SUCH_FORM};
const struct kernel MULTIPLY_F32 = {"MULTIPLY",     sizeof(struct sparse_product),
                                    .forms = forms, {multiply_tile},
                                    multiply_tile,  IF_CUDA(launch_product)};
