/* The size of a block and the least lag each double whenever their array is full. */
#include "analyzer/timeline/watermark.h"

#include "analyzer/base/each.h"

enum { FIRST_BLOCK_LOG = 7, MAX_BLOCKS = 1 << 16 };
enum { FIRST_LAG_NS = 1000000, MAX_STRAGGLERS = 1 << 15 };

void watermarks_init(struct watermarks *marks) {
    *marks = (struct watermarks){
        .blocks = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
        .block_log = FIRST_BLOCK_LOG,
        .stragglers = g_array_new(FALSE, FALSE, sizeof(struct straggler)),
        .least_lag_ns = FIRST_LAG_NS,
    };
}

void watermarks_clear(struct watermarks *marks) {
    g_array_unref(marks->blocks);
    g_array_unref(marks->stragglers);
}

static void lower(struct watermarks *marks, uint64_t block, uint64_t start_ns) {
    uint64_t *mark_ns = &g_array_index(marks->blocks, uint64_t, block);
    *mark_ns = MIN(*mark_ns, start_ns);
}

static void add_block(struct watermarks *marks) {
    if (marks->blocks->len == MAX_BLOCKS) {
        uint64_t *blocks = &g_array_index(marks->blocks, uint64_t, 0);
        for (size_t i = 0; i < MAX_BLOCKS / 2; i++)
            blocks[i] = MIN(blocks[2 * i], blocks[2 * i + 1]);
        g_array_set_size(marks->blocks, MAX_BLOCKS / 2);
        marks->block_log++;
    }
    g_array_append_vals(marks->blocks, &(uint64_t){UINT64_MAX}, 1);
}

static void thin_stragglers(struct watermarks *marks) {
    marks->least_lag_ns = marks->least_lag_ns * 2 + 1; /* ends at UINT64_MAX, above any lag */
    guint kept = 0;
    FOR_EACH_IN (struct straggler, straggler, marks->stragglers) {
        if (straggler->lag_ns > marks->least_lag_ns)
            g_array_index(marks->stragglers, struct straggler, kept++) = *straggler;
        else
            lower(marks, straggler->event.ordinal >> marks->block_log, straggler->event.start_ns);
    }
    g_array_set_size(marks->stragglers, kept);
}

void watermarks_add(struct watermarks *marks, const struct event *event) {
    if (event->ordinal >> marks->block_log == marks->blocks->len) add_block(marks);
    if (!event_has_time(event)) return;
    if (event->site) marks->latest_ns = MAX(marks->latest_ns, event->start_ns);
    uint64_t lag_ns = MAX(event->end_ns, marks->latest_ns) - event->start_ns;
    if (lag_ns <= marks->least_lag_ns) {
        lower(marks, marks->blocks->len - 1, event->start_ns);
        return;
    }
    struct straggler straggler = {lag_ns, *event};
    g_array_append_val(marks->stragglers, straggler);
    while (marks->stragglers->len == MAX_STRAGGLERS) thin_stragglers(marks);
}

void watermarks_finish(struct watermarks *marks) {
    for (guint block = marks->blocks->len; block > 1; block--)
        lower(marks, block - 2, g_array_index(marks->blocks, uint64_t, block - 1));
}
