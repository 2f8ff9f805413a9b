#include "choose.h"

#include <stdlib.h>
#include <string.h>

#include "walk.h"

enum { MOST_LISTED = 8 };

struct candidate {
    int standing; /* the higher wins */
    enum fit fit;
    enum storage storage;
    int64_t rows;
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

/* 0 for most names, and more for those that win. */
static int merit_of_name(const struct wish *wish, const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    for (int k = 0; wish->names[k]; k++)
        if (strcmp(name, wish->names[k]) == 0)
            return k == 0 ? 2 : 1;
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
 * would solve the wrong system. But a scalar called b is somebody's parameter. */
static int standing_of(const struct wish *wish, const struct sighting *sighting, enum fit fit)
{
    const bool is_named = sighting->is_start && strcmp(sighting->path, "/") != 0;
    const bool may_be_meant = fit != UNRELATED || sighting->object->storage == NOT_NUMBERS;
    const int merit = is_named ? 3 : merit_of_name(wish, sighting->path);
    if (!merit || !may_be_meant)
        return 2 * (int)fit + (merit > 0);
    const int nearness = shared_groups(sighting->path, wish->matrix);
    return ((nearness + 1) * 8 + (int)fit) * 8 + merit;
}

/* Beside a larger matrix, a square array is more likely a right-hand side on a square grid. */
static bool beats(const struct wish *wish, const struct candidate *a, const struct candidate *b)
{
    if (a->standing != b->standing)
        return a->standing > b->standing;
    return wish->n == 0 && a->fit == FITS && b->storage == DENSE &&
           (a->rows == UNKNOWN || a->rows > b->rows);
}

static void enter_contest(struct contest *contest, const struct candidate *new)
{
    for (int k = 0; k < contest->count; k++) {
        const struct candidate *leader = &contest->leaders[k];
        const bool is_same = new->identity.address != 0 &&
                             leader->standing ==
                                 new->standing &&memcmp(&leader->identity, &new->identity,
                                                        sizeof new->identity) == 0;
        if (is_same || beats(contest->wish, leader, new))
            return;
    }
    int kept = 0;
    for (int k = 0; k < contest->count; k++)
        if (!beats(contest->wish, new, &contest->leaders[k]) && kept++ != k)
            contest->leaders[kept - 1] = contest->leaders[k];
    contest->has_more = kept == MOST_LISTED;
    if (!contest->has_more)
        contest->leaders[kept++] = *new;
    contest->count = kept;
}

static void consider(void *context, const struct sighting *sighting)
{
    struct contest *contest = context;
    const struct object *object = sighting->object;
    const char *matrix = contest->wish->matrix;
    if (object->storage == CONTAINER || (matrix && strcmp(sighting->path, matrix) == 0))
        return;
    enum fit fit = fit_of(contest->wish, object);
    if (sighting->is_flawed && object->storage != UNREADABLE &&
        (fit != UNRELATED || contest->wish->n == 0))
        fit = FLAWED;
    struct candidate candidate = {.standing = standing_of(contest->wish, sighting, fit),
                                  .fit = fit,
                                  .storage = object->storage,
                                  .rows = object->rows,
                                  .identity = sighting->identity,
                                  .size = size_text(object)};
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
        return REFUSE(task, "there is no %s, nor any other dataset", wish->noun);
    if (contest->count == 1 || first->fit == FLAWED || all_unreadable(contest)) {
        memcpy(task->path, first->path, sizeof task->path);
        return true;
    }
    char list[560] = "";
    for (const struct candidate *c = first; c < first + contest->count; c++)
        append(list, sizeof list, "%s%s [%s]", c == first ? "" : ", ", c->path, c->size.text);
    append(list, sizeof list, "%s", contest->has_more ? " and more" : "");
    if (first->fit > FLAWED)
        return REFUSE(task, "there are several candidates for the %s: %s; name one, as in %s:%s",
                      wish->noun, list, task->file, first->path);
    if (wish->n == 0)
        return REFUSE(task, "there is no square matrix in a known layout, only %s", list);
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
