#include "layouts.h"

#include <hdf5.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

enum { N = WIDE_ROWS, REACH = 5, HEIGHT = REACH + 1, MOST_VALUES = 8 * N };

static const int offsets[] = {-REACH, -1, 0, 1, REACH};

struct array {
    const char *name;
    hid_t type;
    int length;
    int columns; /* 0 if it has one axis */
    double values[MOST_VALUES];
};

static struct array arrays[3];

static double entry(int i, int j)
{
    const int gap = abs(i - j);
    if (i < 0 || i >= N || j < 0 || j >= N || (gap > 1 && gap != REACH))
        return 0;
    return gap == 0 ? 4.1 + sin(i) / 20 : -0.9 + cos(i + j) / 10;
}

static struct array *begin_array(int k, const char *name, hid_t type)
{
    arrays[k].name = name;
    arrays[k].type = type;
    arrays[k].length = arrays[k].columns = 0;
    return &arrays[k];
}

static void push(struct array *array, double value)
{
    array->values[array->length++] = value;
}

static int lay_out_compressed(enum layout layout)
{
    const int base = layout == CSR_FROM_ONE;
    const hid_t index = base ? H5T_STD_I64LE : H5T_STD_I32LE;
    const char *const *names = layout == CSC ? (const char *[]){"colptr", "rows"}
                               : layout == LOWER_CSR
                                   ? (const char *[]){"pointers_to_1", "indices_1"}
                                   : (const char *[]){"indptr", "indices"};
    struct array *pointers = begin_array(0, names[0], index);
    struct array *indices = begin_array(1, names[1], index);
    struct array *values = begin_array(2, "values", base ? H5T_IEEE_F32LE : H5T_IEEE_F64LE);
    push(pointers, base);
    for (int i = 0; i < N; i++) {
        for (int j = i - REACH; j <= (layout == LOWER_CSR ? i : i + REACH); j++)
            if (entry(i, j) != 0) {
                push(indices, j + base);
                push(values, entry(i, j));
            }
        push(pointers, values->length + base);
    }
    if (layout == BAD_POINTER)
        pointers->values[N - 10] = 0;
    return 3;
}

static int lay_out_coordinates(void)
{
    const int gaps[] = {0, -REACH, -1, 0, 1, REACH, 0};
    struct array *rows = begin_array(0, "row", H5T_STD_I32LE);
    struct array *columns = begin_array(1, "col", H5T_STD_I32LE);
    struct array *values = begin_array(2, "data", H5T_IEEE_F64LE);
    for (int k = 0; k < COUNT(gaps); k++)
        for (int i = N; i-- > 0;)
            if (entry(i, i + gaps[k]) != 0) {
                push(rows, i);
                push(columns, i + gaps[k]);
                push(values, entry(i, i + gaps[k]) * (gaps[k] ? 1 : (k + 1) / 12.0));
            }
    return 3;
}

static int lay_out_diagonals(bool is_band, bool by_columns)
{
    const int height = is_band ? HEIGHT : COUNT(offsets);
    struct array *values = begin_array(0, is_band ? "ab" : "data", H5T_IEEE_F64LE);
    values->columns = by_columns ? height : N;
    for (int cell = 0; cell < height * N; cell++) {
        const int k = by_columns ? cell % height : cell / N;
        const int j = by_columns ? cell / height : cell % N;
        push(values, entry(is_band ? j + k : j - offsets[k], j));
    }
    struct array *list = begin_array(1, "offsets", H5T_STD_I32LE);
    for (int k = 0; k < COUNT(offsets); k++)
        push(list, offsets[k]);
    return is_band ? 1 : 2;
}

/* Fills in `arrays`, and returns how many there are. */
static int lay_out(enum layout layout)
{
    if (layout >= DIAGONALS && layout <= BAND_BY_COLUMNS)
        return lay_out_diagonals(layout >= BAND,
                                 layout == DIAGONALS_BY_COLUMNS || layout == BAND_BY_COLUMNS);
    return layout == COO ? lay_out_coordinates() : lay_out_compressed(layout);
}

static void put_array(hid_t file, const struct array *array)
{
    const hsize_t axes[] = {array->length / (array->columns ? array->columns : 1), array->columns};
    const hid_t space = H5Screate_simple(array->columns ? 2 : 1, axes, NULL);
    const hid_t id =
        H5Dcreate2(file, array->name, array->type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    ck_assert(H5Dwrite(id, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, array->values) >= 0);
    H5Dclose(id);
    H5Sclose(space);
}

static void declare_lower_triangle(hid_t file)
{
    char text[128];
    snprintf(text, sizeof text,
             "{\"format\": \"CSR\", \"shape\": [%d, %d], \"structure\": \"symmetric_lower\"}", N,
             N);
    const hid_t type = H5Tcopy(H5T_C_S1), space = H5Screate(H5S_SCALAR);
    H5Tset_size(type, strlen(text));
    const hid_t id = H5Acreate2(file, "binsparse", type, space, H5P_DEFAULT, H5P_DEFAULT);
    ck_assert(H5Awrite(id, type, text) >= 0);
    H5Aclose(id);
    H5Sclose(space);
    H5Tclose(type);
}

void write_hdf5_matrix(const char *path, enum layout layout)
{
    const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    for (int k = lay_out(layout); k-- > 0;)
        put_array(file, &arrays[k]);
    if (layout == LOWER_CSR)
        declare_lower_triangle(file);
    ck_assert(H5Fclose(file) >= 0);
}

static void write_npy(struct array *array)
{
    char path[64], shape[32];
    snprintf(path, sizeof path, "%s.npy", array->name);
    if (array->columns)
        snprintf(shape, sizeof shape, "%d, %d", array->length / array->columns, array->columns);
    else
        snprintf(shape, sizeof shape, "%d,", array->length);
    const size_t width = H5Tget_size(array->type);
    H5Tconvert(H5T_NATIVE_DOUBLE, array->type, array->length, array->values, NULL, H5P_DEFAULT);
    FILE *file = fopen(path, "w");
    ck_assert(file);
    fwrite("\x93NUMPY\1\0\x76\0", 1, 10, file); /* the header has 0x76 bytes more */
    const int used = fprintf(file, "{'descr': '<%c%zu', 'fortran_order': False, 'shape': (%s), }",
                             H5Tget_class(array->type) == H5T_FLOAT ? 'f' : 'i', width, shape);
    fprintf(file, "%*s", 0x76 - used, "\n");
    fwrite(array->values, width, array->length, file);
    ck_assert_int_eq(fclose(file), 0);
}

void write_archived_matrix(const char *path, enum layout layout)
{
    for (int k = lay_out(layout); k-- > 0;)
        write_npy(&arrays[k]);
    finish(start_script("tar cf %s *.npy >out 2>err", path), 0);
}

void write_table(const char *path, const char *name, int rows, int columns, int seed)
{
    struct array *table = begin_array(0, name, H5T_IEEE_F64LE);
    table->columns = columns;
    while (table->length < rows * columns)
        push(table, sin(seed + 0.37 * table->length));
    const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    put_array(file, table);
    ck_assert(H5Fclose(file) >= 0);
}
