#include "io/formats/mat_frames.h"

#include <matio.h>
#include <string.h>
#include <zlib.h>

enum { HEADER_BYTES = 128 };

struct tag {
    uint32_t type, bytes;
};

struct frames {
    struct stream *stream;
    bool is_swapped;
    int64_t unpacked, at_hand;
};

static struct tag tag_at(const struct frames *frames, const void *bytes)
{
    struct tag tag;
    memcpy(&tag, bytes, sizeof tag);
    return frames->is_swapped
               ? (struct tag){__builtin_bswap32(tag.type), __builtin_bswap32(tag.bytes)}
               : tag;
}

static bool count_unpacked(struct frames *frames, struct tag tag)
{
    frames->unpacked += tag.bytes;
    return frames->unpacked < frames->at_hand ||
           FAIL(frames->stream->task, CGSOLVE_NO_MEMORY,
                "too large: it unpacks to more than the %" PRId64 " bytes of memory at hand",
                frames->at_hand);
}

/* Puts the next piece of the frame in z. False if the file ends first. */
static bool take_piece(struct stream *stream, uint32_t *left, z_stream *z)
{
    if (!has_bytes(stream, 1))
        return REFUSE(stream->task, TRUNCATED);
    z->next_in = (Bytef *)stream->next;
    z->avail_in = in_view(stream) < *left ? in_view(stream) : *left;
    stream->next += z->avail_in;
    *left -= z->avail_in;
    return true;
}

/* What it unpacks to begins with the variable's own tag. */
static bool check_compressed(struct frames *frames, uint32_t *left)
{
    Bytef piece[WINDOW];
    struct tag inner = {.bytes = 0};
    z_stream z = {.next_out = piece, .avail_out = sizeof inner};
    int code = inflateInit(&z);
    while (code == Z_OK && z.total_out <= sizeof inner + inner.bytes) {
        if (z.avail_in == 0 && *left > 0 && !take_piece(frames->stream, left, &z))
            break;
        code = inflate(&z, Z_NO_FLUSH);
        if (z.avail_out > 0)
            continue;
        if (z.total_out == sizeof inner) {
            inner = tag_at(frames, piece);
            if (!count_unpacked(frames, inner))
                break;
        }
        z.next_out = piece;
        z.avail_out = sizeof piece;
    }
    inflateEnd(&z);
    return (code == Z_STREAM_END && frames->stream->task->status == CGSOLVE_OK) ||
           REFUSE(frames->stream->task, "the file is damaged: a variable does not unpack");
}

static bool check_frame(struct frames *frames)
{
    char bytes[sizeof(struct tag)];
    if (!read_bytes(frames->stream, bytes, sizeof bytes))
        return false;
    struct tag tag = tag_at(frames, bytes);
    if (tag.type != MAT_T_MATRIX && tag.type != MAT_T_COMPRESSED)
        return REFUSE(frames->stream->task, "the file is damaged: it holds what is no variable");
    bool whole = tag.type == MAT_T_MATRIX ? count_unpacked(frames, tag)
                                          : check_compressed(frames, &tag.bytes);
    for (z_stream skipped; whole && tag.bytes > 0;)
        whole = take_piece(frames->stream, &tag.bytes, &skipped);
    return whole;
}

bool check_mat_frames(struct stream *stream, int *count)
{
    uint16_t header[HEADER_BYTES / 2];
    if (!read_bytes(stream, header, sizeof header))
        return false;
    struct frames frames = {stream, header[COUNT_OF(header) - 1] != ('M' << CHAR_BIT | 'I'),
                            .at_hand = memory_at_hand()};
    for (*count = 0; has_bytes(stream, 1); ++*count)
        if (!check_frame(&frames))
            return false;
    return !stream->is_broken;
}
