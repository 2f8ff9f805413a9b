/* Lines of numbers. The caller's locale has no effect. */
#pragma once

#include <locale.h>

#include "io/formats/contents.h"
#include "io/formats/stream.h"

enum { MAX_LINE = WINDOW - 1 };

struct lines {
    struct task *task;
    struct stream *stream;
    locale_t c_locale;
    char ending;       /* LF, or CR as on old Macs */
    bool may_be_long;  /* a whole vector may stand on one line */
    int64_t number;    /* of the line in hand, from 1 */
    char *cursor;      /* in that line, which ends with a zero */
    const char *brink; /* the end of that line, if the file ends there too */
    bool may_be_cut;   /* a number reached the brink */
};

/* Close them even after a failure. That warns the items from `first` on, if they may be cut short.
 */
bool open_lines(struct stream *stream, struct lines *lines);
bool close_lines(struct lines *lines, struct contents *contents, int first);

/* Past a byte order mark. */
const char *start_of_text(const char *bytes);

/* Both are false at the end of the file, and after a failure. The second passes over blank lines
 * and comments, which begin with %. */
bool next_line(struct lines *lines);
bool next_data_line(struct lines *lines);

#define DIGITS "0123456789"

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

/* Whether only blanks or a comment are left of the line in hand. */
bool at_line_end(struct lines *lines);

/* Whether there is another word, on this line or a later one. */
bool has_more(struct lines *lines);

/* The next word of the line, or "". */
char *next_word(struct lines *lines);

/* Whether the word, which is in the line in hand, is a number as C or Fortran writes one. */
bool parse_number(struct lines *lines, const char *word, double *number);

/* These refuse anything else. */
bool next_number(struct lines *lines, double *number);
bool next_integer(struct lines *lines, const char *noun, int64_t least, int64_t most,
                  int64_t *integer);
bool end_line(struct lines *lines);

#define REFUSE_LINE(lines, format, ...) \
    REFUSE((lines)->task, "line %" PRId64 ": " format, (lines)->number, __VA_ARGS__)
