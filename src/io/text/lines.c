#include "io/text/lines.h"

#include <stdlib.h>
#include <string.h>

const char *start_of_text(const char *bytes)
{
    while (strncmp(bytes, "\xef\xbb\xbf", 3) == 0)
        bytes += 3;
    return bytes;
}

bool open_lines(struct stream *stream, struct lines *lines)
{
    stream->next = (char *)start_of_text(stream->next);
    *lines = (struct lines){.task = stream->task,
                            .stream = stream,
                            .c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0),
                            .ending = '\n',
                            .cursor = stream->end};
    const char *first_cr = strchr(stream->next, '\r');
    if (first_cr && first_cr[1] && !strchr(stream->next, '\n'))
        lines->ending = '\r';
    return lines->c_locale || FAIL(lines->task, CGSOLVE_NO_MEMORY, "no memory to read it");
}

bool close_lines(struct lines *lines, struct contents *contents, int first)
{
    if (lines->c_locale)
        freelocale(lines->c_locale);
    if (lines->may_be_cut && lines->task->status == CGSOLVE_OK)
        warn_of(
            contents, first,
            "the last line has no end, so the file may have been cut short within its last number");
    return lines->task->status == CGSOLVE_OK;
}

bool next_line(struct lines *lines)
{
    struct stream *stream = lines->stream;
    lines->number++;
    char *stop;
    while (!(stop = memchr(stream->next, lines->ending, in_view(stream)))) {
        if (in_view(stream) > MAX_LINE && *stream->next == '%')
            stream->end = stream->next + 1; /* a comment of any length shrinks to its mark */
        else if (in_view(stream) > MAX_LINE && !lines->may_be_long)
            return REFUSE_LINE(lines, "longer than the limit of %d bytes", MAX_LINE);
        if (!pull_more(stream))
            break;
    }
    lines->cursor = in_view(stream) ? stream->next : stream->end;
    if (lines->task->status != CGSOLVE_OK || in_view(stream) == 0)
        return false;
    lines->brink = stop ? NULL : stream->end;
    stream->next = stop ? stop + 1 : stream->end;
    stop = stop ? stop : stream->end;
    *stop = 0;
    return lines->cursor + strlen(lines->cursor) == stop ||
           REFUSE_LINE(lines, "%s", "a zero byte, so the file is damaged or incomplete");
}

bool at_line_end(struct lines *lines)
{
    while (is_blank(*lines->cursor))
        lines->cursor++;
    return *lines->cursor == 0 || *lines->cursor == '%';
}

bool next_data_line(struct lines *lines)
{
    while (next_line(lines))
        if (!at_line_end(lines))
            return true;
    return false;
}

bool has_more(struct lines *lines)
{
    return !at_line_end(lines) || next_data_line(lines);
}

char *next_word(struct lines *lines)
{
    at_line_end(lines);
    char *word = lines->cursor;
    while (*lines->cursor && !is_blank(*lines->cursor))
        lines->cursor++;
    if (*lines->cursor)
        *lines->cursor++ = 0;
    return word;
}

/* Two of every three numbers are indices, for which strtod is needlessly slow. */
static const char *parse_digits(const char *word, double *number)
{
    enum { EXACT_DIGITS = 15 };
    int64_t value = 0;
    int k = 0;
    for (; k < EXACT_DIGITS && is_digit(word[k]); k++)
        value = 10 * value + (word[k] - '0');
    *number = (double)value;
    return word + k;
}

/* Fortran's exponent begins with a D, or with no letter if it has three digits. */
static const char *parse_fortran(const struct lines *lines, const char *word, const char *exponent,
                                 double *number)
{
    const bool has_letter = *exponent == 'D' || *exponent == 'd';
    const bool is_long =
        (*exponent == '+' || *exponent == '-') && strlen(exponent) == 4 && strchr(word, '.');
    char spelt[128] = "", *rest = NULL;
    if (!(has_letter || is_long) || !append(spelt, sizeof spelt, "%.*se%s", (int)(exponent - word),
                                            word, exponent + has_letter))
        return exponent;
    *number = strtod_l(spelt, &rest, lines->c_locale);
    return *rest ? exponent : strchr(exponent, 0);
}

bool parse_number(struct lines *lines, const char *word, double *number)
{
    const char *rest = parse_digits(word, number);
    if (*rest)
        *number = strtod_l(word, (char **)&rest, lines->c_locale);
    if (*rest)
        rest = parse_fortran(lines, word, rest, number);
    if (*rest || rest == word)
        return false;
    lines->may_be_cut = rest == lines->brink;
    return true;
}

bool next_number(struct lines *lines, double *number)
{
    if (at_line_end(lines))
        return REFUSE_LINE(lines, "%s", "too few numbers, so the line is incomplete");
    const char *word = next_word(lines);
    return parse_number(lines, word, number) ||
           REFUSE_LINE(lines, "\"%.40s\" is not a number%s", word,
                       strpbrk(word, ",;") ? "; use a decimal point, and blanks between numbers"
                                           : "");
}

bool next_integer(struct lines *lines, const char *noun, int64_t least, int64_t most,
                  int64_t *integer)
{
    double number;
    if (!next_number(lines, &number))
        return false;
    if (!is_whole(number))
        return REFUSE_LINE(lines, "the %s %g is not an integer in range", noun, number);
    *integer = (int64_t)number;
    return (*integer >= least && *integer <= most) ||
           REFUSE_LINE(lines, "the %s %" PRId64 " is outside the range %" PRId64 " to %" PRId64,
                       noun, *integer, least, most);
}

bool end_line(struct lines *lines)
{
    return at_line_end(lines) ||
           REFUSE_LINE(lines, "\"%.40s\" is one number more than the format calls for",
                       next_word(lines));
}
