/* JLD2 stores a Julia struct as one compound value, whose arrays are references to datasets. */
#include "io/layouts/layouts.h"
#include "io/layouts/lengths.h"

/* The fields of a dataset, or of the struct in its field `outer`. */
struct fields {
    hid_t dataset;
    const char *outer;
};

static hid_t compound_of(const char *name, hid_t type)
{
    const hid_t compound = H5Tcreate(H5T_COMPOUND, H5Tget_size(type));
    H5Tinsert(compound, name, 0, type);
    return compound;
}

/* HDF5 leaves the value as it was if there is no such field. */
static bool read_field(struct fields fields, const char *name, hid_t type, void *value)
{
    const hid_t inner = compound_of(name, type);
    const hid_t outer = fields.outer ? compound_of(fields.outer, inner) : H5Tcopy(inner);
    const bool read = H5Dread(fields.dataset, outer, H5S_ALL, H5S_ALL, H5P_DEFAULT, value) >= 0;
    release(outer);
    release(inner);
    return read;
}

static int64_t read_size(struct fields fields, const char *name)
{
    int64_t size = UNKNOWN;
    read_field(fields, name, H5T_NATIVE_INT64, &size);
    return size >= 0 && size < INT64_MAX ? size : UNKNOWN;
}

static bool follow(struct fields fields, const char *name, struct dataset *part)
{
    hobj_ref_t reference = 0;
    if (!read_field(fields, name, H5T_STD_REF_OBJ, &reference) || reference == 0)
        return false;
    const hid_t id = H5Rdereference2(fields.dataset, H5P_DEFAULT, H5R_OBJECT, &reference);
    if (id > 0)
        *part = inspect(id, name);
    return id > 0;
}

/* The wrapper Symmetric has a Char `uplo`: four opaque bytes, of which the last is the letter. */
static cgsolve_triangle wrapped_triangle(hid_t dataset)
{
    char uplo[4] = "";
    const hid_t type = H5Tcreate(H5T_OPAQUE, sizeof uplo);
    read_field((struct fields){dataset, NULL}, "uplo", type, uplo);
    release(type);
    if (uplo[3] == 'U')
        return CGSOLVE_UPPER;
    return uplo[3] == 'L' ? CGSOLVE_LOWER : CGSOLVE_BOTH;
}

static bool is_struct(hid_t dataset)
{
    const hid_t type = H5Dget_type(dataset);
    const bool is_compound = H5Tget_class(type) == H5T_COMPOUND;
    release(type);
    return is_compound && inspect(dataset, "").shape.rank == 0;
}

bool recognise_julia(struct task *task, struct node *node)
{
    if (!is_struct(node->id))
        return true;
    struct dataset *parts = node->parts;
    const struct fields own = {node->id, NULL};
    struct object object = new_object(CSC, "Julia sparse");
    object.triangle = wrapped_triangle(node->id);
    const struct fields fields = {node->id, object.triangle != CGSOLVE_BOTH ? "data" : NULL};

    if (fields.outer && follow(own, "data", &parts[VALUES])) { /* Symmetric{Matrix} */
        object.layout = "dense";
        set_dense(&object, parts[VALUES].shape, BY_COLUMNS);
    } else if (follow(fields, "nzval", &parts[VALUES])) {
        object.base = 1;
        object.has_spare_room = true;
        if (follow(fields, "nzind", &parts[ROWS])) { /* SparseVector */
            object.storage = COO;
            object.rows = read_size(fields, "n");
            object.columns = 1;
        } else if (follow(fields, "rowval", &parts[ROWS]) &&
                   follow(fields, "colptr", &parts[POINTERS])) { /* SparseMatrixCSC */
            object.rows = read_size(fields, "m");
            object.columns = read_size(fields, "n");
        }
        if (object.rows == UNKNOWN)
            return true;
    } else {
        return true;
    }
    node->object = object;
    return check_lengths(task, node);
}
