#include "thread_ranks.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct letter {
    struct letter *next;
    int64_t bytes;
    char data[];
};

struct member {
    struct world *world;
    cgsolve_ranks ranks;
    pthread_t thread;
    pthread_cond_t has_mail;
    struct letter **inboxes; /* one for each sender */
    int64_t *words, count;   /* of the reduction in progress */
    int reduction;
};

struct world {
    pthread_mutex_t lock;
    pthread_barrier_t barrier;
    struct member *members;
    void (*work)(const cgsolve_ranks *ranks, void *context);
    void *context;
};

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "ranks of threads: %s\n", what);
    abort();
}

static void *allocated(void *memory)
{
    require(memory, "out of memory");
    return memory;
}

static void reduce_into_first(const struct member *all)
{
    for (const struct member *other = all + 1; other < all + all->ranks.count; other++) {
        require(other->count == all->count && other->reduction == all->reduction,
                "the ranks are at different reductions");
        for (int64_t k = 0; k < all->count; k++)
            if (all->reduction == CGSOLVE_SUM)
                all->words[k] = (int64_t)((uint64_t)all->words[k] + (uint64_t)other->words[k]);
            else if (other->words[k] > all->words[k])
                all->words[k] = other->words[k];
    }
    for (const struct member *other = all + 1; other < all + all->ranks.count; other++)
        memcpy(other->words, all->words, all->count * sizeof *all->words);
}

static int reduce(void *context, int64_t *words, int64_t count, int reduction, void *stream)
{
    struct member *own = context;
    require(!stream, "a reduction came with a stream");
    own->words = words;
    own->count = count;
    own->reduction = reduction;
    pthread_barrier_wait(&own->world->barrier);
    if (own->ranks.rank == 0)
        reduce_into_first(own);
    pthread_barrier_wait(&own->world->barrier);
    return 0;
}

static void send(const struct member *own, const cgsolve_message *message)
{
    struct member *to = &own->world->members[message->rank];
    struct letter *letter = allocated(malloc(sizeof *letter + message->bytes));
    *letter = (struct letter){NULL, message->bytes};
    memcpy(letter->data, message->data, message->bytes);
    pthread_mutex_lock(&own->world->lock);
    struct letter **end = &to->inboxes[own->ranks.rank];
    while (*end)
        end = &(*end)->next;
    *end = letter;
    pthread_cond_signal(&to->has_mail);
    pthread_mutex_unlock(&own->world->lock);
}

static void receive(struct member *own, const cgsolve_message *message)
{
    struct letter **inbox = &own->inboxes[message->rank];
    pthread_mutex_lock(&own->world->lock);
    while (!*inbox)
        pthread_cond_wait(&own->has_mail, &own->world->lock);
    struct letter *letter = *inbox;
    *inbox = letter->next;
    pthread_mutex_unlock(&own->world->lock);
    require(letter->bytes == message->bytes, "a message has another length than was expected");
    memcpy(message->data, letter->data, letter->bytes);
    free(letter);
}

static int exchange(void *context, const cgsolve_message *messages, int count, void *stream)
{
    struct member *own = context;
    require(!stream, "an exchange came with a stream");
    for (const cgsolve_message *m = messages; m < messages + count; m++) {
        require(m->bytes > 0 && m->rank != own->ranks.rank, "a message is empty, or goes nowhere");
        if (!m->incoming)
            send(own, m);
    }
    for (const cgsolve_message *m = messages; m < messages + count; m++)
        if (m->incoming)
            receive(own, m);
    return 0;
}

static void *live(void *context)
{
    const struct member *own = context;
    own->world->work(&own->ranks, own->world->context);
    return NULL;
}

void run_as_ranks(int count, void (*work)(const cgsolve_ranks *ranks, void *context), void *context)
{
    struct world world = {.lock = PTHREAD_MUTEX_INITIALIZER,
                          .members = allocated(calloc(count, sizeof *world.members)),
                          .work = work,
                          .context = context};
    pthread_barrier_init(&world.barrier, NULL, count);
    for (int rank = 0; rank < count; rank++) {
        struct member *own = &world.members[rank];
        *own = (struct member){.world = &world,
                               .ranks = {.size = sizeof own->ranks,
                                         .rank = rank,
                                         .count = count,
                                         .context = own,
                                         .reduce = reduce,
                                         .exchange = exchange},
                               .has_mail = PTHREAD_COND_INITIALIZER,
                               .inboxes = allocated(calloc(count, sizeof(struct letter *)))};
    }
    for (struct member *own = world.members; own < world.members + count; own++)
        require(pthread_create(&own->thread, NULL, live, own) == 0, "a thread did not start");
    for (struct member *own = world.members; own < world.members + count; own++)
        pthread_join(own->thread, NULL);
    for (struct member *own = world.members; own < world.members + count; own++) {
        for (int sender = 0; sender < count; sender++)
            require(!own->inboxes[sender], "a message was never received");
        free(own->inboxes);
    }
    pthread_barrier_destroy(&world.barrier);
    free(world.members);
}
