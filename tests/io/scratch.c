#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io_tests.h"

enum { OPEN_FOLDERS = 8 };

static char checkout[2048], scratch[2048];
static int files;

void enter_scratch(void)
{
    if (!*checkout)
        ck_assert(getcwd(checkout, sizeof checkout));
    snprintf(scratch, sizeof scratch, "%s/cgsolve-test-XXXXXX", P_tmpdir);
    ck_assert(mkdtemp(scratch) && chdir(scratch) == 0);
}

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void leave_scratch(void)
{
    ck_assert(chdir(checkout) == 0);
    ck_assert(nftw(scratch, remove_file, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0);
}

static int count_file(const char *path, const struct stat *status, int kind)
{
    (void)path, (void)status;
    files += kind != FTW_D;
    return 0;
}

int files_in_scratch(void)
{
    files = 0;
    ftw(scratch, count_file, OPEN_FOLDERS);
    return files;
}

struct path in_checkout(const char *folder, const char *name)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/%s%s", *checkout ? checkout : ".", folder, name);
    return path;
}

void save_bytes(const char *file, const void *bytes, size_t length)
{
    FILE *stream = fopen(file, "w");
    ck_assert(stream && fwrite(bytes, 1, length, stream) == length && fclose(stream) == 0);
}

void save_text(const char *file, const char *text)
{
    save_bytes(file, text, strlen(text));
}

void expect_text(const char *file, const char *text)
{
    char found[256] = "";
    FILE *stream = fopen(file, "r");
    ck_assert(stream && fread(found, 1, sizeof found - 1, stream) > 0 && fclose(stream) == 0);
    ck_assert_str_eq(found, text);
}
