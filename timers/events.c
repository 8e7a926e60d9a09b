#include "timers/events.h"

#include "timers/forks.h"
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

/* More than one, so that the list shrinks even while some of its events are stuck. */
enum { POLLS_PER_CHARGE = 2 };

struct opencl {
    int32_t (*retain)(void *event), (*release)(void *event);
    int32_t (*info)(void *event, uint32_t name, size_t size, void *value, size_t *returned);
    int32_t (*stamp)(void *event, uint32_t name, size_t size, void *value, size_t *returned);
    int32_t (*wait)(uint32_t count, void *const *events);
};

/* Never freed, so that an event can outlive a reset. */
struct account {
    const struct clprof_name *name;
    struct clprof_events figures;
    struct account *next;
};

struct charge {
    void *event;
    struct account *account;
    uint64_t resets;
    struct charge *next;
};

/* All under the engine's lock. A charge is off the list while a thread is asking about it. */
static struct opencl opencl;
static struct account *accounts;
static struct charge *oldest, **newest = &oldest;
static size_t charge_count;
static uint64_t resets;

/* Held while polling, so that a query also sees the events that another thread is polling. */
static pthread_mutex_t polling = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void begin_polling(void) {
    engine_notice_fork();
    pthread_mutex_lock(&polling);
}

/* The tracer answers queries as the program would expect without the profiling flag that it forced,
 * so under the tracer the functions come from below it. */
static void *find_function(const char *name) {
    const struct engine_tracer *tracer = engine_tracer;
    void *function = tracer ? tracer->opencl(name) : NULL;
    return function ? function : symbols_find(name);
}

static bool find_opencl(void) {
    engine_lock();
    bool known = opencl.retain;
    engine_unlock();
    if (known) return true;
    struct opencl found = {find_function("clRetainEvent"), find_function("clReleaseEvent"),
                           find_function("clGetEventInfo"),
                           find_function("clGetEventProfilingInfo"),
                           find_function("clWaitForEvents")};
    if (!found.retain || !found.release || !found.info || !found.stamp || !found.wait) return false;
    engine_lock();
    if (!opencl.retain) opencl = found;
    engine_unlock();
    return true;
}

static void append(struct charge *charge) {
    charge->next = NULL;
    engine_complete_entry();
    *newest = charge;
    newest = &charge->next;
    charge_count++;
}

static struct charge *take_oldest(void) {
    engine_lock();
    struct charge *charge = oldest;
    if (charge) {
        oldest = charge->next;
        if (!oldest) newest = &oldest;
        charge_count--;
    }
    engine_unlock();
    return charge;
}

static bool read_duration(const struct charge *charge, uint64_t *duration_ns) {
    uint64_t start = 0, end = 0;
    if (opencl.stamp(charge->event, COMMAND_START, sizeof start, &start, NULL) == 0 &&
        opencl.stamp(charge->event, COMMAND_END, sizeof end, &end, NULL) == 0) {
        *duration_ns = end - start;
        return end >= start;
    }
    struct string name = engine_name_text(charge->account->name);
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

static void poll_charge(struct charge *charge) {
    int32_t status = 0;
    if (opencl.info(charge->event, EXECUTION_STATUS, sizeof status, &status, NULL)) status = -1;
    uint64_t ns = 0;
    bool timed = status == COMPLETE && read_duration(charge, &ns);
    engine_lock();
    bool wanted = charge->resets == resets, unfinished = wanted && status > COMPLETE;
    if (unfinished) append(charge);
    if (wanted && !unfinished) add_event(&charge->account->figures, timed, ns);
    engine_unlock();
    if (unfinished) return;
    opencl.release(charge->event);
    free(charge);
}

static void poll_some(size_t count) {
    for (struct charge *charge; count > 0 && (charge = take_oldest()); count--) poll_charge(charge);
}

static void poll_all(void) {
    begin_polling();
    engine_lock();
    size_t count = charge_count;
    engine_unlock();
    poll_some(count);
    pthread_mutex_unlock(&polling);
}

static struct account *account_of(struct clprof_name *name) {
    if (name->account) return name->account;
    struct account *account = malloc(sizeof *account);
    if (!account) return NULL;
    *account = (struct account){.name = name, .next = accounts};
    engine_complete_entry();
    accounts = account;
    engine_complete_entry();
    return name->account = account;
}

int engine_charge_event(const char *text, void *event) {
    if (!find_opencl()) return -ENOSYS;
    struct clprof_name *name = engine_intern(text, strlen(text));
    engine_lock();
    struct account *account = name ? account_of(name) : NULL;
    engine_unlock();
    struct charge *charge = account ? malloc(sizeof *charge) : NULL;
    if (!charge) return engine_out_of_memory();
    if (opencl.retain(event) != 0) {
        free(charge);
        return -EINVAL;
    }
    engine_lock();
    *charge = (struct charge){event, account, resets, NULL};
    account->figures.pending++;
    append(charge);
    engine_unlock();
    /* Never waits for the lock: the caller may be a callback that the poller's driver waits for. */
    if (pthread_mutex_trylock(&polling) == 0) {
        poll_some(POLLS_PER_CHARGE);
        pthread_mutex_unlock(&polling);
    }
    return 0;
}

static bool is_used(const struct account *account) {
    return account->figures.count || account->figures.pending || account->figures.failed;
}

int engine_query_events(const char *text, struct clprof_events *events) {
    poll_all();
    engine_lock();
    const struct clprof_name *name = engine_known_name(text, strlen(text));
    bool known = name && name->account && is_used(name->account);
    if (known) *events = name->account->figures;
    engine_unlock();
    return known ? 0 : -ENOENT;
}

/* Only for those that are pending now: other threads may go on charging for ever. One at a time,
 * since a list must not span contexts. */
static void wait_for_pending(void) {
    begin_polling();
    engine_lock();
    const struct charge *first = oldest;
    size_t count = charge_count, held = 0;
    engine_unlock();
    void **events = calloc(count + 1, sizeof *events);
    for (const struct charge *charge = first; events && held < count; held++) {
        opencl.retain(events[held] = charge->event);
        if (held + 1 < count) charge = charge->next;
    }
    pthread_mutex_unlock(&polling);
    for (size_t i = 0; i < held; i++) {
        opencl.wait(1, &events[i]);
        opencl.release(events[i]);
    }
    free(events);
    poll_all();
}

static int compare_accounts(const void *left, const void *right) {
    const struct account *a = left, *b = right;
    if (a->figures.total_ns != b->figures.total_ns)
        return a->figures.total_ns < b->figures.total_ns ? 1 : -1;
    return strcmp(a->name->text, b->name->text);
}

int engine_report_events(FILE *stream) {
    wait_for_pending();
    size_t count = 0;
    engine_lock();
    for (const struct account *account = accounts; account; account = account->next) count++;
    struct account *rows = calloc(count + 1, sizeof *rows);
    count = 0;
    for (const struct account *account = accounts; rows && account; account = account->next)
        if (is_used(account)) rows[count++] = *account;
    engine_unlock();
    if (!rows) return -ENOMEM;

    qsort(rows, count, sizeof *rows, compare_accounts);
    fprintf(stream, "%10s %8s %15s %15s %15s %15s  Name\n", "Events", "Failed", "Total (s)",
            "Mean (s)", "Min (s)", "Max (s)");
    for (size_t i = 0; i < count; i++) {
        const struct clprof_events *figures = &rows[i].figures;
        double total = (double)figures->total_ns / 1e9;
        fprintf(stream, "%10" PRIu64 " %8" PRIu64 " %15.9f %15.9f %15.9f %15.9f  ", figures->count,
                figures->failed, total, figures->count ? total / (double)figures->count : 0,
                (double)figures->min_ns / 1e9, (double)figures->max_ns / 1e9);
        engine_print_name(stream, rows[i].name->text, rows[i].name->size);
        fputc('\n', stream);
    }
    free(rows);
    return engine_flush(stream);
}

void engine_reset_events(void) {
    engine_lock();
    resets++;
    for (struct account *account = accounts; account; account = account->next)
        account->figures = (struct clprof_events){0};
    engine_unlock();
    poll_all();
}

/* The driver's threads do not exist in the child, so its events cannot be asked about. */
void engine_forget_events(void) {
    while (oldest) {
        struct charge *charge = oldest;
        oldest = charge->next;
        free(charge);
    }
    newest = &oldest;
    charge_count = 0;
    opencl = (struct opencl){0}; /* it may be half filled */
    polling = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    for (struct account *account = accounts; account; account = account->next)
        account->figures.pending = 0;
}
