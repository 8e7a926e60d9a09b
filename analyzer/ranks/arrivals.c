/* Pass 2: places one rank's arrivals on the clocks of the barriers' reference ranks.
 *
 * Nobody leaves a barrier before everybody has entered it, which bounds the offset between two
 * clocks from both sides. Within those bounds, ranks leave at about the same moment. */
#include "analyzer/ranks/calls.h"
#include "analyzer/ranks/clocks.h"

/* An offset holds this long at most. Clocks that drift by 50 ppm part by 50 us meanwhile. */
#define STRETCH_NS UINT64_C(1000000000)

/* Each process converts its cycle counts by itself, so one clock reads a little differently. */
enum { SLACK_NS = 100000 };

struct bounds {
    int64_t low_ns, high_ns;
};

static const struct bounds unbounded = {INT64_MIN, INT64_MAX};

static struct bounds narrowed(struct bounds bounds, const struct barrier_call *call) {
    int64_t low_ns = (int64_t)(call->barrier->enter_ns - call->exit_ns);
    int64_t high_ns = (int64_t)(call->barrier->exit_ns - call->enter_ns);
    return (struct bounds){MAX(bounds.low_ns, low_ns), MIN(bounds.high_ns, high_ns)};
}

static int by_value(const void *a, const void *b) {
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

/* The offset over as many of the first calls as one offset can explain. Returns how many. */
static unsigned fit_stretch(const struct barrier_call *calls, unsigned count, int64_t *offset_ns) {
    struct bounds bounds = narrowed(unbounded, &calls[0]);
    unsigned length = 1;
    for (; length < count && calls[length].exit_ns - calls[0].exit_ns < STRETCH_NS; length++) {
        struct bounds next = narrowed(bounds, &calls[length]);
        if (next.low_ns > next.high_ns) break;
        bounds = next;
    }
    g_autofree int64_t *exits = g_new(int64_t, length);
    for (unsigned i = 0; i < length; i++)
        exits[i] = (int64_t)(calls[i].barrier->exit_ns - calls[i].exit_ns);
    qsort(exits, length, sizeof *exits, by_value);
    *offset_ns = CLAMP(exits[length / 2], bounds.low_ns, bounds.high_ns);
    return length;
}

/* On one host the offset is known without a fit, unless the barriers contradict it. */
static bool fit_host(const struct barrier_call *calls, unsigned count, const struct rank_trace *own,
                     const struct rank_trace *reference, int64_t *offset_ns) {
    if (!reference || own->host != reference->host) return false;
    *offset_ns = calendar_offset_ns(own->calendar_ns, reference->calendar_ns, true);
    struct bounds bounds = unbounded;
    for (unsigned i = 0; i < count; i++) bounds = narrowed(bounds, &calls[i]);
    return (__int128)bounds.low_ns - SLACK_NS <= *offset_ns &&
           *offset_ns <= (__int128)bounds.high_ns + SLACK_NS;
}

static void add_arrival(struct job_data *found, const struct barrier_call *call, int64_t rank,
                        int64_t offset_ns) {
    uint64_t after_ns = call->enter_ns + (uint64_t)offset_ns - call->barrier->enter_ns;
    job_data_add_barrier(found, call->communicator,
                         (struct barrier){.sequence = call->barrier->sequence,
                                          .last_after_ns = (int64_t)after_ns,
                                          .last_rank = rank,
                                          .last_site = call->site});
}

/* The calls have one reference. */
static void place(const struct barrier_call *calls, unsigned count, int64_t rank,
                  const struct job_data *known, struct job_data *found) {
    struct clock_link link = {.rank = rank, .reference = calls[0].barrier->reference};
    int64_t offset_ns = 0;
    bool constant =
        link.reference == rank || fit_host(calls, count, job_data_trace(known, rank),
                                           job_data_trace(known, link.reference), &offset_ns);
    for (unsigned first = 0, length; first < count; first += length) {
        length = constant ? count : fit_stretch(&calls[first], count - first, &offset_ns);
        for (unsigned i = first; i < first + length; i++)
            add_arrival(found, &calls[i], rank, offset_ns);
        for (unsigned end = first ? 1 : 0; end < 2; end++) {
            link.at_ns[end] = calls[first + length / 2].exit_ns;
            link.offset_ns[end] = offset_ns;
        }
    }
    if (link.reference != rank) g_array_append_val(found->links, link);
}

static int by_reference(const void *a, const void *b) {
    return COMPARE(((const struct barrier_call *)a)->barrier->reference,
                   ((const struct barrier_call *)b)->barrier->reference);
}

void arrivals_read(const struct trace *trace, const struct job_data *known,
                   struct job_data *found) {
    struct barrier_calls *log = barrier_calls_new(trace);
    timeline_survey(trace, barrier_calls_survey, log);
    barrier_calls_match(log, known);
    GArray *array = log->calls;
    g_array_sort(array, by_reference); /* stable, so each reference's calls stay in order of time */
    const struct barrier_call *calls = (const struct barrier_call *)array->data;
    for (unsigned first = 0, end = 0; first < array->len; first = end) {
        while (end < array->len && by_reference(&calls[first], &calls[end]) == 0) end++;
        place(&calls[first], end - first, trace->identity.rank, known, found);
    }
    barrier_calls_free(log);
}
