#include "kernels/runtime/threads.h"

#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Only one in this many of those that start is used. Stacks take memory that the solve needs, and a
 * thread that has been joined counts against the limits for a little longer. */
enum { HEADROOM = 2 };

/* As OMP_STACKSIZE gives it, in kilobytes unless a letter says otherwise; or 0. */
static size_t stack_bytes(void)
{
    static const char units[] = "BKMG";
    const char *setting = getenv("OMP_STACKSIZE");
    char *end = NULL;
    const size_t size = strtoull(setting ? setting : "0", &end, 10);
    const char letter = (char)toupper(end[strspn(end, " ")]);
    const char *unit = strchr(units, letter ? letter : 'K');
    return unit ? size << 10 * (unit - units) : 0;
}

static void *pass_gate(void *gate)
{
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

static int start_together(int count)
{
    pthread_t *threads = malloc(count * sizeof *threads);
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes()); /* which refuses 0 */

    int started = 0;
    pthread_mutex_lock(&gate);
    while (threads && started < count &&
           pthread_create(&threads[started], &attributes, pass_gate, &gate) == 0)
        started++;
    pthread_mutex_unlock(&gate);
    for (int k = 0; k < started; k++)
        pthread_join(threads[k], NULL);
    pthread_attr_destroy(&attributes);
    free(threads);
    return started;
}

int threads_that_start(int wanted)
{
    /* OpenMP keeps a pool for each thread that calls it. */
    static _Thread_local int tried = 1, granted = 1;
    if (wanted > tried) {
        granted += start_together(HEADROOM * (wanted - granted)) / HEADROOM;
        tried = wanted;
    }
    return wanted < granted ? wanted : granted;
}
