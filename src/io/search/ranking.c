#include "io/search/ranking.h"

#include <stdlib.h>
#include <string.h>

#include "io/search/walk.h"

enum { MOST_LISTED = 8 };

/* What candidates are compared by, in this order. The higher wins. */
enum { PROXIMITY, NAME_PRIORITY, FIT, CRITERIA };

struct candidate {
    int scores[CRITERIA];
    enum storage storage;
    int64_t rows, entries;
    struct identity identity;
    struct size_text size;
    char path[PATH_MAX];
};

/* The best candidates so far: those that no other outranks. More than one is a tie. */
struct ranking {
    const struct query *query;
    struct candidate best[MOST_LISTED];
    int count;
    bool has_more;
};

/* 0 for most names, more for those that win, and most for the path that the user gave. */
static int name_priority(const struct query *query, const struct found_object *found)
{
    if (found->is_start && found->path[1])
        return INT_MAX;
    for (int k = 0; query->names[k]; k++)
        if (strcmp(found->name, query->names[k]) == 0)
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
static void score(const struct query *query, const struct found_object *found, int *scores)
{
    const enum storage storage = found->object->storage;
    const enum fit fit = fit_of(query, found->object);
    const bool is_flawed = found->is_flawed && storage != UNREADABLE;
    scores[FIT] = is_flawed && (fit != UNRELATED || query->n == 0) ? FLAWED : (int)fit;
    if (scores[FIT] != UNRELATED || storage == NOT_NUMBERS)
        scores[NAME_PRIORITY] = name_priority(query, found);
    if (scores[NAME_PRIORITY] > 0)
        scores[PROXIMITY] = shared_groups(found->path, query->matrix);
}

static bool outranks(const struct query *query, const struct candidate *a,
                     const struct candidate *b)
{
    for (int criterion = 0; criterion < CRITERIA; criterion++)
        if (a->scores[criterion] != b->scores[criterion])
            return a->scores[criterion] > b->scores[criterion];
    /* Beside a larger matrix, a square array is more likely a right-hand side on a square grid. */
    if (query->n > 0 || a->scores[FIT] != FITS || b->storage != DENSE)
        return false;
    return a->storage == DENSE ? a->rows == b->entries : a->rows == UNKNOWN || a->rows > b->rows;
}

static bool is_same_object(const struct candidate *a, const struct candidate *b)
{
    return a->identity.address != 0 && memcmp(&a->identity, &b->identity, sizeof a->identity) == 0;
}

static void rank_candidate(struct ranking *ranking, const struct candidate *candidate)
{
    for (int k = 0; k < ranking->count; k++) {
        const struct candidate *ranked = &ranking->best[k];
        if (outranks(ranking->query, ranked, candidate) ||
            (is_same_object(ranked, candidate) && !outranks(ranking->query, candidate, ranked)))
            return;
    }
    int kept = 0;
    for (int k = 0; k < ranking->count; k++)
        if (!outranks(ranking->query, candidate, &ranking->best[k]) && kept++ != k)
            ranking->best[kept - 1] = ranking->best[k];
    ranking->has_more = kept == MOST_LISTED;
    if (!ranking->has_more)
        ranking->best[kept++] = *candidate;
    ranking->count = kept;
}

static void consider(void *context, const struct found_object *found)
{
    struct ranking *ranking = context;
    const struct object *object = found->object;
    const char *matrix = ranking->query->matrix;
    if (object->storage == CONTAINER || (matrix && strcmp(found->path, matrix) == 0))
        return;
    struct candidate candidate = {.storage = object->storage,
                                  .rows = object->rows,
                                  .entries = object->entries,
                                  .identity = found->identity,
                                  .size = size_text(object)};
    score(ranking->query, found, candidate.scores);
    append(candidate.path, sizeof candidate.path, "%s", found->path);
    rank_candidate(ranking, &candidate);
}

static bool all_unreadable(const struct ranking *ranking)
{
    for (int k = 0; k < ranking->count; k++)
        if (ranking->best[k].storage != UNREADABLE)
            return false;
    return true;
}

/* Where none of the best candidates can be read, reading the first will tell the user why. */
static bool take_best(struct task *task, const struct ranking *ranking)
{
    const struct query *query = ranking->query;
    const struct candidate *first = &ranking->best[0];
    if (ranking->count == 0)
        return REFUSE(task, "there is no %s in it", query->noun);
    if (ranking->count == 1 || first->scores[FIT] == FLAWED || all_unreadable(ranking)) {
        memcpy(task->path, first->path, sizeof task->path);
        return true;
    }
    char list[560] = "";
    for (const struct candidate *c = first; c < first + ranking->count; c++)
        append(list, sizeof list, "%s%s [%s]", c == first ? "" : ", ", c->path, c->size.text);
    append(list, sizeof list, "%s", ranking->has_more ? " and more" : "");
    if (first->scores[FIT] > FLAWED)
        return REFUSE(task, "there are several candidates for the %s: %s; name one, as in %s:%s",
                      query->noun, list, task->file, first->path);
    if (query->n == 0)
        return REFUSE(task,
                      "there is no square matrix in a known layout, only %s; " HOW_TO_SAVE_A_MATRIX,
                      list);
    if (query->of_points)
        return REFUSE(task,
                      "there is no array of coordinates, (points, 2 or 3), for %" PRId64
                      " rows, only %s",
                      query->n, list);
    return REFUSE(task, "there is no %s with a length of %" PRId64 ", only %s", query->noun,
                  query->n, list);
}

bool find_best_match(struct task *task, hid_t file, const struct query *query)
{
    struct ranking *ranking = allocate(task, sizeof *ranking);
    if (!ranking)
        return false;
    ranking->query = query;
    const bool chosen = walk(task, file, consider, ranking) && take_best(task, ranking);
    free(ranking);
    return chosen;
}
