#include "slabs.h"

#include <stdlib.h>
#include <string.h>

#include "cut.h"
#include "messages.h"
#include "ranks.h"

/* A copy of rank 0's text, on every rank. */
static const char *leaders_text(const struct run *run, const char *text)
{
    struct {
        const char *address;
        int64_t bytes;
    } leaders = {text, is_leader() ? (int64_t)strlen(text) + 1 : 0};
    broadcast(0, &leaders, sizeof leaders);
    const char *copy = copy_from_leader(run, leaders.address, (struct slab){0, leaders.bytes}, 1);
    agree(run);
    return copy;
}

/* Hosts may have different files under one name. */
static void require_same(const struct run *run, bool is_same, const char *name)
{
    if (!is_same)
        fail(run, EXIT_BAD_INPUT, "Give all ranks the same file.",
             "%s: this rank finds something else than rank 0 does", name);
}

/* `file` is what rank 0 has read, and NULL on the others. They take its name, and need not search.
 */
static const struct vectors *share_vectors(const struct run *run, cgsolve_file_vectors *file,
                                           cgsolve_role role)
{
    cgsolve_file_vectors leaders = file ? *file : (cgsolve_file_vectors){0};
    broadcast(0, &leaders, sizeof leaders);
    const char *name = leaders_text(run, leaders.name);
    if (leaders.is_slab && !file) {
        cgsolve_error error;
        require(run,
                cgsolve_read_vectors_slab(name, run->matrix.own.n, role, own_rank(), rank_count(),
                                          &file, &error),
                NULL, &error);
        require_same(run, file && file->n == leaders.n && file->count == leaders.count, name);
    }
    const struct slab slab = own_slab(leaders.n);
    const bool is_at_hand = file && file->rows == slab.length;
    struct vectors *own = require_memory(run, malloc(sizeof *own), sizeof *own, name);
    *own = (struct vectors){.name = name,
                            .n = leaders.n,
                            .count = leaders.count,
                            .first = slab.first,
                            .rows = slab.length,
                            .values = is_at_hand ? file->values : cut_vectors(run, &leaders),
                            .file = file};
    agree(run);
    return own;
}

static bool is_same_matrix(const cgsolve_matrix *a, const cgsolve_matrix *b)
{
    return a->n == b->n && a->format == b->format && a->triangle == b->triangle &&
           a->value_type == b->value_type && a->diagonals == b->diagonals;
}

/* What rank 0 tells of its matrix. The addresses are its own. */
struct announcement {
    cgsolve_file_matrix file;
    cgsolve_matrix matrix;
};

/* The others have tried to read their slabs meanwhile, which counts only if there are slabs. */
static void share_matrix(struct run *run, cgsolve_file_matrix *file, cgsolve_status status,
                         const cgsolve_error *error)
{
    struct announcement leaders = {0};
    if (is_leader())
        leaders = (struct announcement){*file, *file->matrix};
    broadcast(0, &leaders, sizeof leaders);
    struct matrix *matrix = &run->matrix;
    matrix->name = leaders_text(run, leaders.file.name);
    matrix->layout = leaders_text(run, leaders.file.layout);
    const bool is_at_hand = leaders.file.is_slab || rank_count() == 1;
    if (is_at_hand) {
        require(run, status, NULL, error);
        require_same(run, file && is_same_matrix(file->matrix, &leaders.matrix), matrix->name);
    }
    matrix->own = is_at_hand ? *file->matrix : cut_matrix(run, &leaders.matrix);
    agree(run);
    if (!is_at_hand)
        cgsolve_file_matrix_free(file);
}

static void pass_on_warning(struct run *run, const char *name, const char *warning)
{
    if (*warning)
        warn_user(run, "%s: %s", name, warning);
}

void read_own_system(struct run *run)
{
    const struct options *options = &run->options;
    cgsolve_file_matrix *matrix;
    cgsolve_file_vectors *rhs = NULL;
    cgsolve_error error;
    cgsolve_status status;
    if (is_leader()) {
        status = cgsolve_read_system_slab(options->matrix, options->rhs, 0, rank_count(), &matrix,
                                          &rhs, &error);
        require(run, status, NULL, &error);
        pass_on_warning(run, matrix->name, matrix->warning);
        pass_on_warning(run, rhs->name, rhs->warning);
    } else {
        status =
            cgsolve_read_matrix_slab(options->matrix, own_rank(), rank_count(), &matrix, &error);
    }
    agree(run);
    share_matrix(run, matrix, status, &error);
    run->rhs = share_vectors(run, rhs, CGSOLVE_RIGHT_HAND_SIDE);
}

const struct vectors *read_own_vectors(struct run *run, const char *source, cgsolve_role role)
{
    cgsolve_file_vectors *file = NULL;
    cgsolve_error error;
    if (is_leader()) {
        require(
            run,
            cgsolve_read_vectors_slab(source, run->rhs->n, role, 0, rank_count(), &file, &error),
            NULL, &error);
        pass_on_warning(run, file->name, file->warning);
    }
    agree(run);
    return share_vectors(run, file, role);
}
