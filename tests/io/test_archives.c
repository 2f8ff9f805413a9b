/* Which member of an archive is taken, and that no other stands in for one that is lost. */
#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "io_tests.h"

#define WANTED "1\n2\n3\n"
#define OTHER "7\n8\n9\n"
#define LINK NULL

struct member {
    const char *name, *content;
    size_t length; /* unless it is text */
};
#define MEMBERS(...) ((const struct member[]){__VA_ARGS__, {0}})

/* The name's ending gives the format. */
static void save_archive(const char *file, const struct member *members)
{
    struct archive *archive = archive_write_new();
    ck_assert(archive_write_set_format_filter_by_ext(archive, file) == ARCHIVE_OK);
    ck_assert(archive_write_open_filename(archive, file) == ARCHIVE_OK);
    for (const struct member *m = members; m->name; m++) {
        const size_t length = m->length || !m->content ? m->length : strlen(m->content);
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, m->name);
        archive_entry_set_mode(entry, (m->content ? AE_IFREG : AE_IFLNK) | 0600);
        archive_entry_set_symlink(entry, m->content ? NULL : "elsewhere");
        archive_entry_set_size(entry, (la_int64_t)length);
        ck_assert(archive_write_header(archive, entry) == ARCHIVE_OK);
        ck_assert(!length || archive_write_data(archive, m->content, length) > 0);
        archive_entry_free(entry);
    }
    ck_assert(archive_write_free(archive) == ARCHIVE_OK);
}

static struct member member_from(const char *file)
{
    static char bytes[4096];
    FILE *stream = fopen(file, "r");
    ck_assert(stream);
    const size_t length = fread(bytes, 1, sizeof bytes, stream);
    fclose(stream);
    return (struct member){file, bytes, length};
}

static void append_gzip(const char *file, const char *text)
{
    gzFile stream = gzopen(file, "ab0"); /* stored, so that the text can be found in it */
    ck_assert(gzputs(stream, text) > 0 && gzclose(stream) == Z_OK);
}

START_TEST(no_other_member_stands_in_for_b)
{
    save_archive("a.tar", MEMBERS({"x.txt", OTHER}, {"b.txt", LINK}));
    expect_no_rhs("a.tar", 3, "b.txt: it is a link");
    save_archive("a.tar", MEMBERS({"b.txt.bak", OTHER}, {"rhs.txt", WANTED}));
    expect_no_rhs("a.tar", 3, "several candidates");
    save_archive("a.tar", MEMBERS({"b.old", OTHER}, {"b/b.txt", WANTED}));
    expect_counting_rhs("a.tar", 1);
    save_archive("a.tar", MEMBERS({"x.txt", OTHER}, {"b.txt", WANTED}));
    expect_counting_rhs("a.tar", 1);
    ck_assert(truncate("a.tar", 1024) == 0);
    expect_no_rhs("a.tar", 3, "truncated");
}
END_TEST

START_TEST(gzip_has_its_checksum_tested_within_an_archive)
{
    append_gzip("b.txt.gz", "1\n2\n");
    append_gzip("b.txt.gz", "3\n");
    const struct member b = member_from("b.txt.gz");
    save_archive("a.tar", MEMBERS({"x.txt", OTHER}, b));
    expect_counting_rhs("a.tar", 1);
    char *value = memmem(b.content, b.length, "1\n2\n", 4);
    ck_assert(value);
    *value = '5';
    save_archive("a.tar", MEMBERS(b));
    expect_no_rhs("a.tar", 3, "damaged");
}
END_TEST

START_TEST(a_spreadsheet_beside_b_does_no_harm)
{
    save_archive("sheet.zip", MEMBERS({"xl/workbook.xml", "<workbook/>"}));
    expect_no_rhs("sheet.zip", 3, "spreadsheet");
    save_archive("a.tar", MEMBERS(member_from("sheet.zip"), {"b.txt", WANTED}));
    expect_counting_rhs("a.tar", 1);
}
END_TEST

START_TEST(a_zips_names_may_have_any_letters)
{
    ck_assert(setlocale(LC_CTYPE, "C.UTF-8"));
    save_archive("a.zip", MEMBERS({"Brücke/x.txt", OTHER}, {"Brücke/b.txt", WANTED}));
    setlocale(LC_CTYPE, "C");
    expect_counting_rhs("a.zip", 1);
    expect_counting_rhs("a.zip:/Brücke/b.txt", 1);
}
END_TEST

START_TEST(text_is_no_tar_for_having_its_word)
{
    char text[300];
    snprintf(text, sizeof text, "#%256sustard\n" WANTED, "m");
    save_text("b.txt", text);
    expect_counting_rhs("b.txt", 1);
}
END_TEST

void add_archive_tests(TCase *tests)
{
    tcase_add_test(tests, no_other_member_stands_in_for_b);
    tcase_add_test(tests, gzip_has_its_checksum_tested_within_an_archive);
    tcase_add_test(tests, a_spreadsheet_beside_b_does_no_harm);
    tcase_add_test(tests, a_zips_names_may_have_any_letters);
    tcase_add_test(tests, text_is_no_tar_for_having_its_word);
}
