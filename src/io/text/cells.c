#include "io/text/cells.h"

#include <stdlib.h>
#include <string.h>

static bool begins_words(const char *text)
{
    return !strchr(DIGITS "+-.\"", *text);
}

/* What one line says of the separator. */
struct signs {
    bool has_semicolon, has_comma;
    bool comma_parts; /* one of them cannot be within a number */
};

static struct signs signs_in(const char *line, const char *end)
{
    struct signs signs = {0};
    const bool is_words = begins_words(line);
    bool is_quoted = false, word_has_mark = false;
    for (const char *c = line; c < end; c++) {
        is_quoted ^= *c == '"';
        if (is_quoted ||
            (is_words && *c == ',' && is_blank(c[1]) && !is_digit(c[2]))) /* or a title's */
            continue;
        signs.has_semicolon |= *c == ';';
        signs.has_comma |= *c == ',';
        signs.comma_parts |= *c == ',' && (c == line || !is_digit(c[-1]) || !is_digit(c[1]));
        if (*c == ',' || *c == '.')
            signs.comma_parts |= word_has_mark && signs.has_comma;
        word_has_mark = !is_blank(*c) && (word_has_mark || *c == ',' || *c == '.');
    }
    return signs;
}

/* Most lines decide, as a title may have anything in it. */
struct dialect dialect_of(const char *start)
{
    int lines = 0, with_semicolons = 0, with_commas = 0, with_tabs = 0;
    bool comma_parts = false;
    for (const char *line = start, *end; *(line += strspn(line, " \t\r\n")); line = end) {
        end = line + strcspn(line, "\r\n");
        if (*line == '#' || *line == '%' || (!*end && lines > 0)) /* the view may end in a line */
            continue;
        const struct signs signs = signs_in(line, end);
        lines++;
        with_semicolons += signs.has_semicolon;
        with_commas += signs.has_comma;
        with_tabs += memchr(line, '\t', end - line) != NULL;
        comma_parts |= signs.comma_parts;
    }
    if (2 * with_semicolons > lines)
        return (struct dialect){';', .rules_out_thousands = true, .rules_out_pairs = true};
    if (2 * with_commas > lines && comma_parts)
        return (struct dialect){',', .rules_out_pairs = true};
    return (struct dialect){.has_tabs = 2 * with_tabs > lines};
}

/* A spreadsheet's errors, such as #N/A and #DIV/0!, are no comments. */
static bool is_comment(const char *text)
{
    const size_t length = strspn(text + 1, "ADEFILMNRUV/0");
    const bool is_error = strncmp(text, "#N/A", 4) == 0 ||
                          (length > 2 && (text[length + 1] == '!' || text[length + 1] == '?'));
    return *text == '%' || !is_error;
}

char *next_cell(struct lines *lines, const struct dialect *dialect)
{
    if (at_line_end(lines) || (*lines->cursor == '#' && is_comment(lines->cursor)))
        return NULL;
    char *cell = lines->cursor, *end = cell;
    const int separator = dialect->has_tabs && begins_words(cell) ? '\t' : dialect->separator;
    for (bool is_quoted = false; *end; end++) {
        is_quoted ^= *end == '"';
        if (!is_quoted && (separator ? *end == separator : is_blank(*end)))
            break;
        if (!is_quoted && *end == '#' && end > cell && is_blank(end[-1]))
            break;
    }
    lines->cursor = *end == '#' ? end : end + (*end != 0);
    while (end > cell && (is_blank(end[-1]) || end[-1] == '"'))
        end--;
    *end = 0;
    return cell + strspn(cell, "\" \t");
}

/* A mark for thousands has three digits after it, and a number of at most three before. */
static bool may_mark_thousands(const char *cell, const char *comma)
{
    const char *whole = cell + strspn(cell, "+-");
    return strspn(comma + 1, DIGITS) == 3 && !comma[4] && comma - whole <= 3 && *whole != '0';
}

/* No integer is spelt 05 or -0, and a long one is likely only after the number of its row. */
static bool may_be_pair(const char *cell, const char *comma, bool counts_on)
{
    enum { MOST_IN_A_COUNT = 6 };
    const size_t decimals = strspn(comma + 1, DIGITS);
    return (decimals <= MOST_IN_A_COUNT || counts_on) && (decimals < 2 || comma[1] != '0') &&
           strncmp(cell, "-0,", 3) != 0;
}

static void note_comma(struct dialect *dialect, const char *cell, const char *comma, bool is_quoted)
{
    const double whole = (double)strtol(cell, NULL, 10);
    const bool counts_on =
        whole == dialect->last_whole + 1 || (!dialect->line_with_comma && whole == 0);
    dialect->last_whole = whole;
    dialect->rules_out_thousands |= !may_mark_thousands(cell, comma);
    dialect->rules_out_pairs |= is_quoted || !may_be_pair(cell, comma, counts_on);
}

bool parse_cell(struct lines *lines, struct dialect *dialect, char *cell, double *number)
{
    char *mark = strpbrk(cell, ".,");
    const bool is_comma = mark && *mark == ',';
    if (is_comma)
        *mark = '.';
    const bool parsed = parse_number(lines, cell, number);
    if (is_comma)
        *mark = ',';
    if (!parsed)
        return false;
    if (is_comma)
        note_comma(dialect, cell, mark, cell != lines->stream->buffer.data && cell[-1] == '"');
    int64_t *line = is_comma ? &dialect->line_with_comma : &dialect->line_with_point;
    if (mark && !*line)
        *line = lines->number;
    dialect->rules_out_pairs |= !mark;
    return true;
}

bool check_commas(struct task *task, const struct dialect *dialect, int64_t columns)
{
    const int64_t line = dialect->line_with_comma;
    if (line && dialect->line_with_point)
        return REFUSE(task,
                      "a number in line %" PRId64 " has a comma, and one in line %" PRId64
                      " a point; save them with one decimal mark, and none for thousands",
                      line, dialect->line_with_point);
    if (line && !dialect->rules_out_pairs && columns == 1)
        return REFUSE(task,
                      "line %" PRId64 ": it is ambiguous whether the comma is a decimal mark or "
                      "parts two numbers; use a decimal point, or put a blank after it",
                      line);
    return !line || dialect->rules_out_thousands ||
           REFUSE(task,
                  "line %" PRId64 ": it is ambiguous whether the comma is a decimal mark or stands "
                  "for thousands; use a decimal point, and no mark for thousands",
                  line);
}
