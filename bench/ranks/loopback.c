#include "loopback.h"

#include <stdlib.h>

static bool sends_to_itself(const struct loopback *own, void *stream)
{
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaStreamIsCapturing(stream, &capture);
    return own->alone || capture != cudaStreamCaptureStatusNone;
}

static int copy(void *to, const void *from, size_t bytes, void *stream)
{
    return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream) ||
           cudaStreamSynchronize(stream);
}

static int reduce(void *context, int64_t *words, int64_t count, int reduction, void *stream)
{
    const struct loopback *own = context;
    const cgsolve_ranks *threads = &own->threads;
    if (!stream)
        return own->alone ? 0 : threads->reduce(threads->context, words, count, reduction, NULL);
    if (sends_to_itself(own, stream))
        return own->self &&
               ncclAllReduce(words, words, count, ncclInt64,
                             reduction == CGSOLVE_SUM ? ncclSum : ncclMax, own->self, stream);
    const size_t bytes = count * sizeof *words;
    int64_t *on_host = malloc(bytes);
    const int failed = !on_host || copy(on_host, words, bytes, stream) ||
                       threads->reduce(threads->context, on_host, count, reduction, NULL) ||
                       copy(words, on_host, bytes, stream);
    free(on_host);
    return failed;
}

/* The incoming messages come first, and each kind is in the order of the ranks. Ranks with fewer
 * planes add less to a gathered level. */
static int loop_back(const struct loopback *own, const cgsolve_message *messages, int count,
                     void *stream)
{
    int failed = (int)ncclGroupStart();
    for (const cgsolve_message *in = messages, *out = messages + count - 1; in < out; in++, out--) {
        failed |= !in->incoming || out->incoming || in->bytes > out->bytes;
        if (!failed)
            failed = ncclSend(out->data, in->bytes, ncclChar, 0, own->self, stream) ||
                     ncclRecv(in->data, in->bytes, ncclChar, 0, own->self, stream);
    }
    return ncclGroupEnd() || failed;
}

static int exchange_by_hosts(const cgsolve_ranks *threads, const cgsolve_message *messages,
                             int count, void *stream)
{
    cgsolve_message *staged = calloc(count, sizeof *staged);
    int failed = !staged;
    for (int k = 0; k < count && !failed; k++) {
        staged[k] = messages[k];
        staged[k].data = malloc(messages[k].bytes);
        failed =
            !staged[k].data || copy(staged[k].data, messages[k].data, messages[k].bytes, stream);
    }
    failed = failed || threads->exchange(threads->context, staged, count, NULL);
    for (int k = 0; staged && k < count; k++) {
        if (!failed && messages[k].incoming)
            failed = copy(messages[k].data, staged[k].data, messages[k].bytes, stream);
        free(staged[k].data);
    }
    free(staged);
    return failed;
}

static int exchange(void *context, const cgsolve_message *messages, int count, void *stream)
{
    const struct loopback *own = context;
    if (!stream)
        return own->threads.exchange(own->threads.context, messages, count, NULL);
    if (sends_to_itself(own, stream))
        return own->self && loop_back(own, messages, count, stream);
    return exchange_by_hosts(&own->threads, messages, count, stream);
}

static int take_streams(void *context, const char *gpu)
{
    (void)context;
    return gpu != NULL;
}

static int alarm_nobody(void *context, int raise)
{
    (void)context;
    return raise;
}

cgsolve_ranks loopback_ranks(struct loopback *own)
{
    return (cgsolve_ranks){.size = sizeof(cgsolve_ranks),
                           .rank = own->threads.rank,
                           .count = own->threads.count,
                           .context = own,
                           .reduce = reduce,
                           .exchange = exchange,
                           .connect = take_streams,
                           .alarm = alarm_nobody};
}
