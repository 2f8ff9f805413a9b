#include "io/formats/stream.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "io/hdf5/convert.h"

static size_t pull_from_file(struct stream *stream, void *to, size_t bytes)
{
    FILE *file = stream->origin;
    const size_t pulled = feof(file) ? 0 : fread(to, 1, bytes, file);
    if (ferror(file))
        stream->is_broken = !REFUSE(stream->task, "it cannot be read: %s", strerror(errno));
    return pulled;
}

bool open_file_stream(struct task *task, struct stream *stream)
{
    *stream = (struct stream){task, pull_from_file, .origin = fopen(task->file, "rbe")};
    if (!stream->origin)
        return FAIL(task, errno == ENOMEM ? CGSOLVE_NO_MEMORY : CGSOLVE_INVALID_FILE, "%s",
                    strerror(errno));
    struct stat status;
    stream->is_plain_file = stat(task->file, &status) == 0 && S_ISREG(status.st_mode);
    return start_stream(stream);
}

void close_file_stream(struct stream *stream)
{
    if (stream->origin)
        fclose(stream->origin);
    free_array(&stream->buffer);
}

static size_t pull_all(struct stream *stream, char *to, size_t bytes)
{
    size_t done = 0;
    for (size_t pulled = 1; done < bytes && pulled > 0 && !stream->is_broken; done += pulled)
        pulled = stream->pull(stream, to + done, bytes - done);
    return done;
}

bool start_stream(struct stream *stream)
{
    if (!make_array(stream->task, &stream->buffer, BYTES, WINDOW + 1))
        return false;
    stream->next = stream->end = stream->buffer.data;
    pull_more(stream);
    return !stream->is_broken;
}

bool pull_more(struct stream *stream)
{
    struct array *buffer = &stream->buffer;
    const size_t kept = in_view(stream);
    memmove(buffer->data, stream->next, kept);
    if ((int64_t)kept + 1 == buffer->length)
        stream->is_broken |= !grow_array(stream->task, buffer, 2 * buffer->length);
    stream->next = buffer->data;
    const size_t added = pull_all(stream, stream->next + kept, buffer->length - 1 - kept);
    stream->end = stream->next + kept + added;
    *stream->end = 0;
    return added > 0 && !stream->is_broken;
}

bool has_bytes(struct stream *stream, size_t bytes)
{
    while (in_view(stream) < bytes)
        if (!pull_more(stream))
            return false;
    return true;
}

bool read_bytes(struct stream *stream, void *to, size_t bytes)
{
    const size_t seen = bytes < in_view(stream) ? bytes : in_view(stream);
    memcpy(to, stream->next, seen);
    stream->next += seen;
    return seen + pull_all(stream, (char *)to + seen, bytes - seen) == bytes ||
           REFUSE(stream->task, TRUNCATED);
}

/* A short file that declares a great length is truncated, rather than too large. */
bool read_numbers(struct stream *stream, hid_t type, int64_t length, struct array *array)
{
    const int64_t bytes = product(length, (int64_t)H5Tget_size(type));
    if (!has_bytes(stream, bytes < WINDOW ? bytes : WINDOW))
        return REFUSE(stream->task, TRUNCATED);
    return make_array(stream->task, array, BYTES, bytes) &&
           read_bytes(stream, array->data, bytes) &&
           convert_numbers(stream->task, array, type, element_for(type));
}

void drain(struct stream *stream)
{
    do
        stream->next = stream->end;
    while (pull_more(stream));
}
