#include "io/layouts/band.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "io/layouts/layouts.h"

#define ASK_FOR_UPLO "give it an attribute uplo, \"U\" or \"L\""

/* What the file says of the band, on the dataset or beside it. */
struct band_metadata {
    cgsolve_triangle triangle;
    int64_t kd, below, above; /* each may be UNKNOWN */
};

static int64_t find_count(const hid_t owners[2], const char *const *names)
{
    double count = UNKNOWN;
    if (!find_numbers(owners[0], names, 1, &count))
        find_numbers(owners[1], names, 1, &count);
    return is_whole(count) && count >= 0 && count < CGSOLVE_MAX_ROWS ? (int64_t)count : UNKNOWN;
}

static struct band_metadata read_band_metadata(struct task *task, const hid_t owners[2])
{
    struct band_metadata metadata = {CGSOLVE_BOTH, find_count(owners, NAMES("kd", "KD")),
                                     find_count(owners, NAMES("l", "kl", "KL")),
                                     find_count(owners, NAMES("u", "ku", "KU"))};
    const int64_t lower = find_count(owners, NAMES("lower"));
    if (lower != UNKNOWN)
        metadata.triangle = lower ? CGSOLVE_LOWER : CGSOLVE_UPPER;
    for (int k = 0; k < 2 && metadata.triangle == CGSOLVE_BOTH; k++) {
        const struct word uplo = find_word(task, owners[k], NAMES("uplo", "UPLO"));
        const int letter = toupper((unsigned char)uplo.text[0]);
        if (letter == 'U' || letter == 'L')
            metadata.triangle = letter == 'U' ? CGSOLVE_UPPER : CGSOLVE_LOWER;
    }
    return metadata;
}

static bool apply_band_metadata(struct task *task, struct band_metadata metadata,
                                struct object *object)
{
    const bool one_sided = metadata.triangle != CGSOLVE_BOTH;
    const bool two_sided = !one_sided && metadata.below != UNKNOWN && metadata.above != UNKNOWN;
    const int64_t declared = two_sided ? metadata.below + metadata.above + 1 : metadata.kd + 1;

    /* The shorter axis runs across the band, unless the declared height is that of the other. */
    const int64_t *axes = object->shape.axes;
    bool by_columns = axes[0] == axes[1] ? object->order == BY_COLUMNS : axes[0] > axes[1];
    if (axes[by_columns] < declared && axes[!by_columns] == declared)
        by_columns = !by_columns;
    const int64_t height = axes[by_columns];
    object->order = by_columns ? BY_COLUMNS : BY_ROWS;
    object->rows = object->columns = axes[!by_columns];
    object->triangle = metadata.triangle;

    const int64_t used = declared ? declared : height;
    if (two_sided) /* dgbsv wants `below` more rows on top, to work in */
        object->band = (struct band){height - used, used, metadata.above};
    else if (one_sided)
        object->band = (struct band){0, used, metadata.triangle == CGSOLVE_UPPER ? used - 1 : 0};
    else
        object->band = (struct band){0, height, UNKNOWN};
    if (!one_sided && !two_sided && declared && height != declared && height != 2 * declared - 1)
        return REFUSE(task,
                      "with kd = %" PRId64 ", it is unclear which of its %" PRId64
                      " rows are in use; " ASK_FOR_UPLO,
                      metadata.kd, height);
    if (used > height || (object->band.first != 0 && object->band.first != metadata.below))
        return REFUSE(task,
                      "the sizes disagree: it declares %" PRId64 " diagonals and has %" PRId64,
                      used, height);
    return true;
}

/* Under another name than ab, a square array with a flag may as well be a dense matrix. */
static bool is_marked_as_band(const struct node *node, const char *name)
{
    return is_among(name, NAMES("ab")) ||
           (node->object.rows != node->object.columns &&
            (has_attribute(node->id, "uplo") || has_attribute(node->id, "lower")));
}

bool recognise_band(struct task *task, struct node *node, hid_t parent, const char *name)
{
    struct object *object = &node->object;
    if (object->shape.rank != 2 || !is_marked_as_band(node, name))
        return true;
    object->storage = BAND;
    object->layout = "LAPACK band";
    return apply_band_metadata(task, read_band_metadata(task, (hid_t[]){node->id, parent}), object);
}

static double magnitude(const struct object *object, int64_t row, int64_t j)
{
    const int64_t width = object->shape.axes[1];
    const int64_t k = object->order == BY_ROWS ? row * width + j : j * width + row;
    return fabs(value_at(&object->arrays[VALUES], k));
}

enum { ENOUGH_COLUMNS = 1000 };

int64_t telling_columns(const struct object *object)
{
    const int64_t reached = ENOUGH_COLUMNS + object->band.diagonals;
    return reached < object->rows ? reached : object->rows;
}

/* In a definite matrix |aij| <= sqrt(aii ajj), which soon fails if another row is taken for the
 * diagonal. Cells outside the matrix are not looked at. */
static bool can_be_diagonal(const struct object *object, int64_t diagonal)
{
    const double rounding = 1 + 1e-6;
    for (int64_t j = 0; j < object->rows && j < ENOUGH_COLUMNS; j++)
        for (int64_t row = 0; row < object->band.diagonals; row++) {
            const int64_t i = j + row - diagonal;
            if (i >= 0 && i < object->rows &&
                magnitude(object, row, j) > rounding * sqrt(magnitude(object, diagonal, i)) *
                                                sqrt(magnitude(object, diagonal, j)))
                return false;
        }
    return true;
}

bool infer_band_form(struct task *task, struct object *object)
{
    if (object->band.superdiagonals != UNKNOWN)
        return true;
    const int64_t last = object->band.diagonals - 1;
    const int64_t diagonal[] = {
        [CGSOLVE_BOTH] = last / 2, [CGSOLVE_UPPER] = last, [CGSOLVE_LOWER] = 0};
    int forms = 0;
    for (int triangle = CGSOLVE_BOTH; triangle <= CGSOLVE_LOWER; triangle++) {
        const bool has_the_height = triangle == CGSOLVE_BOTH ? last % 2 == 0 : last > 0;
        if (has_the_height && can_be_diagonal(object, diagonal[triangle])) {
            object->triangle = triangle;
            object->band.superdiagonals = diagonal[triangle];
            forms++;
        }
    }
    return forms == 1 ||
           REFUSE(task, "%s of the band can be the diagonal of a definite matrix; " ASK_FOR_UPLO,
                  forms ? "more than one row" : "no row");
}
