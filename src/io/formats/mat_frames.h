/* matio reads a MAT-file that is cut short or fails its checksums without a word, and allocates
 * whatever one declares. So the variables' outer frames are checked first. */
#pragma once

#include "io/formats/stream.h"

/* Reads the whole stream, and counts the variables. */
bool check_mat_frames(struct stream *stream, int *count);
