#include "preload/core/checkpoint.h"

#include "format/hash.h"
#include "preload/base/backend.h"
#include "preload/base/definitions.h"
#include "preload/core/poller.h"
#include "preload/core/thread.h"
#include "preload/output/stream.h"
#include "preload/output/totals.h"
#include "preload/output/writer.h"

#include <stdlib.h>
#include <sys/resource.h>

/* The interval between two writes is this fraction of the time that has passed, up to a limit. */
enum { BACKOFF = 16 };
#define MAX_QUIET_NS MILLISECONDS(30000)
#define MAX_TOTALS_AGE_NS MILLISECONDS(2000)

/* A PENDING or BLOCKED record. */
struct row {
    enum record_kind kind;
    union {
        struct pending_record pending;
        struct blocked_record blocked;
    };
};

static struct {
    struct function_sum {
        uint64_t count, errors, ticks;
    } written[THREAD_FUNCTIONS];
    struct row *rows;
    size_t row_count, row_capacity;
    uint64_t rows_hash, written_rows_hash;
    uint64_t written_count; /* of the stream's records */
    uint64_t written_ns, totals_ns, last_change_ns;
} state;

static void write_function_total(uint32_t id, double ns_per_tick) {
    struct function_sum sum = {0}, *before = &state.written[id];
    for (struct thread *thread = threads; thread; thread = thread->next) {
        sum.count += RELAXED_LOAD(thread->functions[id].count);
        sum.errors += RELAXED_LOAD(thread->functions[id].errors);
        sum.ticks += RELAXED_LOAD(thread->functions[id].ticks);
    }
    struct function_total_record total = {
        id, sum.count - before->count, sum.errors - before->errors,
        (uint64_t)((double)(sum.ticks - before->ticks) * ns_per_tick)};
    /* More errors than calls means that a thread was in the middle of an update. */
    if (!total.count || total.errors > total.count) return;
    stream_add(&(struct record){.kind = RECORD_FUNCTION_TOTAL, .function_total = total});
    *before = sum;
}

static void write_totals(uint64_t now_ns) {
    double ns_per_tick = clock_ns_per_tick();
    for (uint32_t id = 1; id < THREAD_FUNCTIONS && id <= definitions_last_id(RECORD_FUNCTION); id++)
        write_function_total(id, ns_per_tick);
    BACKENDS_CALL(write_totals, stream_add);
    state.totals_ns = now_ns;
}

static void add_row(const struct row *row, uint64_t identity) {
    if (state.row_count == state.row_capacity) {
        size_t capacity = state.row_capacity * 2 + 16;
        struct row *rows = reallocarray(state.rows, capacity, sizeof *rows);
        if (!rows) return;
        state.rows = rows;
        state.row_capacity = capacity;
    }
    state.rows[state.row_count++] = *row;
    state.rows_hash = hash_word(state.rows_hash, identity);
}

static void add_pending(const struct pending_record *in_ticks) {
    struct row row = {.kind = RECORD_PENDING, .pending = *in_ticks};
    row.pending.oldest_enter_ns = stream_ns(in_ticks->oldest_enter_ns);
    row.pending.host_ns =
        stream_ns(in_ticks->oldest_enter_ns + in_ticks->host_ns) - row.pending.oldest_enter_ns;
    add_row(&row, hash_word(in_ticks->oldest_enter_ns, in_ticks->count));
}

static void add_blocked(const struct blocked_call *blocked) {
    /* Sees the call's thread and time. Pairs with the release in call_forward_blocking(). */
    uint64_t call = atomic_load_explicit(&blocked->call, memory_order_acquire);
    if (!call) return;
    uint64_t enter_ticks = RELAXED_LOAD(blocked->enter_ticks);
    struct blocked_record record = {blocked->thread, (uint32_t)(call >> 32), (uint32_t)call,
                                    stream_ns(enter_ticks)};
    add_row(&(struct row){.kind = RECORD_BLOCKED, .blocked = record}, enter_ticks);
}

static void gather_rows(void) {
    state.row_count = 0;
    state.rows_hash = 1;
    BACKENDS_CALL(list_pending, add_pending);
    for (struct thread *thread = threads; thread; thread = thread->next)
        for (size_t i = 0; i < LENGTH(thread->blocked); i++) add_blocked(&thread->blocked[i]);
}

static uint64_t timeval_ns(struct timeval time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

/* What the tracer has cost the program's threads. */
static void add_costs(struct checkpoint_record *checkpoint) {
    uint64_t ticks = 0;
    for (struct thread *thread = threads; thread; thread = thread->next) {
        if (thread->is_own) continue;
        ticks += thread->sampled_cost_ticks + thread->span_cost_ticks;
        checkpoint->events_ns += thread->events_ns;
        checkpoint->flags_ns += thread->flags_ns;
    }
    checkpoint->overhead_ns = (uint64_t)((double)ticks * clock_ns_per_tick());
}

static void write_rows_and_checkpoint(enum process_end end) {
    uint64_t now_ns = stream_ns(clock_ticks());
    bool keeps_rows =
        state.rows_hash == state.written_rows_hash && stream_count() == state.written_count;
    for (size_t i = 0; !keeps_rows && i < state.row_count; i++) {
        struct record record = {.kind = state.rows[i].kind};
        if (record.kind == RECORD_PENDING) record.pending = state.rows[i].pending;
        if (record.kind == RECORD_BLOCKED) record.blocked = state.rows[i].blocked;
        stream_add(&record);
    }
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    struct record record = {.kind = RECORD_CHECKPOINT,
                            .checkpoint = {.time_ns = now_ns,
                                           .end = end,
                                           .keeps_rows = keeps_rows,
                                           .routes = tracer.routes,
                                           .user_ns = timeval_ns(usage.ru_utime),
                                           .system_ns = timeval_ns(usage.ru_stime),
                                           .collector_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) +
                                                           writer_cpu_ns() + poller_cpu_ns() +
                                                           tracer.sampler_cpu_ns,
                                           .peak_bytes = tracer.peak_bytes,
                                           .lost_records = tracer.lost_records,
                                           .lost_samples = tracer.lost_samples}};
    add_costs(&record.checkpoint);
    stream_add(&record);
    stream_flush();
    state.written_rows_hash = state.rows_hash;
    state.written_count = stream_count();
    state.written_ns = now_ns;
}

void checkpoint_write(enum process_end end) {
    gather_rows();
    totals_take(stream_add);
    write_totals(stream_ns(clock_ticks()));
    write_rows_and_checkpoint(end);
}

static bool is_due(uint64_t now_ns, uint64_t last_ns, uint64_t since_ns, uint64_t limit_ns) {
    return now_ns - last_ns >= MIN((now_ns - since_ns) / BACKOFF, limit_ns);
}

void checkpoint_if_due(void) {
    enum timeline_state timeline = stream_state();
    uint64_t now_ns = stream_ns(clock_ticks());
    if (!state.last_change_ns) state.last_change_ns = now_ns;
    if (timeline == TIMELINE_BLOCKED) return;
    if (timeline == TIMELINE_ON) {
        gather_rows();
        totals_take(stream_add); /* from a time when writes were blocked */
        if (is_due(now_ns, state.totals_ns, tracer.start_ns, MAX_TOTALS_AGE_NS))
            write_totals(now_ns);
        if (stream_count() != state.written_count || state.rows_hash != state.written_rows_hash) {
            state.last_change_ns = now_ns;
            write_rows_and_checkpoint(END_NOT_YET);
            return;
        }
    }
    if (is_due(now_ns, state.written_ns, state.last_change_ns, MAX_QUIET_NS))
        checkpoint_write(END_NOT_YET);
}

void checkpoint_after_fork(void) {
    memset(&state, 0, sizeof state);
}
