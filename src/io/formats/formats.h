/* The formats other than HDF5. Each reader adds what it finds to the contents. */
#pragma once

#include "io/formats/contents.h"
#include "io/formats/stream.h"

typedef bool format_reader(struct contents *contents, struct stream *stream);

/* Picks one of the others by the first bytes. */
format_reader read_any_format;

/* The same for what `pull` unpacks from `packed`, which is broken if that is. */
bool read_unpacked(struct contents *contents, struct stream *packed, stream_pull *pull,
                   void *origin);

#define GZIP_MAGIC "\x1f\x8b"

format_reader read_archive, read_compressed, read_gzip, read_mat_file, read_npy, read_petsc;
format_reader read_matrix_market, read_hypre_ij, read_table;

/* For the formats that begin with no fixed bytes. `start` ends with a zero. */
bool is_matrix_market(const char *start);
bool is_hypre_ij(const char *start);
