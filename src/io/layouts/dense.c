/* A plain dataset: a dense matrix or some vectors, if it holds numbers. */
#include "io/layouts/layouts.h"

void recognise_dense(struct node *node)
{
    struct dataset values = inspect(node->id, "the dataset");
    if (values.content < INTEGERS) {
        const char *const nouns[] = {
            [OTHER] = "a value of another type", [TEXT] = "text", [FLAGS] = "a mask or pattern"};
        node->object =
            new_object(values.content == TEXT ? INCIDENTAL : NOT_NUMBERS, nouns[values.content]);
        return;
    }

    /* PETSc keeps the real and imaginary parts along one more axis. */
    double is_complex = 0;
    if (find_numbers(node->id, NAMES("complex"), 1, &is_complex) && is_complex != 0)
        values.content = COMPLEX;
    H5Iinc_ref(node->id);
    node->parts[VALUES] = values;
    const bool by_columns = node->in_octave_variable || has_attribute(node->id, "MATLAB_class");
    node->object = new_object(DENSE, "dense");
    node->object.is_dataset = true;
    set_dense(&node->object, values.shape, by_columns ? BY_COLUMNS : ORDER_UNSAID);
}
