/* The names of files and objects may hold any bytes. These make text of them, by writing a byte
 * that does not fit as \xNN. */
#pragma once

enum { LONGEST_TEXT = 16384 };

struct text {
    char chars[LONGEST_TEXT];
};

/* Valid UTF-8, as JSON needs. */
struct text as_unicode(const char *bytes);

/* The same without control characters, which would break a line or command the terminal. */
struct text as_one_line(const char *bytes);
