/* The result file, which docs/result-file.md describes. */
#pragma once

/* Its attribute `format`, which tells it from other HDF5 files. */
#define RESULT_FORMAT "cgsolve solution"
