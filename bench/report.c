#include "report.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "generate/require.h"

static struct {
    bool json;
    const char *card;
    bool wrong;
} report;

void report_open(bool json, const char *card)
{
    report.json = json;
    report.card = card;
    if (!json)
        printf("%s\n", card);
}

void report_begin(const char *part)
{
    if (report.json)
        printf("{\"part\": \"%s\", \"card\": \"%s\"", part, report.card);
}

void report_end(void)
{
    puts(report.json ? "}" : "");
    fflush(stdout);
}

void report_number(const char *key, const char *format, double value)
{
    if (report.json && isfinite(value))
        printf(", \"%s\": %.10g", key, value);
    else if (report.json)
        printf(", \"%s\": null", key);
    else if (format && isfinite(value))
        printf(format, value);
}

void report_text(const char *key, const char *format, const char *value)
{
    if (!value)
        report_number(key, NULL, NAN);
    else if (report.json)
        printf(", \"%s\": \"%s\"", key, value);
    else if (format && *value)
        printf(format, value);
}

double vouch(double figure, bool right, const char *format, ...)
{
    if (right)
        return figure;
    report.wrong = true;
    fputs("WRONG RESULT: ", stderr);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return NAN;
}

bool close_to(double value, double expected, double tolerance)
{
    return fabs(value - expected) <= tolerance * fabs(expected);
}

int report_close(void)
{
    if (ferror(stdout))
        quit(EXIT_SYSTEM, "the figures could not be written");
    return report.wrong ? EXIT_WRONG_RESULT : EXIT_SUCCESS;
}
