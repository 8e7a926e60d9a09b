#include "timers/events.h"

#include "timers/lock.h"
#include "timers/messages.h"
#include "timers/settings.h"
#include "timers/symbols.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

/* From the OpenCL headers, which the timers do not need for building. */
enum { COMPLETE = 0, EXECUTION_STATUS = 0x11D3, COMMAND_START = 0x1282, COMMAND_END = 0x1283 };
enum { EVENT_QUEUE = 0x11D0, QUEUE_PROPERTIES = 0x1093, OUT_OF_ORDER = 1, PROFILING = 2 };

/* More than one, so that the list shrinks even while some of its events are stuck. */
enum { POLLS_PER_CHARGE = 2 };

typedef int32_t get_info(void *event, uint32_t name, size_t size, void *value, size_t *returned);

/* find_opencl() stores `retain` last, so a thread that finds it set there sees the others too. */
static struct {
    int32_t (*_Atomic retain)(void *event), (*_Atomic release)(void *event);
    int32_t (*_Atomic wait)(uint32_t count, void *const *events);
    get_info *_Atomic info, *_Atomic profiling_info, *_Atomic queue_info;
} opencl;

struct pending {
    void *event;
    struct clprof_name *name;
    uint64_t resets;  /* at its charge; after a further one it is dropped */
    uint64_t number;  /* of its charge */
    uint64_t queried; /* the number of the last charge, when a query of its name found it pending */
    void *ordered_queue; /* its queue, if that is in order; only to be compared */
    bool has_no_times;   /* and never will */
    struct pending *next;
};

/* Under the engine's lock. An event is off the list while a thread asks the driver about it. */
static struct pending *oldest, **newest = &oldest;
static size_t pending_count;
static uint64_t resets;
static _Atomic uint64_t charges;

/* Held while polling, so that a query does not miss an event that another thread has off the list.
 * It is recursive because a driver may run the program's callbacks inside our calls. */
static pthread_mutex_t polling = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

/* Under `polling`. The events up to these numbers are over: all, and those of an in-order queue. */
static uint64_t awaited;
static struct progress {
    void *queue;
    uint64_t number;
} progress[61];

/* The tracer hides the times of a queue on which the program did not ask for profiling, so under
 * the tracer the functions come from below it. */
static void *find(const char *name) {
    const struct engine_tracer *tracer = engine_tracer;
    return (tracer ? tracer->opencl(name) : NULL) ?: symbols_find(name);
}

static bool find_opencl(void) {
    if (opencl.retain != NULL) return true;
    opencl.release = find("clReleaseEvent");
    opencl.wait = find("clWaitForEvents");
    opencl.info = find("clGetEventInfo");
    opencl.profiling_info = find("clGetEventProfilingInfo");
    opencl.queue_info = find("clGetCommandQueueInfo");
    if (!opencl.release || !opencl.wait || !opencl.info || !opencl.profiling_info ||
        !opencl.queue_info)
        return false;
    opencl.retain = find("clRetainEvent");
    return opencl.retain != NULL;
}

static void append(struct pending *pending) {
    pending->next = NULL;
    engine_fork_fence();
    *newest = pending;
    newest = &pending->next;
    pending_count++;
}

static struct pending *take_oldest(void) {
    engine_lock();
    struct pending *pending = oldest;
    if (pending) {
        oldest = pending->next;
        if (!oldest) newest = &oldest;
        pending_count--;
    }
    engine_unlock();
    return pending;
}

/* False if the event has no usable times. */
static bool read_duration(const struct pending *pending, uint64_t *duration_ns) {
    uint64_t start = 0, end = 0;
    if (opencl.profiling_info(pending->event, COMMAND_START, sizeof start, &start, NULL) == 0 &&
        opencl.profiling_info(pending->event, COMMAND_END, sizeof end, &end, NULL) == 0) {
        *duration_ns = end - start;
        return end >= start;
    }
    struct string name = engine_name_text(pending->name);
    engine_warn(name,
                "an event charged to \"%\" has no times; "
                "was its queue made with CL_QUEUE_PROFILING_ENABLE?",
                &name);
    return false;
}

static void add_event(struct clprof_events *figures, bool timed, uint64_t ns) {
    figures->pending--;
    if (!timed) {
        figures->failed++;
        return;
    }
    if (figures->count++ == 0 || ns < figures->min_ns) figures->min_ns = ns;
    if (ns > figures->max_ns) figures->max_ns = ns;
    figures->total_ns += ns;
}

/* A query that finds an event still pending, with nothing charged since the previous one, is taken
 * to be waiting for it. Nothing else would ever show that a last event has failed. */
static bool is_awaited(struct pending *pending, const struct clprof_name *queried) {
    if (pending->number <= awaited) return true;
    if (pending->name != queried) return false;
    uint64_t earlier = pending->queried;
    pending->queried = charges;
    return earlier == pending->queried;
}

/* Events are taken to be charged in the order of their enqueues; if not, this may flush after all.
 */
static int32_t status_of(struct pending *pending, const struct clprof_name *queried) {
    void *queue = pending->ordered_queue;
    struct progress *known = &progress[(uintptr_t)queue % (sizeof progress / sizeof *progress)];
    bool is_passed = queue && known->queue == queue && pending->number < known->number;
    uint64_t end = 0;
    if (opencl.profiling_info(pending->event, COMMAND_END, sizeof end, &end, NULL) == 0 && end) {
        if (queue && !is_passed) *known = (struct progress){queue, pending->number};
        return COMPLETE;
    }
    if (pending->has_no_times) return COMPLETE;
    int32_t status = COMPLETE + 1;
    if (!is_passed && !is_awaited(pending, queried)) return status;
    return opencl.info(pending->event, EXECUTION_STATUS, sizeof status, &status, NULL) ? -1
                                                                                       : status;
}

/* Asks about the oldest events. One that is unfinished goes to the back of the list. */
static void poll_events(size_t count, const struct clprof_name *queried) {
    for (struct pending *pending; count > 0 && (pending = take_oldest()); count--) {
        int32_t status = status_of(pending, queried);
        uint64_t ns = 0;
        bool timed = status == COMPLETE && read_duration(pending, &ns);
        engine_lock();
        bool wanted = pending->resets == resets, unfinished = wanted && status > COMPLETE;
        if (unfinished) append(pending);
        if (wanted && !unfinished) add_event(&pending->name->events, timed, ns);
        engine_unlock();
        if (unfinished) continue;
        opencl.release(pending->event);
        free(pending);
    }
}

/* A second round finds the events that later ones have shown to be over. `text` is the name that is
 * being queried, or NULL. */
static void poll_all(const char *text) {
    engine_check_fork();
    pthread_mutex_lock(&polling);
    for (int round = 0; round < 2; round++) {
        engine_lock();
        size_t count = pending_count;
        const struct clprof_name *queried =
            round && text ? engine_find_name(engine_text(text)) : NULL;
        engine_unlock();
        poll_events(count, queried);
    }
    pthread_mutex_unlock(&polling);
}

/* Waits only for the events that are pending now, since other threads may go on charging for ever.
 * It waits on references of its own and without `polling`, so that their queries need not wait. */
static void wait_for_pending(void) {
    size_t count = 0;
    engine_check_fork();
    pthread_mutex_lock(&polling);
    engine_lock();
    uint64_t last = charges;
    void **events = calloc(pending_count + 1, sizeof *events);
    for (struct pending *each = oldest; events && each; each = each->next)
        events[count++] = each->event;
    engine_unlock();
    for (size_t i = 0; i < count; i++) opencl.retain(events[i]);
    pthread_mutex_unlock(&polling);
    for (size_t i = 0; i < count; i++) {
        opencl.wait(1, &events[i]); /* one at a time, since a list must not span contexts */
        opencl.release(events[i]);
    }
    pthread_mutex_lock(&polling);
    if (events && last > awaited) awaited = last;
    pthread_mutex_unlock(&polling);
    free(events);
}

/* A user event has no queue, and so no properties. */
static void note_queue(struct pending *pending) {
    void *queue = NULL;
    uint64_t properties = 0;
    if (opencl.info(pending->event, EVENT_QUEUE, sizeof queue, &queue, NULL) != 0 ||
        (queue && opencl.queue_info(queue, QUEUE_PROPERTIES, sizeof properties, &properties, NULL)))
        return;
    pending->has_no_times = !(properties & PROFILING);
    pending->ordered_queue = properties & OUT_OF_ORDER ? NULL : queue;
}

int engine_charge_event(const char *text, void *event) {
    if (!find_opencl()) return -ENOSYS;
    struct clprof_name *name = engine_intern(engine_text(text));
    struct pending *pending = name ? malloc(sizeof *pending) : NULL;
    if (!pending) return engine_out_of_memory();
    if (opencl.retain(event) != 0) {
        free(pending);
        return -EINVAL;
    }
    *pending = (struct pending){.event = event, .name = name};
    note_queue(pending);
    engine_lock();
    pending->resets = resets;
    pending->number = ++charges;
    name->events.pending++;
    append(pending);
    engine_unlock();
    /* Never waits for `polling`: the caller may be a callback that its holder's driver waits for.
     */
    if (pthread_mutex_trylock(&polling) == 0) {
        poll_events(POLLS_PER_CHARGE, NULL);
        pthread_mutex_unlock(&polling);
    }
    return 0;
}

static bool has_events(const struct clprof_name *name) {
    return name && (name->events.count || name->events.pending || name->events.failed);
}

int engine_query_events(const char *text, struct clprof_events *events) {
    poll_all(text);
    engine_lock();
    const struct clprof_name *name = engine_find_name(engine_text(text));
    bool known = has_events(name);
    if (known) *events = name->events;
    engine_unlock();
    return known ? 0 : -ENOENT;
}

struct row {
    const struct clprof_name *name;
    struct clprof_events events;
};

static int compare_rows(const void *left, const void *right) {
    const struct row *a = left, *b = right;
    if (a->events.total_ns != b->events.total_ns)
        return a->events.total_ns < b->events.total_ns ? 1 : -1;
    return strcmp(a->name->text, b->name->text);
}

int engine_report_events(FILE *stream) {
    wait_for_pending();
    poll_all(NULL);
    size_t capacity = 1, count = 0;
    engine_lock();
    for (struct clprof_name *name = engine_names; name; name = name->next)
        capacity += has_events(name);
    struct row *rows = calloc(capacity, sizeof *rows);
    for (struct clprof_name *name = engine_names; name; name = name->next)
        if (rows && has_events(name)) rows[count++] = (struct row){name, name->events};
    engine_unlock();
    if (!rows) return -ENOMEM;

    qsort(rows, count, sizeof *rows, compare_rows);
    fprintf(stream, "%10s %8s %15s %15s %15s %15s  Name\n", "Events", "Failed", "Total (s)",
            "Mean (s)", "Min (s)", "Max (s)");
    for (size_t i = 0; i < count; i++) {
        const struct clprof_events *events = &rows[i].events;
        double total = (double)events->total_ns / 1e9;
        fprintf(stream, "%10" PRIu64 " %8" PRIu64 " %15.9f %15.9f %15.9f %15.9f  ", events->count,
                events->failed, total, events->count ? total / (double)events->count : 0,
                (double)events->min_ns / 1e9, (double)events->max_ns / 1e9);
        engine_print_name(stream, engine_name_text(rows[i].name));
        fputc('\n', stream);
    }
    free(rows);
    return engine_flush(stream);
}

void engine_reset_events(void) {
    engine_lock();
    resets++;
    for (struct clprof_name *name = engine_names; name; name = name->next)
        name->events = (struct clprof_events){0};
    engine_unlock();
    poll_all(NULL);
}

/* The driver's threads do not exist in the child, so its events cannot be asked about. */
void engine_events_after_fork(void) {
    polling = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    if (!opencl.retain) return; /* no event was ever charged, so spare the walk over all names */
    for (struct pending *next; oldest; oldest = next) {
        next = oldest->next;
        free(oldest);
    }
    newest = &oldest;
    pending_count = 0;
    for (struct clprof_name *name = engine_names; name; name = name->next) name->events.pending = 0;
}
