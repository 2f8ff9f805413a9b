#include <stdlib.h>
#include <string.h>

#include "io_tests.h"

struct item {
    char *name;
    int rank;
    hsize_t shape[4];
    hid_t file_type, memory_type;
    double numbers[64];
    const void *values;
};

static char *trim(char *text)
{
    text += strspn(text, " ");
    for (size_t end = strlen(text); end > 0 && text[end - 1] == ' ';)
        text[--end] = 0;
    return text;
}

static hid_t type_named(const char *name)
{
    const char *const names[] = {"f64", "f32", "i16", "i32", "i64", "u16", "u64"};
    const hid_t types[] = {H5T_IEEE_F64LE, H5T_IEEE_F32LE, H5T_STD_I16LE, H5T_STD_I32LE,
                           H5T_STD_I64LE,  H5T_STD_U16LE,  H5T_STD_U64LE};
    int k = 0;
    while (strcmp(name, names[k]) != 0)
        ck_assert(++k < COUNT(names));
    return types[k];
}

static void parse_text(struct item *item, char *quoted)
{
    item->values = quoted + 1;
    item->file_type = item->memory_type = H5Tcopy(H5T_C_S1);
    H5Tset_size(item->file_type, strlen(quoted) - 2);
}

static void parse_numbers(struct item *item, char *text)
{
    char *type = strchr(item->name, ':');
    item->file_type = H5Tcopy(type_named(type ? type + 1 : "f64"));
    item->memory_type = H5T_NATIVE_DOUBLE;
    item->values = item->numbers;
    hsize_t count = 0;
    while (*text)
        item->numbers[count++] = strtod(text, &text);
    for (char *axis = strchr(item->name, '('); axis && *axis != ')';)
        item->shape[item->rank++] = strtoull(axis + 1, &axis, 10);
    if (item->rank == 0)
        item->shape[item->rank++] = count;
    else if (count == 0)
        item->values = NULL;
    item->name[strcspn(item->name, "(:")] = 0;
}

static void put_attribute(hid_t file, hid_t links, hid_t space, const struct item *item)
{
    char *name = item->name;
    const char *owner = strsep(&name, "@");
    if (*owner && H5Lexists(file, owner, H5P_DEFAULT) <= 0)
        H5Gclose(H5Gcreate2(file, owner, links, H5P_DEFAULT, H5P_DEFAULT));
    const hid_t object = H5Oopen(file, *owner ? owner : "/", H5P_DEFAULT);
    const hid_t id = H5Acreate2(object, name, item->file_type, space, H5P_DEFAULT, H5P_DEFAULT);
    ck_assert(H5Awrite(id, item->memory_type, item->values) >= 0);
    H5Aclose(id);
    H5Oclose(object);
}

static void put_item(hid_t file, hid_t links, char *text)
{
    struct item item = {.name = trim(strsep(&text, "="))};
    text = trim(text);
    (*text == '\'' ? parse_text : parse_numbers)(&item, text);
    const hid_t space = H5Screate_simple(item.rank, item.shape, NULL);
    if (strchr(item.name, '@')) {
        put_attribute(file, links, space, &item);
    } else {
        const hid_t id =
            H5Dcreate2(file, item.name, item.file_type, space, links, H5P_DEFAULT, H5P_DEFAULT);
        ck_assert(!item.values ||
                  H5Dwrite(id, item.memory_type, H5S_ALL, H5S_ALL, H5P_DEFAULT, item.values) >= 0);
        H5Dclose(id);
    }
    H5Sclose(space);
    H5Tclose(item.file_type);
}

static void put_link(hid_t file, hid_t links, char *text)
{
    const char *name = trim(strsep(&text, ">")), *first = trim(strsep(&text, ":"));
    ck_assert((text ? H5Lcreate_external(first, trim(text), file, name, links, H5P_DEFAULT)
                    : H5Lcreate_soft(first, file, name, links, H5P_DEFAULT)) >= 0);
}

void sketch(const char *file, const char *items)
{
    const hid_t id = H5Fcreate(file, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t links = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(links, true);
    char *copy = strdup(items);
    for (char *rest = copy, *item; (item = strsep(&rest, ";"));)
        if (*trim(item))
            (strchr(item, '=') ? put_item : put_link)(id, links, item);
    free(copy);
    H5Pclose(links);
    ck_assert(H5Fclose(id) >= 0);
}
