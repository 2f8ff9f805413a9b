#include "kernels/runtime/move.h"

#include "kernels/ranks/kernels.h"
#include "kernels/runtime/backend.h"
#include "kernels/runtime/route.h"
#include "kernels/runtime/share.h"

static const int forms[] = {ANY, NO_SUCH_FORM};
const struct kernel MOVE_F64 = {"MOVE", sizeof(struct move), .forms = forms};

static char *room_if(bool needed, struct arena *memory, int64_t count, size_t size)
{
    return needed && count > 0 ? arena_alloc(memory, count, size) : NULL;
}

/* What arrives for a step that turns out to be skipped must not land in its place. */
void add_move(struct plan *plan, const struct route *route, const void *held, void *to, size_t size)
{
    struct arena *memory = plan->memory;
    const struct queue *queue = memory->queue;
    if (!queue_ok(queue))
        return;
    const struct legs *out = &route->outgoing, *in = &route->incoming;
    const struct move move = {
        route,
        held,
        to,
        (int64_t)size,
        room_if(true, memory, route->packed, size),
        room_if(queue->ranks->direct && plan->skip, memory, in->elements, size),
        passes_through_host(queue) ? arena_host_room(memory, out->elements + in->elements, size)
                                   : NULL,
        arena_host(memory, out->count + in->count, sizeof(cgsolve_message))};
    plan_add(plan, STEP(MOVE, vector_shape(1, F64), move));
}

void add_refresh(struct plan *plan, const struct route *route, const void *held, void *to,
                 size_t size)
{
    const int *skip = plan->skip;
    plan->skip = NULL;
    add_move(plan, route, held, to, size);
    plan->skip = skip;
}

void queue_move(struct queue *queue, const struct route *route, const void *held, void *to,
                size_t size)
{
    struct arena scratch = {queue};
    struct plan plan = {&scratch, .repeats = 1};
    add_move(&plan, route, held, to, size);
    plan_run(&plan);
    arena_free(&scratch);
}

/* A step has room for this many rows. */
enum { MOST_AT_ONCE = 1 << 30 };

struct copy {
    struct copying in;
    int64_t end; /* in units */
    int form;
};

static struct copy copy_of(void *to, const void *from, const int64_t *index, int64_t count,
                           int64_t size)
{
    const uintptr_t bits = (uintptr_t)to | (uintptr_t)from | (uintptr_t)size;
    const int form = bits % 16 == 0 ? IN_QUADS : bits % 4 == 0 ? IN_WORDS : ANY;
    const int64_t units = size / (form == IN_QUADS ? 16 : form == IN_WORDS ? 4 : 1);
    return (struct copy){{to, from, index, units}, to != from ? count * units : 0, form};
}

static struct step next_part(const struct copy *copy)
{
    const int64_t left = copy->end - copy->in.first;
    const struct shape rows = {left < MOST_AT_ONCE ? (int)left : MOST_AT_ONCE, F64, copy->form};
    return make_step(COPY_ELEMENTS, rows, &copy->in);
}

void add_copy(struct plan *plan, void *to, const void *from, size_t bytes)
{
    for (struct copy copy = copy_of(to, from, NULL, 1, (int64_t)bytes); copy.in.first < copy.end;
         copy.in.first += MOST_AT_ONCE)
        plan_add(plan, next_part(&copy));
}

static void run_copy(struct queue *queue, struct copy copy, const int *skip)
{
    for (; copy.in.first < copy.end; copy.in.first += MOST_AT_ONCE) {
        struct step step = next_part(&copy);
        step.skip = skip;
        queue_run(queue, step);
    }
}

/* A kernel can watch a flag and use many threads. Otherwise the back end's own copy is faster. */
static void copy_bytes(struct queue *queue, char *to, const char *from, int64_t bytes,
                       const int *skip)
{
    if (queue->ranks->direct || queue->device->threads > 1)
        run_copy(queue, copy_of(to, from, NULL, 1, bytes), skip);
    else
        queue_copy(queue, to, from, to != from ? bytes : 0);
}

static const char *source_of(const struct move *move, const struct leg *leg)
{
    return (leg->packed ? move->packed : move->held) + leg->from * move->size;
}

/* The incoming ones come first. Returns how many there are. */
static int list_messages(struct queue *queue, const struct move *move)
{
    const struct legs *in = &move->route->incoming, *out = &move->route->outgoing;
    char *room = move->on_host ? move->on_host : move->arrivals;
    int count = 0;
    for (int k = 0; k < in->count + out->count; k++) {
        const bool incoming = k < in->count;
        const struct leg *leg = incoming ? &in->of[k] : &out->of[k - in->count];
        if (leg->rank == own_rank(queue))
            continue;
        const int64_t bytes = leg->count * move->size;
        char *data = incoming ? move->to + leg->place * move->size : (char *)source_of(move, leg);
        if (!incoming && move->on_host)
            queue_copy(queue, room, data, bytes);
        if (incoming ? room : move->on_host) {
            data = room;
            room += bytes;
        }
        move->messages[count++] = (cgsolve_message){leg->rank, incoming, data, bytes};
    }
    return count;
}

static void put_in_place(struct queue *queue, const struct move *move, const int *skip)
{
    const struct legs *in = &move->route->incoming, *out = &move->route->outgoing;
    const cgsolve_message *message = move->messages;
    for (const struct leg *leg = in->of; leg < in->of + in->count; leg++) {
        if (leg->rank == own_rank(queue))
            continue;
        char *place = move->to + leg->place * move->size;
        if (move->on_host)
            queue_copy(queue, place, message->data, message->bytes);
        else
            copy_bytes(queue, place, message->data, message->bytes, skip);
        message++;
    }
    for (const struct leg *leg = out->of; leg < out->of + out->count; leg++)
        if (leg->rank == own_rank(queue))
            copy_bytes(queue, move->to + leg->place * move->size, source_of(move, leg),
                       leg->count * move->size, skip);
}

int run_move(struct queue *queue, const struct step *step)
{
    const struct move *move = step->in;
    const cgsolve_ranks *transport = &queue->ranks->transport;
    if (!may_meet(queue, step->skip))
        return 1;
    const struct route *route = move->route;
    run_copy(queue, copy_of(move->packed, move->held, route->packing, route->packed, move->size),
             step->skip);
    const int count = list_messages(queue, move);
    if (all_are_ready(queue) && count > 0)
        ranks_worked(queue, transport->exchange(transport->context, move->messages, count,
                                                stream_for_ranks(queue)));
    put_in_place(queue, move, step->skip);
    return 1;
}
