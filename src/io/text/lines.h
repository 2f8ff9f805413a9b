/* Lines of numbers, from plain or gzipped text. The caller's locale has no effect. */
#pragma once

#include <locale.h>
#include <zlib.h>

#include "io/task.h"

enum { MAX_LINE = 65535 };

struct lines {
    struct task *task;
    gzFile file;
    locale_t c_locale;
    int64_t number; /* of the line in hand, from 1 */
    char *cursor;   /* in that line, which ends with a zero */
    char *next;     /* the text from here to `end` has been read but not handed out */
    char *end;
    char *buffer;
};

/* Takes over the descriptor, and reads the start of the file. Close it even after a failure. */
bool open_lines(struct task *task, int descriptor, struct lines *lines);
void close_lines(struct lines *lines);

/* Both are false at the end of the file, and after a failure. The second passes over blank lines
 * and comments, which begin with %. */
bool next_line(struct lines *lines);
bool next_data_line(struct lines *lines);

/* Whether only blanks or a comment are left of the line in hand. */
bool at_line_end(struct lines *lines);

/* The next word of the line, or "". */
char *next_word(struct lines *lines);

bool next_number(struct lines *lines, double *number);

#define REFUSE_LINE(lines, format, ...) \
    REFUSE((lines)->task, "line %" PRId64 ": " format, (lines)->number, __VA_ARGS__)
