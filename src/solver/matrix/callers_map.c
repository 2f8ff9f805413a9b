#include "solver/matrix/callers_map.h"

struct callers_map prepare_map(struct arena *memory, const cgsolve_callback *callback,
                               const char *name, int n, const struct partition *partition)
{
    const int rows = partition ? (int)partition->given_rows : n;
    struct callers_map map = {prepare_call(memory, callback, name, rows), rows, partition};
    if (partition) {
        map.call.in = arena_alloc(memory, rows, sizeof *map.call.in);
        map.call.out = arena_alloc(memory, rows, sizeof *map.call.out);
    }
    return map;
}

void add_map(struct plan *plan, const struct callers_map *map, const double *in, double *out)
{
    const struct partition *partition = map->partition;
    struct call call = map->call;
    if (partition) {
        add_move(plan, partition->outward, own_part(partition->window, in, sizeof *in),
                 (double *)call.in, sizeof *in);
    } else {
        call.in = in;
        call.out = out;
    }
    plan_add(plan, STEP(CALL, vector_shape(map->rows, F64), call));
    if (partition)
        add_move(plan, partition->inward, call.out, out, sizeof *out);
}
