/* One system in many layouts, with enough rows for three ranks to get some. */
#pragma once

enum { WIDE_ROWS = 2500 };

enum layout {
    CSR,
    CSR_FROM_ONE, /* with 64-bit indices and float values */
    CSC,
    LOWER_CSR, /* Binsparse's, which declares its triangle */
    COO,       /* its diagonal is in three parts, far apart, whose order decides the sum */
    DIAGONALS,
    DIAGONALS_BY_COLUMNS,
    BAND, /* nothing says which triangle it holds */
    BAND_BY_COLUMNS,
    BAD_POINTER /* CSR with a flaw near its end */
};

/* These write the matrix as HDF5, or as a tar archive of NumPy's arrays, which has no slabs. */
void write_hdf5_matrix(const char *path, enum layout layout);
void write_archived_matrix(const char *path, enum layout layout);

/* Writes the dataset `name`, of uneven numbers that depend on `seed`. */
void write_table(const char *path, const char *name, int rows, int columns, int seed);
