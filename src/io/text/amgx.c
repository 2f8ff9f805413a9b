#include "io/text/amgx.h"

#include <stdlib.h>
#include <string.h>

#include "io/text/entries.h"

void read_amgx_comment(struct lines *lines, struct amgx *amgx)
{
    if (!is_among(next_word(lines), NAMES("%%AMGX", "%%NVAMG")))
        return;
    for (const char *word; *(word = next_word(lines));) {
        double side = 0;
        if (parse_number(lines, word, &side) && is_whole(side))
            amgx->block = (int64_t)side;
        if (is_among(word, NAMES("base0")))
            amgx->base = 0;
        amgx->has_diagonal |= is_among(word, NAMES("diagonal"));
        amgx->has_rhs |= is_among(word, NAMES("rhs"));
        amgx->has_solution |= is_among(word, NAMES("solution"));
    }
}

/* Its blocks come row by row, with no indices. */
static bool read_diagonal(struct lines *lines, int64_t side, struct object *a)
{
    if (side < 1 || a->rows % side != 0 || a->rows != a->columns)
        return REFUSE(lines->task, "blocks of side %" PRId64 " do not fill its diagonal", side);
    for (int64_t k = 0; k < a->rows * side; k++) {
        const int64_t row = k / side, column = row - row % side + k % side;
        struct cell entry = {row + a->base, column + a->base, 0};
        if (!has_more(lines))
            return REFUSE(lines->task, "the file is truncated: it ends within the diagonal");
        if (!next_number(lines, &entry.value))
            return false;
        const bool is_mirrored = a->triangle == (row < column ? CGSOLVE_LOWER : CGSOLVE_UPPER);
        if ((row == column || !is_mirrored) &&
            !store_entry(lines->task, a, a->entries++, UNKNOWN, entry))
            return false;
    }
    end_entries(a);
    return true;
}

/* Each vector comes after its length, except in files of AmgX's first releases. */
static bool read_vector(struct contents *contents, struct lines *lines, const char *name, int64_t n)
{
    struct item *item = add_item(contents, name, new_object(DENSE, "dense"));
    if (!item)
        return false;
    set_dense(&item->object, shape_of_vectors(1, n), BY_ROWS);
    bool may_be_length = true;
    for (int64_t k = 0; k < n; may_be_length = false) {
        struct cell entry = {0};
        if (!has_more(lines))
            return REFUSE(lines->task,
                          "the file is truncated: %s ends after %" PRId64 " of its %" PRId64
                          " values",
                          name, k, n);
        if (!next_number(lines, &entry.value))
            return false;
        if (!(may_be_length && entry.value == (double)n) &&
            !store_entry(lines->task, &item->object, k++, n, entry))
            return false;
    }
    return true;
}

bool read_amgx_tail(struct contents *contents, struct lines *lines, struct amgx amgx)
{
    struct item *a = contents->items[contents->count - 1];
    if (amgx.has_diagonal && !read_diagonal(lines, amgx.block, &a->object))
        return false;
    if (!amgx.has_rhs && !amgx.has_solution)
        return true;
    return name_item(contents, a, "A") &&
           (!amgx.has_rhs || read_vector(contents, lines, "b", a->object.rows)) &&
           (!amgx.has_solution || read_vector(contents, lines, "x", a->object.rows));
}
