#include "io/write/writer.h"

#include <string.h>

#include "io/hdf5/box.h"
#include "io/write/check_output.h"

/* Takes what an HDF5 call returned. */
static bool check(struct writer *writer, int64_t result)
{
    struct task *task = &writer->task;
    if (result >= 0)
        return true;
    if (strstr(task->hdf5_cause, "errno"))
        return fail_to_write(task, task->hdf5_errno);
    return FAIL(task, CGSOLVE_WRITE_FAILED, "it could not be written: %s", task->hdf5_cause);
}

void begin_writing(struct writer *writer, const char *path)
{
    begin_task(&writer->task, path);
    writer->file = writer->text = 0;
    writer->rules = NULL;
    if (!check_room(&writer->task))
        return;
    writer->text = H5Tcopy(H5T_C_S1);
    H5Tset_size(writer->text, H5T_VARIABLE);
    H5Tset_cset(writer->text, H5T_CSET_UTF8);
    if (!begin_draft(&writer->task, &writer->draft))
        return;
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_sec2(access);
    H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_V110);
    H5Pset_file_locking(access, false, true); /* nobody else knows the draft's name */
    H5Pset_alignment(access, 4096, 64);       /* so that large datasets can be mapped */
    writer->file = H5Fcreate(writer->draft.path, H5F_ACC_TRUNC, H5P_DEFAULT, access);
    check(writer, writer->file);
    release(access);
}

cgsolve_status end_writing(struct writer *writer, cgsolve_error *error)
{
    release(writer->text);
    if (writer->file > 0) /* a full disk may show only now */
        check(writer, H5Fclose(writer->file));
    if (writer->file != 0) {
        sync_draft(&writer->task, &writer->draft);
        if (writer->rules)
            check_output(&writer->task, writer->rules, NULL);
        end_draft(&writer->task, &writer->draft);
    }
    return end_task(&writer->task, error);
}

/* Negative if the task has failed. */
static hid_t create_dataset(struct writer *writer, const char *path, hid_t type, struct shape shape)
{
    if (writer->task.status != CGSOLVE_OK)
        return H5I_INVALID_HID;
    const hid_t space = space_of(&shape), links = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(links, true);
    const hid_t id = H5Dcreate2(writer->file, path, type, space, links, H5P_DEFAULT, H5P_DEFAULT);
    check(writer, id);
    release(links);
    release(space);
    return id;
}

void put_dataset(struct writer *writer, const char *path, hid_t type, struct shape shape,
                 const void *values)
{
    const hid_t id = create_dataset(writer, path, type, shape);
    if (id < 0)
        return;
    check(writer, H5Dwrite(id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    check(writer, H5Dclose(id));
}

static void put_piece(struct writer *writer, hid_t id, const struct shape *shape,
                      const struct pieces *piece)
{
    for (int64_t done = 0; done < piece->length && writer->task.status == CGSOLVE_OK;) {
        const struct box box = leading_box(shape, piece->first + done, piece->length - done);
        const hid_t memory = space_of(&box.shape), file = select_box(id, &box);
        check(writer,
              H5Dwrite(id, H5T_NATIVE_DOUBLE, memory, file, H5P_DEFAULT, piece->values + done));
        release(file);
        release(memory);
        done += shape_length(&box.shape);
    }
}

void put_pieces(struct writer *writer, const char *path, struct shape shape, struct pieces pieces)
{
    const hid_t id = create_dataset(writer, path, H5T_NATIVE_DOUBLE, shape);
    if (id < 0)
        return;
    while (next_piece(&pieces))
        put_piece(writer, id, &shape, &pieces);
    check(writer, H5Dclose(id));
}

void put_attribute(struct writer *writer, const char *owner, const char *name, hid_t type,
                   struct shape shape, const void *values)
{
    if (writer->task.status != CGSOLVE_OK)
        return;
    const hid_t space = space_of(&shape), group = H5Oopen(writer->file, owner, H5P_DEFAULT);
    const hid_t id = H5Acreate2(group, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    if (check(writer, id)) {
        check(writer, H5Awrite(id, type, values));
        check(writer, H5Aclose(id));
    }
    release(group);
    release(space);
}
