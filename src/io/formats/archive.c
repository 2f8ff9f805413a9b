/* Zip and tar archives, which include NumPy's .npz and SuiteSparse's downloads, and compression. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <string.h>

#include "io/formats/formats.h"

static bool refuse_archive(struct stream *stream, struct archive *archive)
{
    struct task *task = stream->task;
    stream->is_broken = true;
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
    return pulled < 0 ? refuse_archive(stream, stream->origin) : (size_t)pulled;
}

static void drop_ending(char *name, const char *const *endings)
{
    char *dot = strrchr(name, '.');
    if (dot && is_among(dot + 1, endings))
        *dot = 0;
}

/* "b" for b.txt, but not for b.txt.bak. SuiteSparse has NAME/NAME.mtx, NAME/NAME_b.mtx and
 * NAME/NAME_coord.mtx. */
static char *short_name(struct task *task, const char *path)
{
    const char *name = strrchr(path, '/') + 1, *folder = name - 1;
    while (folder > path && folder[-1] != '/')
        folder--;
    const size_t length = (size_t)(name - 1 - folder);
    if (length > 1 && strncmp(name, folder, length) == 0) {
        const char *rest = name + length;
        if (strcmp(rest, ".mtx") == 0)
            name = "A";
        else if (*rest == '_')
            name = strcmp(rest, "_coord.mtx") == 0 ? "coordinates" : rest + 1;
    }
    char *stem = copy_text(task, name);
    if (stem) {
        drop_ending(stem, NAMES("gz", "bz2", "xz", "zst"));
        drop_ending(stem, NAMES("txt", "csv", "tsv", "dat", "asc", "out", "mtx", "mm", "npy", "bin",
                                "petsc", "mat", "h5", "00000"));
    }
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

static bool is_link(struct archive_entry *entry)
{
    return archive_entry_filetype(entry) == AE_IFLNK || archive_entry_hardlink(entry);
}

/* What is wrong with a member matters only if it is chosen. Damage to the archive always does. */
static bool read_member(struct contents *contents, struct stream *stream, struct archive *archive,
                        struct archive_entry *entry)
{
    const int first = contents->count;
    if (is_link(entry))
        refuse_unread(contents, "it is a link; unpack the archive, or name what it leads to");
    else
        read_unpacked(contents, stream, pull_from_archive, archive);
    return !stream->is_broken && defer_flaw(contents, first);
}

static bool read_entry(struct contents *contents, struct stream *stream, struct archive *archive,
                       struct archive_entry *entry)
{
    struct task *task = contents->task;
    const char *name = archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "";
    if (is_among(name, NAMES("xl/workbook.xml", "content.xml")))
        return refuse_unread(contents, "it is a spreadsheet; save the sheet as CSV");
    const bool is_from_macos = strstr(name, "/._") || strncmp(name, "._", 2) == 0;
    if (is_from_macos || (archive_entry_filetype(entry) != AE_IFREG && !is_link(entry)))
        return true;

    const int first = contents->count;
    const size_t outer = strlen(task->path);
    char unnamed[32] = "";
    append(unnamed, sizeof unnamed, "member%d", archive_file_count(archive));
    enter_member(task, *name ? name : unnamed);
    if (read_member(contents, stream, archive, entry) && contents->count == first + 1 &&
        !contents->items[first]->known_as && !strcmp(contents->items[first]->path, task->path))
        contents->items[first]->known_as = short_name(task, task->path);
    task->path[outer] = 0;
    return task->status == CGSOLVE_OK;
}

/* libarchive lets a tar end after any member, without the block of zeros that marks its end. */
static bool is_cut_between_members(struct archive *archive)
{
    return (archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
           archive_filter_bytes(archive, 0) == archive_read_header_position(archive);
}

static bool read_entries(struct contents *contents, struct stream *stream, struct archive *archive)
{
    struct task *task = contents->task;
    const int64_t at_hand = memory_at_hand();
    int64_t unpacked = 0;
    struct archive_entry *entry = NULL;
    for (int code; (code = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF;) {
        if (code < ARCHIVE_WARN) /* a warning is about the encoding of a name */
            return refuse_archive(stream, archive);
        const int64_t bytes = archive_entry_size(entry);
        if (bytes > at_hand - unpacked)
            return FAIL(task, CGSOLVE_NO_MEMORY,
                        "too large: it unpacks to more than the %" PRId64
                        " bytes of memory at hand; unpack it, and give the files inside",
                        at_hand);
        unpacked += bytes > 0 ? bytes : 0;
        if (!read_entry(contents, stream, archive, entry))
            return false;
    }
    return !is_cut_between_members(archive) || refuse_archive(stream, archive);
}

/* libarchive gives names in the thread's encoding, and none if that lacks their letters. */
static bool read_named_entries(struct contents *contents, struct stream *stream,
                               struct archive *archive)
{
    const locale_t utf_8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    const locale_t callers = uselocale(utf_8);
    const bool read = read_entries(contents, stream, archive);
    uselocale(callers);
    if (utf_8)
        freelocale(utf_8);
    return read;
}

static bool read_sole_entry(struct contents *contents, struct stream *stream,
                            struct archive *archive)
{
    struct archive_entry *entry = NULL;
    if (archive_read_next_header(archive, &entry) != ARCHIVE_OK)
        return refuse_archive(stream, archive);
    return read_unpacked(contents, stream, pull_from_archive, archive);
}

static bool unpack(struct contents *contents, struct stream *stream, bool has_members)
{
    struct archive *archive = archive_read_new();
    if (!archive)
        return FAIL(contents->task, CGSOLVE_NO_MEMORY, "no memory to unpack it");
    if (has_members) {
        archive_read_support_format_tar(archive);
        archive_read_support_format_zip_streamable(archive);
    } else {
        archive_read_support_filter_bzip2(archive);
        archive_read_support_filter_xz(archive);
        archive_read_support_filter_zstd(archive);
        archive_read_support_format_raw(archive);
    }
    const bool read =
        archive_read_open(archive, stream, NULL, feed_archive, NULL) == ARCHIVE_OK
            ? (has_members ? read_named_entries : read_sole_entry)(contents, stream, archive)
            : refuse_archive(stream, archive);
    archive_read_free(archive);
    return read;
}

bool read_archive(struct contents *contents, struct stream *stream)
{
    return unpack(contents, stream, true);
}

bool read_compressed(struct contents *contents, struct stream *stream)
{
    return unpack(contents, stream, false);
}
