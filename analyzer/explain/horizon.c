#include "analyzer/explain/horizon.h"

enum {
    FIRST_BLOCK_LOG = 7, /* a block of events doubles whenever there are too many */
    MAX_BLOCKS = 1 << 16,
    FIRST_LONG_NS = 1000000, /* so does what counts as long */
    MAX_LONG = 1 << 15,
};

void horizon_init(struct horizon *horizon) {
    *horizon = (struct horizon){
        .earliest = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
        .block_log = FIRST_BLOCK_LOG,
        .longs = g_array_new(FALSE, FALSE, sizeof(struct long_event)),
        .long_ns = FIRST_LONG_NS,
    };
}

void horizon_clear(struct horizon *horizon) {
    g_array_unref(horizon->earliest);
    g_array_unref(horizon->longs);
}

static void note_start(struct horizon *horizon, uint64_t block, uint64_t start_ns) {
    uint64_t *earliest = &g_array_index(horizon->earliest, uint64_t, block);
    *earliest = MIN(*earliest, start_ns);
}

static void add_block(struct horizon *horizon) {
    if (horizon->earliest->len == MAX_BLOCKS) {
        uint64_t *earliest = &g_array_index(horizon->earliest, uint64_t, 0);
        for (size_t i = 0; i < MAX_BLOCKS / 2; i++)
            earliest[i] = MIN(earliest[2 * i], earliest[2 * i + 1]);
        g_array_set_size(horizon->earliest, MAX_BLOCKS / 2);
        horizon->block_log++;
    }
    uint64_t never_ns = UINT64_MAX;
    g_array_append_val(horizon->earliest, never_ns);
    horizon->block_ns = &g_array_index(horizon->earliest, uint64_t, horizon->earliest->len - 1);
    horizon->block_end += UINT64_C(1) << horizon->block_log;
}

static void keep_long(struct horizon *horizon, const struct long_event *event) {
    g_array_append_vals(horizon->longs, event, 1);
    while (horizon->longs->len == MAX_LONG) {
        horizon->long_ns = horizon->long_ns * 2 + 1; /* ends at UINT64_MAX, which nothing exceeds */
        struct long_event *longs = &g_array_index(horizon->longs, struct long_event, 0);
        guint kept = 0;
        for (guint i = 0; i < MAX_LONG; i++) {
            if (longs[i].length_ns > horizon->long_ns)
                longs[kept++] = longs[i];
            else
                note_start(horizon, longs[i].ordinal >> horizon->block_log, longs[i].start_ns);
        }
        g_array_set_size(horizon->longs, kept);
    }
}

void horizon_add(struct horizon *horizon, const struct event *event) {
    const struct record *record = &event->record;
    uint64_t start_ns = UINT64_MAX, length_ns = 0;
    if (record->kind == RECORD_COMMAND) {
        const struct command_record *command = &record->command;
        start_ns = command->enter_ns;
        horizon->front_ns = MAX(horizon->front_ns, start_ns);
        if (event->site->blocking) {
            length_ns = command->return_ns - command->enter_ns;
        } else if (event->timed) {
            start_ns = earliest_start_ns(command);
            length_ns = command->stamps.end_ns - command->stamps.start_ns;
        }
    } else if (record->kind == RECORD_CALL) {
        start_ns = record->call.enter_ns;
        horizon->front_ns = MAX(horizon->front_ns, start_ns);
        length_ns = record->call.duration_ns;
    } else if (record->kind == RECORD_TIMELINE) {
        start_ns = record->timeline.time_ns;
    }
    if (start_ns < horizon->front_ns) length_ns = MAX(length_ns, horizon->front_ns - start_ns);
    if (horizon->ordinal == horizon->block_end) add_block(horizon);
    if (length_ns > horizon->long_ns)
        keep_long(horizon, &(struct long_event){horizon->ordinal, start_ns, length_ns, *event});
    else
        *horizon->block_ns = MIN(*horizon->block_ns, start_ns);
    horizon->ordinal++;
}

void horizon_finish(struct horizon *horizon) {
    for (guint block = horizon->earliest->len; block > 1; block--)
        note_start(horizon, block - 2, g_array_index(horizon->earliest, uint64_t, block - 1));
}
