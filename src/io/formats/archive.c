/* Zip and tar archives, which include NumPy's .npz and SuiteSparse's downloads, and compression. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <string.h>

#include "io/formats/formats.h"

enum { MOST_NESTED = 4 };

static bool refuse_archive(struct task *task, struct archive *archive)
{
    const char *cause = archive_error_string(archive) ? archive_error_string(archive) : "truncated";
    if (archive_errno(archive) == ENOMEM)
        return FAIL(task, CGSOLVE_NO_MEMORY, "no memory to unpack it");
    if (strcasestr(cause, "truncated"))
        return REFUSE(task, TRUNCATED);
    return REFUSE(task, "the archive is damaged or cannot be read (%.*s)",
                  (int)strcspn(cause, "\n"), cause);
}

static la_ssize_t feed_archive(struct archive *archive, void *outer, const void **bytes)
{
    (void)archive;
    struct stream *stream = outer;
    has_bytes(stream, 1);
    const la_ssize_t length = (la_ssize_t)in_view(stream);
    *bytes = stream->next;
    stream->next = stream->end;
    return stream->is_broken ? ARCHIVE_FATAL : length;
}

static size_t pull_from_archive(struct stream *stream, void *to, size_t bytes)
{
    const la_ssize_t pulled = archive_read_data(stream->origin, to, bytes);
    stream->is_broken = pulled < 0;
    return pulled < 0 ? refuse_archive(stream->task, stream->origin) : (size_t)pulled;
}

/* What is wrong with a member matters only if it is chosen. Damage to the archive always does. */
static bool read_member(struct contents *contents, struct archive *archive, int depth)
{
    const int first = contents->count;
    struct stream member = {contents->task, pull_from_archive, archive, .depth = depth};
    if (start_stream(&member))
        read_any_format(contents, &member);
    if (!member.is_broken && defer_flaw(contents, first))
        drain(&member);
    free_array(&member.buffer);
    return contents->task->status == CGSOLVE_OK;
}

/* "b" for b.txt. SuiteSparse has NAME/NAME.mtx, NAME/NAME_b.mtx and NAME/NAME_coord.mtx. */
static char *short_name(struct task *task, const char *path)
{
    const char *name = strrchr(path, '/') + 1, *folder = name - 1;
    while (folder > path && folder[-1] != '/')
        folder--;
    const size_t length = (size_t)(name - 1 - folder);
    if (length > 0 && strncmp(name, folder, length) == 0 && name[length] == '.')
        name = "A";
    else if (length > 0 && strncmp(name, folder, length) == 0 && name[length] == '_')
        name += length + 1;
    char *stem = copy_text(task, strncmp(name, "coord.", strlen("coord.")) ? name : "coordinates");
    if (stem)
        stem[strcspn(stem, ".")] = 0;
    return stem;
}

/* NumPy adds .npy to each name, and takes it off again. */
static void enter_member(struct task *task, const char *name)
{
    while (*name == '/' || strncmp(name, "./", 2) == 0)
        name++;
    const char *ending = strrchr(name, '.');
    const size_t length =
        ending > name && !strcmp(ending, ".npy") ? (size_t)(ending - name) : strlen(name);
    append(task->path, sizeof task->path, "/%.*s", (int)length, name);
}

static bool read_entry(struct contents *contents, struct archive *archive,
                       struct archive_entry *entry, int depth)
{
    struct task *task = contents->task;
    const char *name = archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "";
    if (is_among(name, NAMES("xl/workbook.xml", "content.xml")))
        return REFUSE(task, "it is a spreadsheet; save the sheet as CSV");
    if (archive_entry_filetype(entry) != AE_IFREG || strstr(name, "/._") || !strncmp(name, "._", 2))
        return true; /* macOS adds a ._NAME to each file */

    const int first = contents->count;
    const size_t outer = strlen(task->path);
    char unnamed[32] = "";
    append(unnamed, sizeof unnamed, "member%d", archive_file_count(archive));
    enter_member(task, *name ? name : unnamed);
    if (read_member(contents, archive, depth) && contents->count == first + 1 &&
        !contents->items[first]->known_as && !strcmp(contents->items[first]->path, task->path))
        contents->items[first]->known_as = short_name(task, task->path);
    task->path[outer] = 0;
    return task->status == CGSOLVE_OK;
}

static bool read_entries(struct contents *contents, struct archive *archive, int depth)
{
    struct task *task = contents->task;
    const int64_t at_hand = memory_at_hand();
    int64_t unpacked = 0;
    struct archive_entry *entry = NULL;
    for (int code; (code = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF;) {
        if (code < ARCHIVE_WARN) /* a warning is about the encoding of a name */
            return refuse_archive(task, archive);
        const int64_t bytes = archive_entry_size(entry);
        if (bytes > at_hand - unpacked)
            return FAIL(task, CGSOLVE_NO_MEMORY,
                        "too large: it unpacks to more than the %" PRId64
                        " bytes of memory at hand; unpack it, and give the files inside",
                        at_hand);
        unpacked += bytes > 0 ? bytes : 0;
        if (!read_entry(contents, archive, entry, depth))
            return false;
    }
    return true;
}

static bool read_sole_entry(struct contents *contents, struct archive *archive, int depth)
{
    struct archive_entry *entry = NULL;
    if (archive_read_next_header(archive, &entry) != ARCHIVE_OK)
        return refuse_archive(contents->task, archive);
    return read_member(contents, archive, depth);
}

static bool unpack(struct contents *contents, struct stream *stream, bool has_members)
{
    struct task *task = contents->task;
    if (stream->depth == MOST_NESTED)
        return REFUSE(task, "it is packed more than %d times over; unpack it", MOST_NESTED);
    struct archive *archive = archive_read_new();
    if (!archive)
        return FAIL(task, CGSOLVE_NO_MEMORY, "no memory to unpack it");
    if (has_members) {
        archive_read_support_format_tar(archive);
        archive_read_support_format_zip_streamable(archive);
    } else {
        archive_read_support_filter_gzip(archive);
        archive_read_support_filter_bzip2(archive);
        archive_read_support_filter_xz(archive);
        archive_read_support_filter_zstd(archive);
        archive_read_support_format_raw(archive);
    }
    if (archive_read_open(archive, stream, NULL, feed_archive, NULL) != ARCHIVE_OK)
        refuse_archive(task, archive);
    else
        (has_members ? read_entries : read_sole_entry)(contents, archive, stream->depth + 1);
    archive_read_free(archive);
    if (task->status == CGSOLVE_OK)
        drain(stream);
    stream->is_broken |= task->status != CGSOLVE_OK;
    return !stream->is_broken;
}

bool read_archive(struct contents *contents, struct stream *stream)
{
    return unpack(contents, stream, true);
}

bool read_compressed(struct contents *contents, struct stream *stream)
{
    return unpack(contents, stream, false);
}
