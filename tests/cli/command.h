/* Runs the command from outside. Each test has a folder of its own, with matrix.h5 and rhs.h5. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <sys/types.h>

#include "support/main.h"

#define SYSTEM "matrix.h5 rhs.h5 "
#define ASSERT_HOLDS(text, part) ck_assert_msg(strstr(text, part), "no '%s' in: %s", part, text)

enum { ROWS = 40, MAX_TEXT = 1 << 16 };

/* What the last run printed. `report` is `out` as JSON, or NULL if it is not JSON. */
extern char out[MAX_TEXT], err[MAX_TEXT];
extern json_t *report;

/* Runs cgsolve on the device under test, and checks its exit code. The shell splits `arguments`,
 * and runs `prelude` first. */
void run(int exit_code, const char *arguments);
pid_t start(const char *prelude, const char *arguments);
void finish(pid_t process, int exit_code);

/* Starts any shell script. $0 is the folder of the test programs, and $1 the device. */
__attribute__((format(printf, 1, 2))) pid_t start_script(const char *format, ...);

/* The run must end with exit code 2, say `words`, and write no result. */
void refused(const char *arguments, const char *words);

const char *reported_text(const char *name);
double reported_number(const char *name);

/* Writes matrix.h5 and rhs.h5: the (-1, 2, -1) matrix, and the b that makes x = 1, 2, ... n.
 * Plain CG takes n iterations on it. */
void write_system(int64_t n);

/* Writes `count` vectors as a Matrix Market file. Vector v is scales[v] times b, or times x. */
void write_multiples(const char *path, bool of_x, int count, const double *scales);

void write_text(const char *path, const char *text);
void read_text(const char *path, char text[MAX_TEXT]);
bool exists(const char *path);

/* Reads a dataset of solution.h5 that has room in `values`, and returns its length. */
int read_result(const char *dataset, double *values, int room);

/* Reads a number from the root attributes of solution.h5. */
double result_attribute(const char *name);

void give_each_a_folder(TCase *tests);
void add_usage_tests(TCase *tests);
void add_output_tests(TCase *tests);
void add_singular_tests(TCase *tests);
void add_solving_tests(TCase *tests);
