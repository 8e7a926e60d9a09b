#include "preload/host/watch.h"

#include "format/hash.h"
#include "preload/base/definitions.h"
#include "preload/host/timer.h"
#include "preload/python/python.h"
#include "preload/stack/snapshot.h"

#include <stdlib.h>
#include <unistd.h>

enum { BUCKETS = 256 };

static struct {
    struct watch *buckets[BUCKETS];
    bool paused;
} watches;

/* Of the look that is under way. */
static struct scripts scripts;
static struct sampled_stack stack;
static bool has_snapshot; /* in `stack` */

/* ---- Records. ---- */

/* A thread that has ended keeps the name that it had. */
static void define_thread(struct watch *watch, bool even_if_unchanged) {
    char name[THREAD_NAME_SIZE + 1];
    pid_t tid = watch->claim.tid;
    if (probe_read_file(getpid(), tid, "comm", name, sizeof name)) {
        name[strlen(name) - 1] = '\0'; /* the line's end */
        even_if_unchanged |= strcmp(name, watch->name) != 0;
        memcpy(watch->name, name, sizeof watch->name);
    }
    if (!even_if_unchanged) return;
    definitions_add(&(struct record){
        .kind = RECORD_THREAD,
        .thread = {watch->claim.id, tid, tid == getpid(), string_of(watch->name), watch->owner}});
}

static void emit(struct account *account, const struct host_sample_record *sample) {
    struct watch *watch = (struct watch *)account;
    struct thread *self = this_thread.state;
    if (watches.paused || !(watch->claim.id || thread_claim(&watch->claim))) return;
    /* A thread tends to name itself early, so its name is read after 1, 2, 4, ... samples. */
    watch->samples++;
    if (powerof2(watch->samples)) define_thread(watch, watch->samples == 1);
    struct ring_slot *slot = thread_reserve(self);
    *slot = (struct ring_slot){RECORD_HOST_SAMPLE, .host_sample = *sample};
    slot->host_sample.thread = watch->claim.id;
    thread_commit(self);
}

/* ---- Sightings. ---- */

struct scripts *watch_scripts(void) {
    return &scripts;
}

static bool has_scripts(void) {
    return scripts.count && python_anchor();
}

/* A stack that ends in a driver may not reach the tracer's frame. */
static bool is_in_call(const struct watch *watch) {
    bool is_live = watch->probe.last.time_ns != 0; /* and not seen by the launcher */
    return stack.in_call || (stack.cut && is_live && thread_is_in_call(watch->claim.tid));
}

static struct observation observation_of(const struct sighting *seen, bool in_call) {
    return (struct observation){seen->time_ns, seen->period_ns,
                                in_call ? 0 : snapshot_define(&stack), in_call,
                                .in_kernel = seen->kind == SEEN_IN_KERNEL};
}

void watch_take_snapshot(void *context, const struct sighting *seen, const uint8_t *bytes) {
    struct watch *watch = context;
    if (watch->owner) return;
    snapshot_unwind(seen, bytes, &stack);
    has_snapshot = true;
    watch->was_in_kernel = seen->kind == SEEN_IN_KERNEL;
    if (!has_scripts())
        account_add_running(&watch->account, observation_of(seen, is_in_call(watch)));
}

/* Python's frames are of this moment, and the snapshot is of some moment since the previous look.
 * They go together only if the frames were the same then. */
static void take_running_scripts(struct watch *watch, const struct sighting *look, bool unchanged,
                                 bool in_call) {
    if (!has_snapshot) stack.count = 0;
    if (!in_call) python_merge(&stack, &scripts, unchanged && !stack.in_call);
    struct observation seen = observation_of(look, in_call);
    bool is_overdue = look->cpu_ns - watch->snapshot_cpu_ns > look->period_ns;
    seen.in_kernel = look->misses_kernel ? is_overdue : watch->was_in_kernel;
    account_add_running(&watch->account, seen);
}

/* Returns false if the thread has woken meanwhile. */
static bool observe_blocked(struct watch *watch, const struct sighting *look, const uint8_t *bytes,
                            struct observation *seen) {
    snapshot_unwind(look, bytes, &stack);
    bool in_call = is_in_call(watch);
    if (!bytes && probe_has_run(&watch->probe)) return false;
    if (!in_call && has_scripts()) python_merge(&stack, &scripts, true);
    *seen = observation_of(look, in_call);
    return true;
}

bool watch_take_look(struct watch *watch, const struct sighting *given, const uint8_t *bytes) {
    struct sighting look = *given;
    struct observation seen = {.is_early = bytes != NULL};
    if (has_snapshot || !watch->snapshot_cpu_ns) watch->snapshot_cpu_ns = look.cpu_ns;
    if (!watch->owner && look.kind != SEEN_STILL_BLOCKED) {
        uint64_t hash = hash_bytes(0, scripts.numbers, scripts.count * sizeof *scripts.numbers);
        seen.in_call = !bytes && thread_is_in_call(look.tid);
        if (look.kind == SEEN_RUNNABLE && has_scripts())
            take_running_scripts(watch, &look, hash == watch->scripts_hash, seen.in_call);
        if (look.kind == SEEN_BLOCKED && !observe_blocked(watch, &look, bytes, &seen))
            look.kind = SEEN_RUNNABLE;
        watch->scripts_hash = hash;
    }
    bool needless = account_add_look(&watch->account, &look, seen) && !scripts.count && !look.lost;
    if (look.lost && !watches.paused) tracer.lost_samples += look.lost;
    scripts.count = 0;
    has_snapshot = false;
    return needless;
}

/* ---- The table. ---- */

struct watch *watch_of(pid_t tid) {
    struct watch **bucket = &watches.buckets[(unsigned)tid % BUCKETS], *watch = *bucket;
    while (watch && watch->claim.tid != tid) watch = watch->next;
    if (watch || tid == gettid() || tracer_owns_thread(tid) || !(watch = malloc(sizeof *watch)))
        return watch;
    *watch = (struct watch){
        .account.emit = emit, .next = *bucket, .claim.tid = tid, .probe = probe_of(getpid(), tid)};
    return *bucket = watch;
}

static void stop_snapshots(struct watch *watch) {
    perf_close(&watch->perf);
    timer_stop(watch->timer);
    watch->timer = NULL;
}

/* A driver's threads may be running kernels, whose times must not suffer. */
void watch_set_owner(struct watch *watch, enum thread_owner owner) {
    stop_snapshots(watch);
    watch->owner = owner;
    account_flush(&watch->account);
    watch->account.has_no_stacks = true;
    if (watch->claim.id) define_thread(watch, true);
}

void watches_visit(bool (*visit)(struct watch *watch)) {
    for (size_t i = 0; i < BUCKETS; i++) {
        for (struct watch **link = &watches.buckets[i], *watch; (watch = *link);) {
            if (visit(watch)) {
                link = &watch->next;
                continue;
            }
            *link = watch->next;
            account_flush(&watch->account);
            stop_snapshots(watch);
            probe_close(&watch->probe);
            thread_unclaim(&watch->claim);
            free(watch);
        }
    }
}

static bool flush(struct watch *watch) {
    account_flush(&watch->account);
    return true;
}

void watches_flush(void) {
    watches_visit(flush);
}

void watches_pause(bool paused) {
    if (paused != watches.paused) watches_flush();
    watches.paused = paused;
}

/* The child has neither the descriptors nor the mappings. */
void watches_after_fork(void) {
    memset(&watches, 0, sizeof watches);
    scripts.count = 0;
    has_snapshot = false;
}
