#include "io/text/unsupported.h"

#include <string.h>

#include "io/task.h"

#define MAGIC(offset, bytes) offset, bytes, sizeof(bytes) - 1

static const struct {
    size_t offset;
    const char *magic;
    size_t length;
    const char *description;
} formats[] = {
    {MAGIC(0, "\x89HDF"), "it is HDF5, but gzipped, piped or truncated; give the whole plain file"},
    {MAGIC(0, "MATLAB 7.3"), "it is a MAT-file, but gzipped, piped or truncated"},
    {MAGIC(0, "MATLAB 5"), "it is an old MAT-file, not HDF5; save it with -v7.3 in MATLAB, or "
                           "with -hdf5 in Octave"},
    {MAGIC(0, "# Created by Octave"), "it is an Octave text file; save it with -hdf5"},
    {MAGIC(0, "Octave-1"), "it is an Octave binary file; save it with -hdf5"},
    {MAGIC(0, "PK\3\4"), "it is a zip archive, such as NumPy's .npz; save the arrays with h5py"},
    {MAGIC(0, "\x93NUMPY"), "it is a NumPy .npy file; save the array with h5py"},
    {MAGIC(0, "\x80\4"), "it is a Python pickle; save the arrays with h5py"},
    {MAGIC(0, "\x80\5"), "it is a Python pickle; save the arrays with h5py"},
    {MAGIC(0, "CDF"), "it is classic netCDF, not HDF5; convert it with nccopy -k nc4"},
    {MAGIC(0, "\x0e\3\x13\1"), "it is HDF4; convert it with h4toh5"},
    {MAGIC(0, "\0\x12\x7b"), "it is a PETSc binary file; save it as HDF5 or Matrix Market"},
    {MAGIC(257, "ustar"), "it is a tar archive; unpack it, and give the file inside"},
    {MAGIC(0, "BZh"), "it is compressed with bzip2; unpack it first"},
    {MAGIC(0, "\xfd\x37zXZ"), "it is compressed with xz; unpack it first"},
    {MAGIC(0, "\x28\xb5\x2f\xfd"), "it is compressed with zstd; unpack it first"},
    {MAGIC(0, "\xff\xfe"), "it is UTF-16 text; save it as ASCII or UTF-8"},
    {MAGIC(0, "\xfe\xff"), "it is UTF-16 text; save it as ASCII or UTF-8"},
    {MAGIC(0, "version https://git-lfs"), "it is a Git LFS pointer; run git lfs pull"},
};

const char *describe_unsupported(const char *start, size_t length)
{
    if (length == 0)
        return "the file is empty";
    for (int k = 0; k < COUNT_OF(formats); k++)
        if (length >= formats[k].offset + formats[k].length &&
            memcmp(start + formats[k].offset, formats[k].magic, formats[k].length) == 0)
            return formats[k].description;
    return "it is neither HDF5 nor Matrix Market, whose first line begins with %%MatrixMarket";
}
