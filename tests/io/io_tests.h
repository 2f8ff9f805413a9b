/* What the tests of cgsolve_io share. */
#pragma once

#include <hdf5.h>
#include <stdbool.h>

#include "cgsolve_io.h"
#include "support/main.h"

void add_corpus_tests(TCase *tests);
void add_layout_tests(TCase *tests);
void add_vector_tests(TCase *tests);
void add_choosing_tests(TCase *tests);
void add_matrix_market_tests(TCase *tests);
void add_table_tests(TCase *tests);
void add_archive_tests(TCase *tests);
void add_damage_tests(TCase *tests);
void add_export_tests(TCase *tests);
void add_large_tests(TCase *tests);
void add_slab_tests(TCase *tests);
void add_output_tests(TCase *tests);
void add_result_tests(TCase *tests);
void add_no_memory_tests(TCase *tests);

/* ---- scratch.c: every test runs in an empty folder of its own -------------------------------- */

void enter_scratch(void);
void leave_scratch(void);
int files_in_scratch(void);

/* The full name of a file of the checkout, such as "data/inputs/" and "ok/b.h5". */
struct path {
    char text[4096];
};
struct path in_checkout(const char *folder, const char *name);
#define INPUT(name) (in_checkout("data/inputs/", name).text)

void save_bytes(const char *file, const void *bytes, size_t length);
void save_text(const char *file, const char *text);
void expect_text(const char *file, const char *text);

/* ---- sketch.c -------------------------------------------------------------------------------- */

/* Writes an HDF5 file from items parted by semicolons:
 *   A/data = 1 2 3          a dataset of doubles         A@shape = 3 3    an attribute
 *   ab(2,3):i32 = 1 2 ...   with a shape and a type      @uplo = 'L'      text
 *   alias > /A              a soft link                  far > o.h5:/A    an external link
 * A dataset with a shape and no values is left unwritten. */
void sketch(const char *file, const char *items);

/* ---- expect.c -------------------------------------------------------------------------------- */

/* The matrix of most tests is  4 -1  0
 *                             -1  5 -2
 *                              0 -2  6 */
#define SAMPLE_CSR(group)                                                        \
    group "data = 4 -1 -1 5 -2 -2 6;" group "indices:i32 = 0 1 0 1 2 1 2;" group \
          "indptr:i32 = 0 2 5 7;"
void expect_sample_matrix(const char *source, const char *name);

/* The message must match the pattern, an extended regular expression, in any case. */
bool matches(const char *message, const char *pattern);
void expect_failure(cgsolve_status status, cgsolve_status expected, const cgsolve_error *error,
                    const char *pattern);
#define MUST_FAIL(call, expected, pattern)               \
    do {                                                 \
        cgsolve_error error = {""};                      \
        expect_failure(call, expected, &error, pattern); \
    } while (0)

void expect_no_matrix(const char *source, const char *pattern);
void expect_no_rhs(const char *source, int64_t n, const char *pattern);

/* The right-hand side for n = 3 must be `count` vectors that hold 1, 2, 3, 4 and so on. */
void expect_counting_rhs(const char *source, int count);

/* Two vectors of three values, with every member set. */
extern const cgsolve_solution sample_solution;

/* The content of a file, and a pattern for the message that refuses it. */
struct refusal {
    const char *content, *pattern;
};
