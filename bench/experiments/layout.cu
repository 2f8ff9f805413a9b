/* What do interleaved arrays cost against separate ones? CG's four vectors are held both ways,
 * for a pass that needs two of them and a pass that needs all. */
#include "experiments/lab.cuh"

namespace
{
enum field { X, P, R, Q, FIELDS };
constexpr int ROWS = LAB_VALUES / FIELDS;

/* Field f of row i is at f * FIELD_STRIDE + i * ROW_STRIDE. */
template <int FIELD_STRIDE, int ROW_STRIDE, bool ALL> __global__ void update(double *vectors)
{
    auto *aligned = static_cast<double *>(__builtin_assume_aligned(vectors, 16));
    double *row = aligned + size_t(thread_index()) * ROW_STRIDE;
    const double r = row[R * FIELD_STRIDE] + ALPHA * row[Q * FIELD_STRIDE];
    if (ALL)
        row[X * FIELD_STRIDE] += ALPHA * row[P * FIELD_STRIDE];
    row[R * FIELD_STRIDE] = r;
}

template <int FIELD_STRIDE, int ROW_STRIDE, bool ALL>
void try_pass(const lab *lab, const char *name)
{
    const double q = noise_sum(lab, Q * FIELD_STRIDE, ROWS, ROW_STRIDE);
    const double p = ALL ? noise_sum(lab, P * FIELD_STRIDE, ROWS, ROW_STRIDE) : 0;
    const double bytes = (ALL ? 6.0 : 3.0) * ROWS * sizeof(double);
    attempt(lab, {"layout", name, CGSOLVE_DOUBLE, LAB_VALUES, bytes, ALPHA * (p + q)}, [&] {
        launch(lab, update<FIELD_STRIDE, ROW_STRIDE, ALL>, ROWS,
               static_cast<double *>(lab->scratch));
    });
}
} // namespace

void ask_layout(const lab *lab)
{
    try_pass<ROWS, 1, false>(lab, "two of four vectors, separate");
    try_pass<1, FIELDS, false>(lab, "two of four vectors, interleaved");
    try_pass<ROWS, 1, true>(lab, "all four vectors, separate");
    try_pass<1, FIELDS, true>(lab, "all four vectors, interleaved");
}
