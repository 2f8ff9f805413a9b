#include "command.h"

#include <ftw.h>
#include <hdf5.h>
#include <libgen.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cgsolve_io.h"

char out[MAX_TEXT], err[MAX_TEXT];
json_t *report;

static char folder[32];

void write_text(const char *path, const char *text)
{
    MUST(cgsolve_write_bytes(path, text, strlen(text), &error));
}

void read_text(const char *path, char text[MAX_TEXT])
{
    FILE *file = fopen(path, "r");
    ck_assert_msg(file, "there is no %s", path);
    text[fread(text, 1, MAX_TEXT - 1, file)] = '\0';
    fclose(file);
}

bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

pid_t start_script(const char *format, ...)
{
    char self[PATH_MAX], script[1024];
    ck_assert(realpath("/proc/self/exe", self));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(script, sizeof script, format, arguments);
    va_end(arguments);
    char *const words[] = {"sh", "-c", script, dirname(self), (char *)test_device_name, NULL};
    pid_t process;
    ck_assert_int_eq(posix_spawnp(&process, "sh", NULL, NULL, words, environ), 0);
    return process;
}

pid_t start(const char *prelude, const char *arguments)
{
    return start_script("%s\nexec \"$0/../cgsolve\" >out 2>err --device \"$1\" %s", prelude,
                        arguments);
}

void finish(pid_t process, int exit_code)
{
    int status;
    ck_assert_int_eq(waitpid(process, &status, 0), process);
    read_text("out", out);
    read_text("err", err);
    json_decref(report);
    report = json_loads(out, 0, NULL);
    const int found = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    ck_assert_msg(found == exit_code, "exit %d, not %d: %.1000s", found, exit_code, err);
    const bool sanitizer_spoke = strstr(err, "runtime error") || strstr(err, "Sanitizer");
    ck_assert_msg(!sanitizer_spoke, "%.1000s", err); /* its exit code may be the expected one */
}

void run(int exit_code, const char *arguments)
{
    finish(start("", arguments), exit_code);
}

void refused(const char *arguments, const char *words)
{
    run(2, arguments);
    ASSERT_HOLDS(err, words);
    ck_assert(!exists("solution.h5"));
}

const char *reported_text(const char *name)
{
    const char *text = json_string_value(json_object_get(report, name));
    ck_assert_msg(text, "no text '%s' in: %s", name, out);
    return text;
}

double reported_number(const char *name)
{
    const json_t *number = json_object_get(report, name);
    ck_assert_msg(json_is_number(number), "no number '%s' in: %s", name, out);
    return json_number_value(number);
}

void write_system(int64_t n)
{
    double *values = calloc(4 * n, sizeof *values), *b = values + 3 * n;
    for (int64_t i = 0; i < 3 * n; i++)
        values[i] = i < n ? 2 : -1;
    b[n - 1] = (double)n + 1;
    const cgsolve_matrix matrix = {.size = sizeof matrix,
                                   .format = CGSOLVE_DIAGONALS,
                                   .n = n,
                                   .diagonals = 3,
                                   .offsets = (const int64_t[]){0, -1, 1},
                                   .values = values};
    MUST(cgsolve_write_diagonals("matrix.h5", &matrix, &error));
    MUST(cgsolve_write_vector("rhs.h5", "b", n, b, &error));
    free(values);
}

void write_multiples(const char *path, bool of_x, int count, const double *scales)
{
    FILE *file = fopen(path, "w");
    fprintf(file, "%%%%MatrixMarket matrix array real general\n%d %d\n", ROWS, count);
    for (int v = 0; v < count; v++)
        for (int i = 1; i <= ROWS; i++)
            fprintf(file, "%.17g\n", scales[v] * (of_x ? i : i == ROWS ? ROWS + 1 : 0));
    ck_assert_int_eq(fclose(file), 0);
}

int read_result(const char *dataset, double *values, int room)
{
    const hid_t file = H5Fopen("solution.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    const hid_t data = H5Dopen2(file, dataset, H5P_DEFAULT), space = H5Dget_space(data);
    const hssize_t length = H5Sget_simple_extent_npoints(space);
    ck_assert(length > 0 && length <= room);
    ck_assert_int_ge(H5Dread(data, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), 0);
    H5Sclose(space);
    H5Dclose(data);
    H5Fclose(file);
    return (int)length;
}

double result_attribute(const char *name)
{
    const hid_t file = H5Fopen("solution.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    const hid_t attribute = H5Aopen(file, name, H5P_DEFAULT);
    double value;
    ck_assert_int_ge(H5Aread(attribute, H5T_NATIVE_DOUBLE, &value), 0);
    H5Aclose(attribute);
    H5Fclose(file);
    return value;
}

static void enter_folder(void)
{
    snprintf(folder, sizeof folder, "/tmp/cgsolve-XXXXXX");
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    write_system(ROWS);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

void give_each_a_folder(TCase *tests)
{
    cgsolve_io_start();
    tcase_add_checked_fixture(tests, enter_folder, remove_folder);
}
