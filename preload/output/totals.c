#include "preload/output/totals.h"

#include "format/hash.h"
#include "format/stamps.h"
#include "format/total.h"
#include "preload/base/tracer.h"
#include "timers/clock.h"

#include <stdlib.h>

enum { BUCKETS = 4096, MAX_ROWS = 8192, MAX_HISTOGRAM_BUCKETS = 65536 };

#define LATE_END_NS MILLISECONDS(10000)

struct row {
    struct row *next;
    uint64_t key;
    bool is_memory;
    union {
        struct site_total_record site;
        struct memory_record memory;
    };
    struct total durations;
};

static struct row *buckets[BUCKETS];
static size_t row_count, histogram_buckets;

/* The newest row with this key, or a new one when that one's histogram fills a record. */
static struct row *row_for(uint64_t key) {
    struct row **bucket = &buckets[hash_word(0, key) % BUCKETS], *row = *bucket;
    while (row && row->key != key) row = row->next;
    if (row && row->durations.used < TOTAL_MAX_PACKED) return row;
    if (!(row = calloc(1, sizeof *row))) return NULL;
    row->key = key;
    row->next = *bucket;
    row_count++;
    return *bucket = row;
}

static struct row *site_row(uint32_t site, uint32_t thread, uint32_t odds) {
    /* So many rows pile up only while writes are blocked. Threads are then not told apart. */
    if (row_count > 2 * (size_t)MAX_ROWS) thread = 0;
    struct row *row =
        row_for((((uint64_t)odds * TRACE_MAX_ID + thread) * TRACE_MAX_ID + site) << 1);
    if (!row) return NULL;
    row->site.site = site;
    row->site.thread = thread;
    row->site.odds = odds;
    return row;
}

static void add_duration(struct row *row, uint64_t duration_ns) {
    if (!row->durations.count) row->site.first_ns = duration_ns;
    histogram_buckets -= row->durations.used;
    if (total_add(&row->durations, duration_ns) < 0) tracer_count_loss();
    histogram_buckets += row->durations.used;
}

static bool add_command(const struct command_record *command, uint32_t odds) {
    struct row *row = site_row(command->site, command->thread, odds);
    if (!row) return false;
    struct site_total_record *total = &row->site;
    const struct stamps *stamps = &command->stamps;
    total->calls++;
    total->host_ns += command->return_ns - command->enter_ns;
    total->bytes += command->bytes;
    total->errors += command->state == COMMAND_REFUSED;
    total->untimed += command->state == COMMAND_UNTIMED;
    total->failed += command->state == COMMAND_FAILED;
    if (command->state > COMMAND_SAMPLED) return true;
    /* The command is over by now. The analyzer's closer bounds need a timeline. */
    uint64_t life_ns = clock_read_ns(CLOCK_MONOTONIC_COARSE) - command->enter_ns + LATE_END_NS;
    if (stamps_valid(stamps) && stamps_duration_ns(stamps) < life_ns) {
        if (stamps_have_queued(stamps)) total->delay_ns += stamps->start_ns - stamps->queued_ns;
        add_duration(row, stamps_duration_ns(stamps));
    } else {
        total->invalid++;
    }
    return true;
}

static bool add_call(const struct call_record *call, uint64_t bytes) {
    struct row *row = site_row(call->site, call->thread, 0);
    if (!row) return false;
    row->site.calls++;
    row->site.bytes += bytes;
    row->site.errors += call->error != 0;
    row->site.host_ns += call->duration_ns;
    add_duration(row, call->duration_ns);
    return true;
}

static bool add_memory(const struct memory_record *change) {
    struct row *row = row_for((uint64_t)change->buffer << 1 | 1);
    if (!row) return false;
    struct memory_record *total = &row->memory;
    row->is_memory = true;
    total->buffer = change->buffer;
    total->time_ns = change->time_ns;
    total->live_bytes = change->live_bytes;
    total->allocated += change->allocated;
    total->allocated_bytes += change->allocated_bytes;
    total->freed += change->freed;
    total->freed_bytes += change->freed_bytes;
    if (change->largest_bytes > total->largest_bytes) total->largest_bytes = change->largest_bytes;
    return true;
}

bool totals_add(const struct record *record, uint32_t odds, uint64_t bytes) {
    bool added = true;
    if (record->kind == RECORD_COMMAND) added = add_command(&record->command, odds);
    if (record->kind == RECORD_CALL) added = add_call(&record->call, bytes);
    if (record->kind == RECORD_MEMORY) added = add_memory(&record->memory);
    if (!added) tracer_count_loss();
    return row_count >= MAX_ROWS || histogram_buckets >= MAX_HISTOGRAM_BUCKETS;
}

/* Oldest first, so that a reader meets a site's first launch first. */
static void take_rows(struct row *row, void (*emit)(const struct record *record)) {
    static uint8_t space[TRACE_MAX_LIST];
    struct row *oldest = NULL;
    for (struct row *next; row; row = next) {
        next = row->next;
        row->next = oldest;
        oldest = row;
    }
    while ((row = oldest)) {
        oldest = row->next;
        if (row->is_memory)
            emit(&(struct record){.kind = RECORD_MEMORY, .memory = row->memory});
        else if (total_pack(&row->durations, &row->site, space) == 0)
            emit(&(struct record){.kind = RECORD_SITE_TOTAL, .site_total = row->site});
        else
            tracer.lost_records += row->site.calls;
        total_clear(&row->durations);
        free(row);
    }
}

void totals_take(void (*emit)(const struct record *record)) {
    for (size_t i = 0; row_count && i < BUCKETS; i++) take_rows(buckets[i], emit);
    totals_clear();
}

void totals_clear(void) {
    if (row_count) memset(buckets, 0, sizeof buckets);
    row_count = histogram_buckets = 0;
}
