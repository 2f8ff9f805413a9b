/* Bytes that are read once, from start to end: those of a file, a pipe or an archive's member. */
#pragma once

#include "io/array.h"

enum { WINDOW = 1 << 16 }; /* bytes that can be looked at before they are read */

struct stream;

/* Gives up to `bytes`, and none at the end. If it fails the task, it marks the stream as broken. */
typedef size_t stream_pull(struct stream *stream, void *to, size_t bytes);

struct stream {
    struct task *task;
    stream_pull *pull;
    void *origin;
    bool is_broken; /* a pull has failed */
    bool is_plain_file;
    int depth; /* of the archives around it */

    struct array buffer;
    char *next, *end; /* pulled but not yet read; a zero follows */
};

/* Opens task->file. Close it even after a failure. */
bool open_file_stream(struct task *task, struct stream *stream);
void close_file_stream(struct stream *stream);

/* For any other origin: set the first three members and call this. Free the buffer afterwards. */
bool start_stream(struct stream *stream);

static inline size_t in_view(const struct stream *stream)
{
    return (size_t)(stream->end - stream->next);
}

/* Brings more into view, and may move what is there. False if nothing came. */
bool pull_more(struct stream *stream);

/* Whether that many bytes are left. They are then in view. */
bool has_bytes(struct stream *stream, size_t bytes);

/* Refuses a stream that has fewer. */
bool read_bytes(struct stream *stream, void *to, size_t bytes);

/* Reads `length` numbers of an HDF5 type into a new array: see convert_numbers. */
bool read_numbers(struct stream *stream, hid_t type, int64_t length, struct array *array);

/* Reads to the end, where any checksum is. */
void drain(struct stream *stream);
