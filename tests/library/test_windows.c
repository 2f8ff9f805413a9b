/* Windows and sums of a system with more rows than 32 bits can number. No row itself is stored. */
#include "kernels/cpu/tiles.h"
#include "kernels/runtime/share.h"
#include "solver/ranks/window.h"
#include "systems.h"
#include "thread_ranks.h"

enum { RANKS = 4, SUMMED = 0, FLAGGED = 1, FAULTY_TILE = 77, FAULTY_ROW = 5 };

#define TILES(count) ((int64_t)(count)*TILE)
static const int64_t cuts[] = {0, TILES(1500001), TILES(1500001), TILES(3300300),
                               TILES(5000000) + 9};

struct trial {
    const double *tile_sums;
    cgsolve_status statuses[RANKS];
    double totals[RANKS][MOST_TOTALS];
    int64_t first_ghosts[RANKS], last_ghosts[RANKS];
};

/* The last rank has a faulty row. */
static void sum_own_tiles(struct arena *memory, const struct window *window, struct trial *trial)
{
    struct queue *queue = memory->queue;
    const int rank = own_rank(queue), pitch = tiles_of(window->rows),
              first = first_own(window) / TILE;
    double *partials = arena_zeros(memory, (int64_t)2 * pitch, sizeof *partials);
    double *totals = arena_zeros(memory, MOST_TOTALS, sizeof *totals);
    const double flag = flag_row(true, (first + FAULTY_TILE) * TILE + FAULTY_ROW);
    queue_copy(queue, partials + first, trial->tile_sums + cuts[rank] / TILE,
               tiles_of(count_own(window)) * sizeof *partials);
    if (rank == RANKS - 1)
        queue_copy(queue, partials + pitch + first + FAULTY_TILE, &flag, sizeof flag);
    const struct tile_sums sums = {partials, pitch, pitch, SUMS(SUMMED) | FLAGS(FLAGGED),
                                   .totals = totals};
    finish_across_ranks(queue, window->share, &sums);
    queue_copy(queue, trial->totals[rank], totals, sizeof trial->totals[rank]);
}

static void be_a_rank(const cgsolve_ranks *ranks, void *context)
{
    struct trial *trial = context;
    const cgsolve_device_options options = {sizeof options, 1, .ranks = ranks};
    cgsolve_device *device = NULL;
    trial->statuses[ranks->rank] = cgsolve_device_open(test_device_name, &options, &device, NULL);
    if (!device)
        return;
    struct queue queue = {device, .ranks = device->ranks};
    struct arena memory = {&queue};
    struct row_set ghosts = {&memory};
    queue_enter(&queue);
    include_row(&ghosts, 3);
    include_row(&ghosts, cuts[RANKS] - 2);
    const struct window *window = make_tiled_window(&memory, cuts, &ghosts);
    if (window) {
        const struct numbering *rows = &window->on_host;
        trial->first_ghosts[ranks->rank] = global_of(rows, local_of(rows, 3));
        trial->last_ghosts[ranks->rank] = global_of(rows, local_of(rows, cuts[RANKS] - 2));
        sum_own_tiles(&memory, window, trial);
    }
    arena_free(&memory);
    trial->statuses[ranks->rank] = queue_leave(&queue, NULL);
    cgsolve_device_close(device);
}

START_TEST(sums_and_row_numbers_go_beyond_32_bits)
{
    const int tiles = (int)(cuts[RANKS] / TILE + 1);
    double *tile_sums = random_vector(tiles);
    struct trial trial = {tile_sums};
    run_as_ranks(RANKS, be_a_rank, &trial);
    const double sum = fold_tiles(tile_sums, tiles, false);
    for (int rank = 0; rank < RANKS; rank++) {
        ck_assert_int_eq(trial.statuses[rank], CGSOLVE_OK);
        ck_assert_double_eq(trial.totals[rank][SUMMED], sum);
        ck_assert_int_eq(flagged_row(trial.totals[rank][FLAGGED]),
                         cuts[RANKS - 1] + TILES(FAULTY_TILE) + FAULTY_ROW);
        ck_assert_int_eq(trial.first_ghosts[rank], 3);
        ck_assert_int_eq(trial.last_ghosts[rank], cuts[RANKS] - 2);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_test(tests, sums_and_row_numbers_go_beyond_32_bits);
}
