/* A matrix or some vectors as a file holds them. Every reader describes what it finds as one of
 * these, and all that follows is the same for every format. */
#pragma once

#include "io/array.h"
#include "io/slab.h"

enum { UNKNOWN = -1 };

enum { MAX_LINKS = 200000 };   /* objects that one search looks at */
enum { FEW_VALUES = 1 << 24 }; /* are read without asking whether they can be what is wanted */

#define COMPLEX_VALUES "the values are complex; only real systems are solved"

enum storage {
    CONTAINER,   /* a group that is no matrix itself */
    INCIDENTAL,  /* text, a coordinate axis, a broken link: not meant, whatever its name */
    NOT_NUMBERS, /* a mask, a struct */
    UNREADABLE,
    DENSE,
    BAND,
    DIAGONALS,
    CSR, /* with ROWS too, if only the rows that it lists have pointers */
    CSC, /* likewise with COLUMNS */
    COO
};

enum part { POINTERS, ROWS, COLUMNS, OFFSETS, VALUES, PARTS };

/* Which values of a two-dimensional array are next to each other. */
enum order { ORDER_UNSAID, BY_ROWS, BY_COLUMNS };

struct shape {
    int rank;
    int64_t axes[H5S_MAX_RANK];
};

/* The rows of a LAPACK band array that are in use. */
struct band {
    int64_t first;
    int64_t diagonals;
    int64_t superdiagonals; /* UNKNOWN if the file does not say */
};

struct object {
    enum storage storage;
    const char *layout;    /* "CSR", or for what is no array, "text" or "a mask" */
    int64_t rows, columns; /* UNKNOWN until the indices are read, if the file does not say */
    int64_t entries;       /* how many of the values count */
    int64_t base;          /* of the indices; UNKNOWN likewise */

    struct shape shape; /* of the values of DENSE, BAND and DIAGONALS, slowest axis first */
    enum order order;
    bool is_dataset; /* the shape is that of a dataset, so the result should have it too */
    struct band band;
    int64_t block[2]; /* the rows and columns that each index of CSR stands for, as in BSR */

    cgsolve_triangle triangle;
    bool other_triangle_is_empty; /* or so the file declares */
    bool one_value_for_all;
    bool has_spare_room;  /* the arrays may go on past the last pointer */
    bool lists_its_lines; /* CSR with ROWS, or CSC with COLUMNS */

    struct array arrays[PARTS];

    /* The arrays may hold only one rank's rows, or columns. Diagonals and a band then have the
     * shape of those. All else still describes the whole. */
    bool is_slab;
    struct slab slab;
    struct runs held; /* which of the file's values those are */
};

struct object new_object(enum storage storage, const char *layout);
void free_object(struct object *object);

/* Makes it a dense array of that shape. An order that is not said is taken to be by rows. */
void set_dense(struct object *object, struct shape shape, enum order order);

int64_t shape_length(const struct shape *shape);

/* (n) for one vector, and (count, n) for more. */
struct shape shape_of_vectors(int64_t count, int64_t n);

/* For messages: "shape (7, 9)", or "63 by 60". */
struct size_text {
    char text[96];
};
struct size_text size_text(const struct object *object);

static inline bool is_sparse(const struct object *object)
{
    return object->storage >= CSR;
}

/* Once the arrays are read, finds the base, size and count of entries that the file left unsaid. */
bool complete_object(struct task *task, struct object *object);

/* Refuses pointers that decrease. */
bool check_pointer_order(struct task *task, const struct object *object);

/* Calls `visit` for the stored entries of a sparse object or the nonzero ones of a dense matrix,
 * counting rows and columns from 0, until it returns false. Refuses bad pointers and indices. */
struct cell {
    int64_t row, column;
    double value;
};
typedef bool entry_visitor(void *context, struct cell entry);
bool each_entry(struct task *task, const struct object *object, entry_visitor *visit,
                void *context);
