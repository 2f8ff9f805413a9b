/* HDF5 datasets and attributes: what they hold, and reading them. */
#pragma once

#include "io/object.h"

enum content { OTHER, TEXT, FLAGS, INTEGERS, REALS, COMPLEX };

enum { NAME_BYTES = 24 };

struct dataset {
    hid_t id; /* of a dataset or an attribute; 0 if there is none */
    char name[NAME_BYTES];
    enum content content;
    size_t element_bytes;
    bool is_signed;
    struct shape shape;
    int64_t length;
};

/* Opens an HDF5 file to read, or fails with a negative number. */
hid_t open_hdf5(const char *file);

/* Likewise for a file that an object names, from the places where HDF5 looks for it. */
hid_t open_related(struct task *task, hid_t owner, const char *file, const char *prefix);

/* Closes an HDF5 identifier of any kind. Accepts 0 and the result of a failed call. */
void release(hid_t id);

bool has_attribute(hid_t owner, const char *name);
bool is_broken_link(hid_t group, const char *name);

/* HDF5 calls a link broken, too, if another program holds the file that it leads to. */
bool is_locked_link(struct task *task, hid_t group, const char *name);

/* netCDF has a dataset for each dimension, whether or not that has coordinates. */
bool is_axis(struct task *task, hid_t id);

/* Opens a member of a group, or fails with a negative number. An Octave variable is a group
 * around its content, and it is the content that is opened. */
hid_t open_member(hid_t group, const char *name);
bool is_octave_variable(hid_t id);

/* Describes an open dataset or attribute, whose identifier the result then holds. */
struct dataset inspect(hid_t id, const char *name);

hid_t space_of(const struct shape *shape);

/* Refuses a dataset that holds no real numbers, or whose filter or data is not at hand. Up to
 * `trusted_length` values need not be stored. */
bool check_readable(struct task *task, const struct dataset *dataset, int64_t trusted_length);

/* Metadata, such as a shape, may be an attribute or a dataset in the group. These take either,
 * under the first of the names that has one, and give false, NULL or "" if there is none. */
bool find_numbers(hid_t owner, const char *const *names, int count, double *numbers);
char *find_text(struct task *task, hid_t owner, const char *const *names); /* to be freed */
int64_t count_metadata(hid_t owner, const char *name);
struct word {
    char text[NAME_BYTES];
};
struct word find_word(struct task *task, hid_t owner, const char *const *names);
