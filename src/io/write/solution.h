/* The result file, which docs/result-file.md describes. */
#ifndef IO_WRITE_SOLUTION_H
#define IO_WRITE_SOLUTION_H

/* Its attribute `format`, which tells it from other HDF5 files. */
#define RESULT_FORMAT "cgsolve solution"

#endif
