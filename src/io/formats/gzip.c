/* gzip, through zlib. libarchive would unpack it too, but skips the checksum. */
#include <string.h>
#include <zlib.h>

#include "io/formats/formats.h"

struct inflater {
    z_stream zlib;
    struct stream *packed;
    bool has_ended;
};

static bool refuse_code(struct task *task, const z_stream *zlib, int code)
{
    if (code == Z_MEM_ERROR)
        return FAIL(task, CGSOLVE_NO_MEMORY, "no memory to unpack it");
    if (code == Z_BUF_ERROR)
        return REFUSE(task, TRUNCATED);
    return REFUSE(task, "the file is damaged (%s)", zlib->msg ? zlib->msg : zError(code));
}

/* bgzip and cat put several gzip files one after another. */
static bool has_next_part(struct stream *packed)
{
    return has_bytes(packed, 2) && memcmp(packed->next, GZIP_MAGIC, 2) == 0;
}

static size_t pull_inflated(struct stream *stream, void *to, size_t bytes)
{
    struct inflater *inflater = stream->origin;
    struct stream *packed = inflater->packed;
    z_stream *zlib = &inflater->zlib;
    zlib->next_out = to;
    zlib->avail_out = bytes < INT_MAX ? (uInt)bytes : INT_MAX;
    while (zlib->avail_out > 0 && !inflater->has_ended && !stream->is_broken) {
        has_bytes(packed, 1);
        zlib->next_in = (Bytef *)packed->next;
        zlib->avail_in = (uInt)in_view(packed);
        const int code = inflate(zlib, Z_NO_FLUSH);
        packed->next = (char *)zlib->next_in;
        if (code == Z_STREAM_END)
            inflater->has_ended = !has_next_part(packed) || inflateReset(zlib) != Z_OK;
        else if (code != Z_OK)
            stream->is_broken = !refuse_code(stream->task, zlib, code);
    }
    stream->is_broken |= packed->is_broken;
    return (size_t)(zlib->next_out - (Bytef *)to);
}

bool read_gzip(struct contents *contents, struct stream *stream)
{
    enum { WITH_GZIP_HEADER = 16 };
    struct inflater inflater = {.packed = stream};
    const int code = inflateInit2(&inflater.zlib, WITH_GZIP_HEADER + MAX_WBITS);
    const bool read = code == Z_OK ? read_unpacked(contents, stream, pull_inflated, &inflater)
                                   : refuse_code(contents->task, &inflater.zlib, code);
    inflateEnd(&inflater.zlib);
    return read;
}
