/* Tells a format by its first bytes. Those that are not read are named, with a way out. */
#include <stdio.h>
#include <string.h>

#include "io/formats/formats.h"

#define MAGIC(offset, bytes) offset, bytes, sizeof(bytes) - 1
#define PICKLE "it is a Python pickle, which is never run; use scipy.sparse.save_npz or numpy.save"
#define PETSC_TEXT "it is PETSc's text, which is rounded; write it with a binary viewer"
#define UTF_16 "it is UTF-16 text; save it as ASCII or UTF-8"

static const struct format {
    size_t offset;
    const char *magic;
    size_t length;
    format_reader *read;
    const char *refusal;
} formats[] = {
    {MAGIC(0, "\x93NUMPY"), .read = read_npy},
    {MAGIC(0, "\0\x12\x7b"), .read = read_petsc},
    {MAGIC(0, "\0\0\0\0\0\x12\x7b"), .read = read_petsc},
    {MAGIC(0, "MATLAB 5"), .read = read_mat_file},
    {MAGIC(124, "\0\1IM"), .read = read_mat_file},
    {MAGIC(0, "PK\3\4"), .read = read_archive},
    {MAGIC(257, "ustar\0"), .read = read_archive},
    {MAGIC(257, "ustar  \0"), .read = read_archive},
    {MAGIC(0, GZIP_MAGIC), .read = read_gzip},
    {MAGIC(0, "BZh"), .read = read_compressed},
    {MAGIC(0, "\xfd\x37zXZ"), .read = read_compressed},
    {MAGIC(0, "\x28\xb5\x2f\xfd"), .read = read_compressed},

    {MAGIC(0, "\x89HDF"),
     .refusal = "it is HDF5, but packed, piped or truncated; give the whole plain file"},
    {MAGIC(0, "MATLAB 7.3"), .refusal = "it is a MAT-file, but packed, piped or truncated"},
    {MAGIC(0, "# Created by Octave"), .refusal = "it is an Octave text file; save it with -v7"},
    {MAGIC(0, "Octave-1"), .refusal = "it is an Octave binary file; save it with -v7"},
    {MAGIC(0, "\x80\2"), .refusal = PICKLE},
    {MAGIC(0, "\x80\3"), .refusal = PICKLE},
    {MAGIC(0, "\x80\4"), .refusal = PICKLE},
    {MAGIC(0, "\x80\5"), .refusal = PICKLE},
    {MAGIC(0, "CDF\1"), .refusal = "it is classic netCDF; convert it with nccopy -k nc4"},
    {MAGIC(0, "CDF\2"), .refusal = "it is classic netCDF; convert it with nccopy -k nc4"},
    {MAGIC(0, "CDF\5"), .refusal = "it is classic netCDF; convert it with nccopy -k nc4"},
    {MAGIC(0, "\x0e\3\x13\1"), .refusal = "it is HDF4; convert it with h4toh5"},
    {MAGIC(0, "Mat Object:"), .refusal = PETSC_TEXT},
    {MAGIC(0, "Vec Object:"), .refusal = PETSC_TEXT},
    {MAGIC(0, "%%NVAMGBinary"),
     .refusal = "it is AmgX's binary form; write it with matrix_writer=matrixmarket"},
    {MAGIC(0, "\xd0\xcf\x11\xe0"), .refusal = "it is a spreadsheet; save the sheet as CSV"},
    {MAGIC(0, "PK\5\6"), .refusal = "the archive is empty"},
    {MAGIC(0, "\xff\xfe"), .refusal = UTF_16},
    {MAGIC(0, "\xfe\xff"), .refusal = UTF_16},
    {MAGIC(0, "version https://git-lfs"), .refusal = "it is a Git LFS pointer; run git lfs pull"},
};

/* The third line begins with the type of the matrix, such as RSA, and its sizes. */
static bool is_rutherford_boeing(const char *start)
{
    int end = 0;
    sscanf(start,
           "%*[^\n] %*[0-9] %*[0-9] %*[0-9 \r] %*1[rcpiqRCPIQ]%*1[suhzrSUHZR]%*1[aeAE] %*[0-9]%n",
           &end);
    return end > 0;
}

static struct format format_of(const char *start, size_t length)
{
    if (length == 0)
        return (struct format){.refusal = "the file is empty"};
    for (const struct format *format = formats; format < formats + COUNT_OF(formats); format++)
        if (length >= format->offset + format->length &&
            memcmp(start + format->offset, format->magic, format->length) == 0)
            return *format;
    if (is_matrix_market(start))
        return (struct format){.read = read_matrix_market};
    if (strlen(start) < length)
        return (struct format){
            .refusal = "it is damaged, or in a format that is not read; save it as HDF5, .npz, a "
                       "MAT-file of version 5 or later, Matrix Market or columns of text"};
    if (is_rutherford_boeing(start))
        return (struct format){
            .refusal = "it is Rutherford-Boeing or Harwell-Boeing; download it as Matrix Market or "
                       "for MATLAB instead, or convert it with SuiteSparse's RBio"};
    return (struct format){.read = is_hypre_ij(start) ? read_hypre_ij : read_table};
}

bool read_any_format(struct contents *contents, struct stream *stream)
{
    const struct format format = format_of(stream->next, in_view(stream));
    return format.read ? format.read(contents, stream) : refuse_unread(contents, format.refusal);
}

bool read_unpacked(struct contents *contents, struct stream *packed, stream_pull *pull,
                   void *origin)
{
    enum { MOST_NESTED = 4 };
    struct task *task = contents->task;
    struct stream stream = {task, pull, origin, .depth = packed->depth + 1};
    if (stream.depth > MOST_NESTED)
        stream.is_broken =
            !REFUSE(task, "it is packed more than %d times over; unpack it", MOST_NESTED);
    else if (start_stream(&stream) && read_any_format(contents, &stream))
        drain(&stream);
    packed->is_broken |= stream.is_broken;
    free_array(&stream.buffer);
    return task->status == CGSOLVE_OK;
}
