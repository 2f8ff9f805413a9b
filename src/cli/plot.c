#include "plot.h"

#include <inttypes.h>
#include <math.h>

enum { WIDTH = 720, HEIGHT = 440, LEFT = 80, RIGHT = 690, TOP = 50, BOTTOM = 385 };
enum { MAX_TICKS = 10, MAX_CURVES = 8 };

static const char *const colours[MAX_CURVES] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                "#e69f00", "#56b4e9", "#7f3c8d", "#444444"};

/* Iterations run from 0 to `last`, and residuals from 10^low to 10^high. */
struct axes {
    int64_t last;
    int low, high;
};

static double across(const struct axes *axes, int64_t iteration)
{
    return LEFT + (RIGHT - LEFT) * (double)iteration / (double)axes->last;
}

/* A residual of 0 lies on the lower edge. */
static double down(const struct axes *axes, double exponent)
{
    const double inside = fmin(fmax(exponent, axes->low), axes->high);
    return BOTTOM - (BOTTOM - TOP) * (inside - axes->low) / (axes->high - axes->low);
}

static void widen(double *least, double *most, double value)
{
    if (value > 0 && isfinite(value)) {
        *least = fmin(*least, value);
        *most = fmax(*most, value);
    }
}

static struct axes fit_axes(const cgsolve_solution *solution, const double *tolerances, int curves)
{
    double least = INFINITY, most = 0;
    for (int v = 0; v < curves; v++) {
        widen(&least, &most, tolerances[v]);
        for (int64_t k = 0; k <= solution->each_iterations[v]; k++)
            widen(&least, &most, solution->each_history[v][k]);
    }
    if (most == 0)
        least = most = 1;
    return (struct axes){.last = solution->iterations > 0 ? solution->iterations : 1,
                         .low = (int)ceil(log10(least)) - 1,
                         .high = (int)floor(log10(most)) + 1};
}

/* The least of 1, 2, 5, 10, 20, ... that cuts `span` into at most MAX_TICKS parts. */
static int64_t tick_step(int64_t span)
{
    static const int factors[] = {1, 2, 5};
    for (int64_t power = 1;; power *= 10)
        for (int i = 0; i < 3; i++)
            if (span <= MAX_TICKS * factors[i] * power)
                return factors[i] * power;
}

static void draw_axes(FILE *svg, const struct axes *axes)
{
    for (int64_t k = 0; k <= axes->last; k += tick_step(axes->last)) {
        const double x = across(axes, k);
        fprintf(svg, "<path d=\"M%.1f %dV%d\" stroke=\"#ddd\"/>", x, TOP, BOTTOM);
        fprintf(svg, "<text x=\"%.1f\" y=\"%d\">%" PRId64 "</text>\n", x, BOTTOM + 18, k);
    }
    for (int e = axes->high; e >= axes->low; e -= (int)tick_step(axes->high - axes->low)) {
        const double y = down(axes, e);
        fprintf(svg, "<path d=\"M%d %.1fH%d\" stroke=\"#ddd\"/>", LEFT, y, RIGHT);
        fprintf(svg, "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">1e%d</text>\n", LEFT - 8, y + 4,
                e);
    }
    fprintf(svg, "<path d=\"M%d %dV%dH%d\" stroke=\"#444\" fill=\"none\"/>\n", LEFT, TOP, BOTTOM,
            RIGHT);
    fprintf(svg, "<text x=\"%d\" y=\"%d\">iteration</text>\n", (LEFT + RIGHT) / 2, BOTTOM + 40);
    fprintf(svg,
            "<text transform=\"translate(20 %d) rotate(-90)\">"
            "residual norm (dashed: tolerance)</text>\n",
            (TOP + BOTTOM) / 2);
}

/* A long history is thinned to the highest and the lowest value under each pixel. */
static void draw_curve(FILE *svg, const struct axes *axes, const double *history, int64_t last,
                       const char *colour)
{
    const int64_t stride = axes->last / (RIGHT - LEFT) + 1;
    fprintf(svg, "<polyline fill=\"none\" stroke=\"%s\" stroke-width=\"1.5\" points=\"", colour);
    for (int64_t first = 0; first < last; first += stride) {
        double least = history[first], most = least;
        for (int64_t k = first; k < first + stride && k < last; k++)
            widen(&least, &most, history[k]);
        fprintf(svg, "%.1f,%.1f ", across(axes, first), down(axes, log10(most)));
        if (least < most)
            fprintf(svg, "%.1f,%.1f ", across(axes, first), down(axes, log10(least)));
    }
    const double x = across(axes, last), y = down(axes, log10(history[last]));
    fprintf(svg, "%.1f,%.1f\"/>\n", x, y);
    fprintf(svg, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\" fill=\"%s\"/>\n", x, y, colour);
}

static void draw_title(FILE *svg, const cgsolve_solution *solution, int curves)
{
    fprintf(svg, "<text x=\"%d\" y=\"22\" font-size=\"15\">%s: n = %" PRId64 ", preconditioner %s",
            (LEFT + RIGHT) / 2, solution->status, solution->n, solution->preconditioner);
    if (curves < solution->count)
        fprintf(svg, ", first %d of %" PRId64 " vectors", curves, solution->count);
    fputs("</text>\n", svg);
}

static void draw_legend(FILE *svg, int curves)
{
    const int spacing = (RIGHT - LEFT) / MAX_CURVES;
    for (int v = 0; v < curves; v++)
        fprintf(svg, "<text x=\"%d\" y=\"%d\" fill=\"%s\">vector %d</text>\n",
                LEFT + v * spacing + spacing / 2, TOP - 6, colours[v], v);
}

void draw_history(FILE *svg, const cgsolve_solution *solution, const double *tolerances)
{
    const int curves = solution->count < MAX_CURVES ? (int)solution->count : MAX_CURVES;
    const struct axes axes = fit_axes(solution, tolerances, curves);
    fprintf(svg,
            PLOT_SIGNATURE " viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"13\" "
                           "text-anchor=\"middle\">\n"
                           "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
            WIDTH, HEIGHT);
    draw_title(svg, solution, curves);
    if (curves > 1)
        draw_legend(svg, curves);
    draw_axes(svg, &axes);
    for (int v = 0; v < curves; v++) {
        if (tolerances[v] > 0)
            fprintf(svg, "<path d=\"M%d %.1fH%d\" stroke=\"%s\" stroke-dasharray=\"5 4\"/>\n", LEFT,
                    down(&axes, log10(tolerances[v])), RIGHT, colours[v]);
        draw_curve(svg, &axes, solution->each_history[v], solution->each_iterations[v], colours[v]);
    }
    fputs("</svg>\n", svg);
}
