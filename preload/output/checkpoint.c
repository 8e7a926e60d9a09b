#include "preload/output/checkpoint.h"

#include "format/hash.h"
#include "preload/cost.h"
#include "preload/opencl/buffers.h"
#include "preload/opencl/functions.h"
#include "preload/opencl/queues.h"
#include "preload/output/stream.h"
#include "preload/output/totals.h"
#include "preload/output/writer.h"
#include "preload/regions/regions.h"

#include <stdlib.h>
#include <sys/resource.h>

/* A pause is this fraction of the time that has passed, up to a limit. */
enum { BACKOFF = 16 };
#define MAX_QUIET_NS MILLISECONDS(30000)
#define MAX_SUMS_AGE_NS MILLISECONDS(2000)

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
    } written[FUNCTION_COUNT];
    struct row *rows;
    size_t row_count, row_capacity;
    uint64_t rows_hash, written_rows_hash;
    uint64_t written_count; /* of the stream's records */
    uint64_t written_ns, sums_ns, news_ns;
} state;

static void write_function_totals(double ns_per_tick) {
    struct function_sum sums[FUNCTION_COUNT] = {0};
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        for (size_t i = 0; i < FUNCTION_COUNT; i++) {
            sums[i].count += counter_read(&thread->functions[i].count);
            sums[i].errors += counter_read(&thread->functions[i].errors);
            sums[i].ticks += counter_read(&thread->functions[i].ticks);
        }
    }
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        struct function_sum *before = &state.written[i];
        struct function_total_record total = {
            .count = sums[i].count - before->count,
            .errors = sums[i].errors - before->errors,
            .total_ns = (uint64_t)((double)(sums[i].ticks - before->ticks) * ns_per_tick)};
        if (!total.count || total.errors > total.count) continue; /* read in mid-update */
        total.function = function_id(i);
        stream_add(&(struct record){.kind = RECORD_FUNCTION_TOTAL, .function_total = total});
        *before = sums[i];
    }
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

static void gather_rows(void) {
    state.row_count = 0;
    state.rows_hash = 1;
    queues_list_pending(add_pending);
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        /* Pairs with the release in call_forward_blocking(). */
        uint64_t what = atomic_load_explicit(&thread->blocked.what, memory_order_acquire);
        uint64_t enter_ticks = counter_read(&thread->blocked.enter_ticks);
        struct blocked_record blocked = {thread->blocked.thread, (uint32_t)(what >> 32),
                                         (uint32_t)what, stream_ns(enter_ticks)};
        if (what) add_row(&(struct row){.kind = RECORD_BLOCKED, .blocked = blocked}, enter_ticks);
    }
}

static uint64_t timeval_ns(struct timeval time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

static void write_sums(uint64_t now_ns) {
    write_function_totals(clock_ns_per_tick());
    regions_collect(stream_add);
    state.sums_ns = now_ns;
}

static void write_rows_and_checkpoint(enum process_end end, uint64_t now_ns) {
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
    stream_add(&(struct record){
        .kind = RECORD_CHECKPOINT,
        .checkpoint = {.time_ns = now_ns,
                       .end = end,
                       .keeps_rows = keeps_rows,
                       .routes = tracer.routes,
                       .user_ns = timeval_ns(usage.ru_utime),
                       .system_ns = timeval_ns(usage.ru_stime),
                       .collector_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) + writer_cpu_ns(),
                       .overhead_ns =
                           (uint64_t)((double)cost_of_others_ticks() * clock_ns_per_tick()),
                       .peak_bytes = buffers_peak_bytes(),
                       .lost_records = tracer.lost_records}});
    stream_flush();
    state.written_rows_hash = state.rows_hash;
    state.written_count = stream_count();
    state.written_ns = now_ns;
}

void checkpoint_write(enum process_end end) {
    gather_rows();
    totals_take(stream_add);
    write_sums(stream_ns(clock_ticks()));
    write_rows_and_checkpoint(end, stream_ns(clock_ticks()));
}

static bool is_due(uint64_t now_ns, uint64_t last_ns, uint64_t since_ns, uint64_t limit_ns) {
    uint64_t pause_ns = (now_ns - since_ns) / BACKOFF;
    return now_ns - last_ns >= (pause_ns < limit_ns ? pause_ns : limit_ns);
}

void checkpoint_if_due(void) {
    enum timeline_state timeline = stream_state();
    uint64_t now_ns = stream_ns(clock_ticks());
    if (!state.news_ns) state.news_ns = now_ns;
    if (timeline == TIMELINE_STALLED) return;
    if (timeline == TIMELINE_ON) {
        gather_rows();
        totals_take(stream_add); /* from a stall that is over */
        if (is_due(now_ns, state.sums_ns, tracer.start_ns, MAX_SUMS_AGE_NS)) write_sums(now_ns);
        if (stream_count() != state.written_count || state.rows_hash != state.written_rows_hash) {
            state.news_ns = now_ns;
            write_rows_and_checkpoint(END_NOT_YET, stream_ns(clock_ticks()));
            return;
        }
    }
    if (is_due(now_ns, state.written_ns, state.news_ns, MAX_QUIET_NS))
        checkpoint_write(END_NOT_YET);
}

void checkpoint_forget(void) {
    memset(&state, 0, sizeof state);
}
