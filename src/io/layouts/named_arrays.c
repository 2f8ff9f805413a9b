/* The layouts that are a group of arrays with known names. To read another, add a row. */
#include <math.h>
#include <string.h>

#include "io/layouts/layouts.h"
#include "io/layouts/lengths.h"
#include "io/names.h"

struct layout {
    const char *name;
    const char *const *parts[PARTS]; /* what each array may be called, in any case */
    const char *const *rows;         /* where the size is, if there is no `shape` */
    const char *const *columns;
    enum storage storage;
    bool has_spare_room;
};

enum { MATLAB }; /* the one row that an attribute can call for */

static const struct layout layouts[] = {
    [MATLAB] = {.name = "MATLAB sparse",
                .storage = CSC,
                .parts = {[POINTERS] = NAMES("jc"), [ROWS] = NAMES("ir"), [VALUES] = NAMES("data")},
                .rows = NAMES("MATLAB_sparse"),
                .has_spare_room = true},
    {.name = "Octave sparse",
     .storage = CSC,
     .parts = {[POINTERS] = NAMES("cidx"), [ROWS] = NAMES("ridx"), [VALUES] = NAMES("data")},
     .rows = NAMES("nr"),
     .columns = NAMES("nc"),
     .has_spare_room = true},
    {.name = "CSR",
     .storage = CSR,
     .parts = {[POINTERS] =
                   NAMES("indptr", "row_ptr", "rowptr", "row_offsets", "crow_indices", "ia"),
               [COLUMNS] = NAMES("indices", COLUMN_NAMES, "ja"),
               [VALUES] = NAMES(VALUE_NAMES, "aa", "a", "v")},
     .rows = NAMES("nrows"),
     .columns = NAMES("ncols")},
    {.name = "CSC",
     .storage = CSC,
     .parts = {[POINTERS] = NAMES("colptr", "col_ptr", "col_offsets", "ccol_indices"),
               [ROWS] = NAMES(ROW_NAMES),
               [VALUES] = NAMES(VALUE_NAMES, "aa", "a", "v")},
     .rows = NAMES("nrows", "m"),
     .columns = NAMES("ncols")},
    {.name = "COO",
     .storage = COO,
     .parts = {[ROWS] = NAMES(ROW_NAMES, "irn", "ii", "i"),
               [COLUMNS] = NAMES(COLUMN_NAMES, "jcn", "jj", "j"),
               [VALUES] = NAMES(VALUE_NAMES, "v", "vv", "a", "s")},
     .rows = NAMES("nrows"),
     .columns = NAMES("ncols")},
    {.name = "diagonals",
     .storage = DIAGONALS,
     .parts =
         {[OFFSETS] = NAMES("offsets"), [VALUES] = NAMES("data", "diagonals", "diags", "values")},
     .rows = NAMES("nrows"),
     .columns = NAMES("ncols")},
};

/* The members of a group that one layout has a use for. */
struct match {
    struct word members[PARTS];
    int preference[PARTS]; /* the member's place in the layout's list of names */
};

static herr_t match_member(hid_t group, const char *name, const H5L_info_t *link, void *context)
{
    (void)group, (void)link;
    struct match *matches = context;
    for (int row = 0; row < COUNT_OF(layouts); row++)
        for (int part = 0; part < PARTS; part++) {
            const char *const *names = layouts[row].parts[part];
            char *member = matches[row].members[part].text;
            int *preference = &matches[row].preference[part];
            for (int k = 0; names && names[k]; k++)
                if (strcasecmp(name, names[k]) == 0 && (!*member || k < *preference)) {
                    memcpy(member, name, strlen(name) + 1);
                    *preference = k;
                }
        }
    return 0;
}

enum closeness { DISTANT, ONE_MISSING, COMPLETE };

static enum closeness closeness(const struct layout *layout, const struct match *match)
{
    int found = 0, missing = 0;
    for (int part = 0; part < PARTS; part++) {
        found += *match->members[part].text != 0;
        missing += layout->parts[part] && !*match->members[part].text;
    }
    if (missing == 0)
        return COMPLETE;
    const bool has_only_values = found == 1 && *match->members[VALUES].text;
    return missing == 1 && !has_only_values ? ONE_MISSING : DISTANT;
}

static bool find_size(struct task *task, const struct layout *layout, struct node *node)
{
    double size[2] = {UNKNOWN, UNKNOWN};
    if (!find_numbers(node->id, NAMES("shape", "h5sparse_shape"), 2, size)) {
        find_numbers(node->id, layout->rows, 1, &size[0]);
        find_numbers(node->id, layout->columns, 1, &size[1]);
    }
    if (!is_whole(size[0]) || !is_whole(size[1]) || size[0] < UNKNOWN || size[1] < UNKNOWN)
        return REFUSE(task, "the declared shape, %g by %g, is not a size", size[0], size[1]);
    node->object.rows = (int64_t)size[0];
    node->object.columns = (int64_t)size[1];
    if (!layout->parts[POINTERS] && (size[0] == UNKNOWN || size[1] == UNKNOWN))
        node->object.rows = node->object.columns = (int64_t)fmax(size[0], size[1]);
    return true;
}

/* SciPy gives the arrays of CSR and CSC the same names. */
static bool is_really_csc(struct task *task, const struct node *node)
{
    const struct word format =
        find_word(task, node->id, NAMES("format", "encoding-type", "h5sparse_format"));
    const int64_t lines = node->parts[POINTERS].length - 1;
    return is_among(format.text, NAMES("csc", "csc_matrix", "csc_array")) ||
           H5Lexists(node->id, "barcodes", H5P_DEFAULT) > 0 ||
           (lines != node->object.rows && lines == node->object.columns);
}

/* Fortran calls the arrays of both CSR and COO ia, ja and a. */
static bool is_really_coo(const struct node *node)
{
    const struct dataset *ia = &node->parts[POINTERS];
    return is_among(ia->name, NAMES("ia")) && ia->length == node->parts[VALUES].length &&
           ia->length != node->object.rows + 1;
}

/* Makes what looked like CSR another storage, in which that array holds the rows. */
static void reinterpret(struct node *node, enum storage storage, const char *layout, enum part rows)
{
    node->object.storage = storage;
    node->object.layout = layout;
    node->parts[ROWS] = node->parts[rows];
    node->parts[rows] = (struct dataset){0};
}

static bool open_layout(struct task *task, const struct layout *layout, const struct match *match,
                        struct node *node)
{
    struct object *object = &node->object;
    *object = new_object(layout->storage, layout->name);
    object->base = UNKNOWN;
    object->has_spare_room = layout->has_spare_room;
    /* MATLAB leaves out the arrays that would be empty. */
    const bool all_zero = has_attribute(node->id, "MATLAB_sparse") && !*match->members[ROWS].text;
    for (int part = 0; part < (all_zero ? POINTERS + 1 : PARTS); part++) {
        const char *member = match->members[part].text;
        if (layout->parts[part] &&
            !open_part(task, node, part, *member ? member : layout->parts[part][0]))
            return false;
    }
    if (object->storage == COO && is_axis(task, node->parts[ROWS].id))
        return REFUSE(task, "%s is a coordinate axis, not a list of rows", node->parts[ROWS].name);
    if (!find_size(task, layout, node))
        return false;
    if (object->storage == CSR && is_really_coo(node))
        reinterpret(node, COO, "COO", POINTERS);
    else if (object->storage == CSR && is_really_csc(task, node))
        reinterpret(node, CSC, "CSC", COLUMNS);
    return check_lengths(task, node);
}

bool recognise_named_arrays(struct task *task, struct node *node)
{
    struct match matches[COUNT_OF(layouts)] = {0};
    if (H5Literate(node->id, H5_INDEX_NAME, H5_ITER_INC, NULL, match_member, matches) < 0)
        return refuse_unreadable(task);
    int best = 0;
    for (int row = 1; row < COUNT_OF(layouts); row++)
        if (closeness(&layouts[row], &matches[row]) > closeness(&layouts[best], &matches[best]))
            best = row;
    if (has_attribute(node->id, "MATLAB_sparse"))
        return open_layout(task, &layouts[MATLAB], &matches[MATLAB], node);
    return closeness(&layouts[best], &matches[best]) == DISTANT ||
           open_layout(task, &layouts[best], &matches[best], node);
}
