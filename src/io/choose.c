#include "choose.h"

#include <stdlib.h>
#include <string.h>

#include "walk.h"

enum { MOST_LISTED = 8 };

/* What candidates are compared by, in this order. The higher wins. */
enum { NEARNESS, MERIT_OF_NAME, FIT, CRITERIA };

struct candidate {
    int scores[CRITERIA];
    enum storage storage;
    int64_t rows, entries;
    struct identity identity;
    struct size_text size;
    char path[PATH_MAX];
};

/* The candidates that no other has beaten. */
struct contest {
    const struct wish *wish;
    struct candidate leaders[MOST_LISTED];
    int count;
    bool has_more;
};

/* 0 for most names, more for those that win, and most for the path that the user gave. */
static int merit_of_name(const struct wish *wish, const struct sighting *sighting)
{
    const char *name = strrchr(sighting->path, '/') + 1;
    if (sighting->is_start && *name)
        return INT_MAX;
    for (int k = 0; wish->names[k]; k++)
        if (strcmp(name, wish->names[k]) == 0)
            return INT_MAX - 1 - k;
    return 0;
}

static int shared_groups(const char *a, const char *b)
{
    int groups = 0;
    for (; b && *a && *a == *b; a++, b++)
        groups += *a == '/';
    return groups;
}

/* The right name wins even with a wrong size or a flaw: to take x0 because b is one value short
 * would solve the wrong system. */
static void score(const struct wish *wish, const struct sighting *sighting, int *scores)
{
    const enum storage storage = sighting->object->storage;
    const enum fit fit = fit_of(wish, sighting->object);
    const bool is_flawed = sighting->is_flawed && storage != UNREADABLE;
    scores[FIT] = is_flawed && (fit != UNRELATED || wish->n == 0) ? FLAWED : (int)fit;
    if (scores[FIT] != UNRELATED || storage == NOT_NUMBERS)
        scores[MERIT_OF_NAME] = merit_of_name(wish, sighting);
    if (scores[MERIT_OF_NAME] > 0)
        scores[NEARNESS] = shared_groups(sighting->path, wish->matrix);
}

static bool beats(const struct wish *wish, const struct candidate *a, const struct candidate *b)
{
    for (int criterion = 0; criterion < CRITERIA; criterion++)
        if (a->scores[criterion] != b->scores[criterion])
            return a->scores[criterion] > b->scores[criterion];
    /* Beside a larger matrix, a square array is more likely a right-hand side on a square grid. */
    if (wish->n > 0 || a->scores[FIT] != FITS || b->storage != DENSE)
        return false;
    return a->storage == DENSE ? a->rows == b->entries : a->rows == UNKNOWN || a->rows > b->rows;
}

static bool is_same_object(const struct candidate *a, const struct candidate *b)
{
    return a->identity.address != 0 && memcmp(&a->identity, &b->identity, sizeof a->identity) == 0;
}

static void enter_contest(struct contest *contest, const struct candidate *newcomer)
{
    for (int k = 0; k < contest->count; k++) {
        const struct candidate *leader = &contest->leaders[k];
        if (beats(contest->wish, leader, newcomer) ||
            (is_same_object(leader, newcomer) && !beats(contest->wish, newcomer, leader)))
            return;
    }
    int kept = 0;
    for (int k = 0; k < contest->count; k++)
        if (!beats(contest->wish, newcomer, &contest->leaders[k]) && kept++ != k)
            contest->leaders[kept - 1] = contest->leaders[k];
    contest->has_more = kept == MOST_LISTED;
    if (!contest->has_more)
        contest->leaders[kept++] = *newcomer;
    contest->count = kept;
}

static void consider(void *context, const struct sighting *sighting)
{
    struct contest *contest = context;
    const struct object *object = sighting->object;
    const char *matrix = contest->wish->matrix;
    if (object->storage == CONTAINER || (matrix && strcmp(sighting->path, matrix) == 0))
        return;
    struct candidate candidate = {.storage = object->storage,
                                  .rows = object->rows,
                                  .entries = object->entries,
                                  .identity = sighting->identity,
                                  .size = size_text(object)};
    score(contest->wish, sighting, candidate.scores);
    append(candidate.path, sizeof candidate.path, "%s", sighting->path);
    enter_contest(contest, &candidate);
}

static bool all_unreadable(const struct contest *contest)
{
    for (int k = 0; k < contest->count; k++)
        if (contest->leaders[k].storage != UNREADABLE)
            return false;
    return true;
}

/* Where none of the leaders can be read, reading the first will tell the user why. */
static bool declare_winner(struct task *task, const struct contest *contest)
{
    const struct wish *wish = contest->wish;
    const struct candidate *first = &contest->leaders[0];
    if (contest->count == 0)
        return REFUSE(task, "there is no %s in it", wish->noun);
    if (contest->count == 1 || first->scores[FIT] == FLAWED || all_unreadable(contest)) {
        memcpy(task->path, first->path, sizeof task->path);
        return true;
    }
    char list[560] = "";
    for (const struct candidate *c = first; c < first + contest->count; c++)
        append(list, sizeof list, "%s%s [%s]", c == first ? "" : ", ", c->path, c->size.text);
    append(list, sizeof list, "%s", contest->has_more ? " and more" : "");
    if (first->scores[FIT] > FLAWED)
        return REFUSE(task, "there are several candidates for the %s: %s; name one, as in %s:%s",
                      wish->noun, list, task->file, first->path);
    if (wish->n == 0)
        return REFUSE(task,
                      "there is no square matrix in a known layout, only %s; " HOW_TO_SAVE_A_MATRIX,
                      list);
    return REFUSE(task, "there is no %s with a length of %" PRId64 ", only %s", wish->noun, wish->n,
                  list);
}

bool choose(struct task *task, hid_t file, const struct wish *wish)
{
    struct contest *contest = allocate(task, sizeof *contest);
    if (!contest)
        return false;
    contest->wish = wish;
    const bool chosen = walk(task, file, consider, contest) && declare_winner(task, contest);
    free(contest);
    return chosen;
}
