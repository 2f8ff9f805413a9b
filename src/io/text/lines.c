#include "io/text/lines.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Moves the unread text to the front and fills the buffer behind it. False if nothing came. */
static bool refill(struct lines *lines)
{
    const size_t kept = (size_t)(lines->end - lines->next);
    memmove(lines->buffer, lines->next, kept);
    const int added = gzread(lines->file, lines->buffer + kept, (unsigned)(MAX_LINE + 1 - kept));
    lines->next = lines->buffer;
    lines->end = lines->buffer + kept + (added > 0 ? added : 0);
    *lines->end = 0;

    int code = Z_OK;
    const char *cause = gzerror(lines->file, &code);
    if (code == Z_BUF_ERROR)
        return REFUSE(lines->task, "the file is truncated; copy or save it again");
    if (code == Z_MEM_ERROR)
        return FAIL(lines->task, CGSOLVE_NO_MEMORY, "no memory to unpack it");
    if (code != Z_OK)
        return REFUSE(lines->task, "the file is damaged or cannot be read (%s)", cause);
    return added > 0;
}

bool open_lines(struct task *task, int descriptor, struct lines *lines)
{
    *lines = (struct lines){.task = task,
                            .file = gzdopen(descriptor, "rb"),
                            .c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0),
                            .buffer = allocate(task, MAX_LINE + 2)};
    if (!lines->file)
        close(descriptor);
    if (!lines->file || !lines->c_locale || !lines->buffer)
        return FAIL(task, CGSOLVE_NO_MEMORY, "no memory to read it");
    lines->cursor = lines->next = lines->end = lines->buffer;
    refill(lines);
    return task->status == CGSOLVE_OK;
}

void close_lines(struct lines *lines)
{
    gzclose(lines->file);
    if (lines->c_locale)
        freelocale(lines->c_locale);
    free(lines->buffer);
}

bool next_line(struct lines *lines)
{
    lines->number++;
    char *stop;
    while (!(stop = memchr(lines->next, '\n', (size_t)(lines->end - lines->next)))) {
        if (lines->end - lines->next > MAX_LINE) {
            if (*lines->next != '%')
                return REFUSE_LINE(lines, "longer than the limit of %d bytes", MAX_LINE);
            lines->end = lines->next + 1; /* a comment of any length shrinks to its mark */
        }
        if (!refill(lines))
            break;
    }
    if (lines->task->status != CGSOLVE_OK || lines->next == lines->end)
        return false;
    lines->cursor = lines->next;
    lines->next = stop ? stop + 1 : lines->end;
    stop = stop ? stop : lines->end;
    *stop = 0;
    return lines->cursor + strlen(lines->cursor) == stop ||
           REFUSE_LINE(lines, "%s", "a zero byte, so the file is damaged or incomplete");
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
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
static bool parse_digits(const char *word, double *number)
{
    enum { EXACT_DIGITS = 15 };
    int64_t value = 0;
    int k = 0;
    for (; k < EXACT_DIGITS && word[k] >= '0' && word[k] <= '9'; k++)
        value = 10 * value + (word[k] - '0');
    *number = (double)value;
    return word[k] == 0;
}

bool next_number(struct lines *lines, double *number)
{
    if (at_line_end(lines))
        return REFUSE_LINE(lines, "%s", "too few numbers, so the line is incomplete");
    char *word = next_word(lines), *rest;
    if (parse_digits(word, number))
        return true;
    *number = strtod_l(word, &rest, lines->c_locale);
    if (*rest == 'D' || *rest == 'd') { /* Fortran's exponent */
        char *letter = rest;
        const char original = *letter;
        *letter = 'e';
        *number = strtod_l(word, &rest, lines->c_locale);
        *letter = original;
    }
    return *rest == 0 ||
           REFUSE_LINE(lines, "\"%.40s\" is not a number%s", word,
                       strpbrk(word, ",;") ? "; use a decimal point, and blanks between numbers"
                                           : "");
}
