/* HDF5 layouts of matrices, beyond the corpus. */
#include "io_tests.h"

#define BINSPARSE(keys) "@binsparse = '{\"shape\": [3, 3], " keys "}';"
#define STRUCTURED(format, structure) \
    BINSPARSE("\"format\": \"" format "\", \"structure\": \"" structure "\"")
#define OCTAVE(name, values) name "/value = " values ";" name "@OCTAVE_NEW_FORMAT = 1;"
#define UPPER_DCSC \
    "indices_0 = 0 1 2; pointers_to_1 = 0 1 3 5; indices_1 = 0 0 1 1 2; values = 4 -1 5 -2 6"
#define LOWER_COO "indices_0 = 0 1 1 2 2; indices_1 = 0 0 1 1 2; values = 4 -1 5 -2 6"

static const char *const spellings[] = {
    "IA:i32 = 1 3 6 8; JA:i32 = 1 2 1 2 3 2 3; A = 4 -1 -1 5 -2 -2 6; v = 1 2 3",
    "ia = 1 1 2 2 2 3 3; ja = 1 2 1 2 3 2 3; a = 4 -1 -1 5 -2 -2 6",
    "crow_indices:i64 = 0 2 5 7; col_indices:u16 = 0 1 0 1 2 1 2; values:f32 = 4 -1 -1 5 -2 -2 6",
    "irn:i32 = 1 1 2 2 2 3 3; jcn:u64 = 1 2 1 2 3 2 3; a = 4 -1 -1 5 -2 -2 6",
    "jc:u64 = 0 2 5 7; ir:u64 = 0 1 0 1 2 1 2 9; data = 4 -1 -1 5 -2 -2 6 9; @MATLAB_sparse = 3",
    SAMPLE_CSR("") "s = 1; v = 1 2; n = 99",
    "data(2,3) = 4 5 6 4 5 6; offsets = 0 7; A(3,3):i16 = 4 -1 0 -1 5 -2 0 -2 6",
    "data(3,4) = -1 4 0 9 -2 5 -1 9 0 6 -2 9; offsets = -1 0 1 5", /* a column for each diagonal */
    "ab(2,3) = 1e300 -1 -2 4 5 6",
    "ab(2,3) = 4 5 6 -1 -2 1e300",
    "ab(3,2) = 4 -1 5 -2 6 nan",
    "ab(3,3) = nan -1 -2 4 5 6 -1 -2 nan",
    "ab(3,3) = 4 -1 9 5 -2 9 6 9 9; ab@MATLAB_class = 'double'; uplo = 'lower'; kd = 1",
    "band(2,3) = 4 5 6 -1 -2 9; band@lower = 1",
    "ab(2,3) = -9 -1 -2 4 5 6; ab@_FillValue = -9; kd = 1",
    "A(3,3) = 4 -1 0 -1 5 -2 0 -2 6; A@uplo = 'U'",
    "row = 0 0 1 1 1 2 2; col = 0 1 0 1 2 1 2; data = 4 -1 -1 5 -2 -2 6; @nrows = 3",
    "ab(5,3) = 9 9 0 9 -1 -2 4 5 6 -1 -2 9 0 9 9; @l = 2; @u = 2",
    STRUCTURED("COO", "hermitian_lower") LOWER_COO,
    STRUCTURED("DMATC", "symmetric_lower") "values = 4 -1 0 9 5 -2 9 9 6",
    STRUCTURED("DCSC", "symmetric_upper") UPPER_DCSC,
    OCTAVE("i", "1 1 2 2 2 3 3") OCTAVE("j", "1 2 1 2 3 2 3") OCTAVE("v", "4 -1 -1 5 -2 -2 6"),
};

START_TEST(reads_the_same_matrix)
{
    sketch("a.h5", spellings[_i]);
    expect_sample_matrix("a.h5", NULL);
}
END_TEST

static const struct refusal refusals[] = {
    {"data = 1 1; indices = 0 1; indptr = 0 1 3", "pointers run from 0 to 3, but there are 2"},
    {"data = 1 1; indices = 0 1; indptr = 0 1 1", "pointers run from 0 to 1, but there are 2"},
    {"data = 1 1; indices = 0 1; indptr = 2 3 4", "first pointer, 2,"},
    {"data = 1 1; indices = 0 1; indptr =", "indptr has no values"},
    {"data = 1 1; indices = 0 0.5; indptr = 0 1 2", "indices\\[1\\] is 0.5, .* integer"},
    {"data = 1 1; indices = 0 nan; indptr = 0 1 2", "integer"},
    {"data = 'x'; indices = 0; indptr = 0 1", "data does not hold numbers"},
    {"data(1,2,2) = 1 0 0 1; indices = 0; indptr = 0 1; @shape = 3 3", "2 by 2 do not fill"},
    {"data(1,2,2) = 1 0 0 1; indices = 1; indptr = 0 1", "out of range"},
    {"data(1,2,2) = 1 0 0 1; indices = 4e18; indptr = 0 1", "out of range"},
    {"data(1,2,2) = 1 0 0 1; indices = 0 0; indptr = 0 2", "lengths disagree"},
    {"data =; indices =; indptr = 0 0", "no entries"},
    {"indices = 0; indptr = 0 1", "data is missing"},
    {SAMPLE_CSR("") "@shape = 2.5 3", "not a size"},
    {SAMPLE_CSR("") "@shape = 4 4", "indptr has 4 values, but the declared shape calls for 5"},
    {"row = 0 1; col = 0; data = 1 1", "col has 1 values, but row calls for 2"},
    {"row = 0 1; col = 0 1; data = 1 1; @shape = 1e9 1e9", "1000000000 rows, but only 2 entries"},
    {"row = 0 1; col = 0 1e10; data = 1 1", "index out of range"},
    {"data(2,3) = 1 1 1 1 1 1; offsets = 0", "offsets has 1 values, but data has 2 rows"},
    {"data(3,1000000000) =; offsets = -1 0 1", "3000000000 values, but only 0 were written"},
    {"ab(2,3) = 1 1 1 1 1 1", "more than one row .* uplo"},
    {"ab(2,4) = 1 9 1 9 9 1 9 1", "no row .* uplo"},
    {"ab(2,9) =; @uplo = 'U'; @kd = 4", "declares 5 diagonals and has 2"},
    {"band(2,3) = 0 -1 -2 4 5 6", "2 by 3, and must be square; .* band as ab"},
    {"ab(4,9) =; @kd = 1", "unclear which of its 4 rows .* uplo"},
    {"data = -1 2 -1; offsets = -1 0 1; @shape = 9 9", "a row of values for each of the 3 offsets"},
    {"row = 1 -1; col = 1 2; data = 1 1", "\\(-1, 2\\) of entry 1 is out of range"},
    {"A/jc = 0 1; A/ir = 0; A/data = 1; A@MATLAB_sparse = 1; A@MATLAB_class = 'logical';"
     "K(2,2) = 1 0 0 1",
     "/A: .* only a mask or pattern"},
    {"A > absent.h5:/A", "/A: .* link to a file or object that is missing"},
    {"data > absent.h5:/data; indices = 0; indptr = 0 1", "data is a link to a file"},
    {"@binsparse = '{'; values = 1", "not JSON"},
    {BINSPARSE("\"format\": \"COO\", \"number_of_stored_values\": 6") LOWER_COO,
     "declares 6 values, and has 5"},
    {BINSPARSE("\"custom\": {}"), "format \"custom\" is not read"},
    {BINSPARSE("\"format\": \"DVEC\""), "shape must have 1"},
    {BINSPARSE("\"format\": \"CSR\"") LOWER_COO, "pointers_to_1 is missing"},
    {STRUCTURED("COO", "skew_symmetric_lower"), "not symmetric"},
    {STRUCTURED("COO", "symmetric_upper") LOWER_COO, "\\(1, 0\\) lies below"},
    {BINSPARSE("\"format\": \"COO\", \"data_types\": {\"values\": \"iso[bint8]\"}"), "pattern"},
    {BINSPARSE("\"format\": \"COO\", \"data_types\": {\"values\": \"complex[float64]\"}"),
     "complex"},
    {BINSPARSE("\"format\": \"DCSR\"") "indices_0 = 0 7; pointers_to_1 = 0 1 2; indices_1 = 0 1;"
                                       "values = 1 1",
     "\\(7, 1\\) of entry 1 is out of range"},
    {BINSPARSE("\"format\": \"DCSR\"") "indices_0 = 0 1; pointers_to_1 = 0 9 2; indices_1 = 0 1;"
                                       "values = 1 1",
     "pointers decrease"},
};

START_TEST(names_the_flaw)
{
    sketch("a.h5", refusals[_i].content);
    expect_no_matrix("a.h5", refusals[_i].pattern);
}
END_TEST

START_TEST(a_missing_value_in_a_band_is_nan)
{
    sketch("a.h5", "data(1,3) = 4 -9 6; data@_FillValue = -9; offsets = 0");
    cgsolve_file_matrix *a;
    MUST(cgsolve_read_matrix("a.h5", &a, &error));
    ck_assert_double_nan(((const double *)a->matrix->values)[1]);
    cgsolve_file_matrix_free(a);
}
END_TEST

START_TEST(skips_the_workspace_of_dgbsv)
{
    sketch("a.h5", "ab(4,5) = 9 9 9 9 9  0 1 1 1 1  2 2 2 2 2  1 1 1 1 0; @kl = 1; @ku = 1");
    cgsolve_file_matrix *a;
    MUST(cgsolve_read_matrix("a.h5", &a, &error));
    ck_assert(a->matrix->n == 5 && a->matrix->diagonals == 3 && a->matrix->offsets[1] == 0);
    ck_assert_double_eq(((const double *)a->matrix->values)[a->matrix->stride], 2);
    cgsolve_file_matrix_free(a);
}
END_TEST

/* It decides which triangle a user's --triangle means. */
START_TEST(keeps_the_orientation)
{
    const struct {
        const char *file;
        cgsolve_format format;
    } files[] = {{"ok/csr.h5", CGSOLVE_CSR},
                 {"ok/csc_i64.h5", CGSOLVE_CSC},
                 {"ok/tenx.h5", CGSOLVE_CSC},
                 {"ok/anndata_new.h5ad", CGSOLVE_CSC}};
    for (int k = 0; k < COUNT(files); k++) {
        cgsolve_file_matrix *a;
        MUST(cgsolve_read_matrix(INPUT(files[k].file), &a, &error));
        ck_assert_int_eq(a->matrix->format, files[k].format);
        cgsolve_file_matrix_free(a);
    }
}
END_TEST

START_TEST(keeps_narrow_types)
{
    cgsolve_file_matrix *a;
    MUST(cgsolve_read_matrix(INPUT("ok/csr_f32.h5"), &a, &error));
    ck_assert_int_eq(a->matrix->value_type, CGSOLVE_SINGLE);
    ck_assert_int_eq(a->matrix->index_type, CGSOLVE_INT32);
    ck_assert_int_eq(a->matrix->entries, 283);
    cgsolve_file_matrix_free(a);
}
END_TEST

void add_layout_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reads_the_same_matrix, 0, COUNT(spellings));
    tcase_add_loop_test(tests, names_the_flaw, 0, COUNT(refusals));
    tcase_add_test(tests, a_missing_value_in_a_band_is_nan);
    tcase_add_test(tests, skips_the_workspace_of_dgbsv);
    tcase_add_test(tests, keeps_the_orientation);
    tcase_add_test(tests, keeps_narrow_types);
}
