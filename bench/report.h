/* Records of figures on standard output: as text for people, or as one JSON object a line. */
#pragma once

#include <stdbool.h>

/* Call first. Every JSON record names the card. */
void report_open(bool json, const char *card);

void report_begin(const char *part);
void report_end(void);

/* `key` is for JSON, and `format` for people; NULL shows them nothing. NaN and NULL values stand
 * for what was not measured: they are null in JSON, and otherwise left out. */
void report_number(const char *key, const char *format, double value);
void report_text(const char *key, const char *format, const char *value);

/* Returns the figure if `right`. Otherwise says what was wrong, and returns NaN. */
double vouch(double figure, bool right, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Whether the value is within a relative tolerance of the expected one. */
bool close_to(double value, double expected, double tolerance);

/* The program's exit code: 1 if any result was wrong. */
int report_close(void);
