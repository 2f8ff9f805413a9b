/* The names of files and objects may hold any bytes. These make text of them, by writing a byte
 * that does not fit as \xNN. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_TEXT = 16384 };

struct text {
    char chars[LONGEST_TEXT];
};

/* The length of the UTF-8 character that `bytes` begins with, or 0 if it is not a valid one. */
static inline int decode_utf8(const unsigned char *bytes, unsigned *code)
{
    static const unsigned least_of_length[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    *code = bytes[0];
    if (*code < 0x80)
        return 1;
    if (*code < 0xc0 || *code >= 0xf8)
        return 0;

    const int length = *code < 0xe0 ? 2 : *code < 0xf0 ? 3 : 4;
    *code &= 0x7fU >> length;
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    const bool is_surrogate = *code >= 0xd800 && *code < 0xe000;
    return *code >= least_of_length[length] && *code <= 0x10ffff && !is_surrogate ? length : 0;
}

static inline bool is_control(unsigned code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0);
}

static inline struct text escape(const char *bytes, bool controls_too)
{
    struct text text = {""};
    const unsigned char *in = (const unsigned char *)bytes;
    for (int used = 0; *in && used + sizeof "\\xNN" <= sizeof text.chars;) {
        unsigned code;
        const int length = decode_utf8(in, &code);
        if (length == 0 || (controls_too && is_control(code))) {
            used += snprintf(text.chars + used, sizeof text.chars - used, "\\x%02x", *in++);
        } else {
            memcpy(text.chars + used, in, length);
            used += length;
            in += length;
        }
    }
    return text;
}

/* Valid UTF-8, as JSON and a result file need. */
static inline struct text as_unicode(const char *bytes)
{
    return escape(bytes, false);
}

/* The same without control characters, which would break a line or command the terminal. */
static inline struct text as_one_line(const char *bytes)
{
    return escape(bytes, true);
}
