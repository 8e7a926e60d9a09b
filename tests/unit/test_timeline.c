/* Events come out in the order of their start, however the file and the lanes interleave them. */
#include "analyzer/timeline/reorder.h"
#include "analyzer/trace/open.h"
#include "tests/support/builder.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"

enum { SEED = 9, EVENTS = 3000 };

static void release(struct reorder *reorder, uint64_t until_ns, bool *seen, uint64_t *last_ns) {
    for (const struct event *event; (event = reorder_next(reorder, until_ns));) {
        if (event->start_ns < *last_ns || event->start_ns > until_ns || seen[event->site_id])
            ck_abort_msg("event %u came too late, too early or twice", event->site_id);
        seen[event->site_id] = true;
        *last_ns = event->start_ns;
    }
}

/* Each event starts up to `disorder_ns` after the present, so all before the present can go. */
static void hold_and_release(GRand *source, int lanes, int disorder_ns) {
    struct reorder *reorder = reorder_new();
    bool seen[EVENTS] = {0};
    uint64_t now_ns = 0, last_ns = 0, starts_ns[EVENTS];
    for (uint32_t i = 0; i < EVENTS; i++) {
        now_ns += g_rand_int_range(source, 0, 3);
        starts_ns[i] = now_ns + g_rand_int_range(source, 0, disorder_ns);
        reorder_hold(reorder, g_rand_int_range(source, 0, lanes), &(struct event){.site_id = i},
                     starts_ns[i]);
        if (i + 1 == EVENTS)
            now_ns = UINT64_MAX;
        else if (g_rand_int_range(source, 0, 100))
            continue;
        release(reorder, now_ns, seen, &last_ns);
        for (uint32_t j = 0; j <= i; j++)
            if (starts_ns[j] <= now_ns && !seen[j]) ck_abort_msg("event %u is held", j);
    }
    reorder_free(reorder);
}

START_TEST(each_event_is_handed_on_once_and_in_its_turn) {
    g_autoptr(GRand) source = g_rand_new_with_seed(SEED);
    const int lanes[] = {1, 2, 3, 8, REORDER_LANES};
    for (size_t i = 0; i < G_N_ELEMENTS(lanes); i++)
        for (int disorder_ns = 1; disorder_ns < 5000; disorder_ns *= 2)
            hold_and_release(source, lanes[i], disorder_ns);
}

static void add_command(struct builder *b, uint32_t site, uint64_t enter_ns, uint64_t return_ns,
                        uint64_t start_ns) {
    uint64_t host_ns = BUILDER_START_NS, device_ns = 77 * host_ns;
    BUILDER_ADD(b, COMMAND, command, site, 1, 1, start_ns ? COMMAND_DONE : COMMAND_UNTIMED,
                .enter_ns = host_ns + enter_ns, .return_ns = host_ns + return_ns,
                .stamps = {device_ns + enter_ns, device_ns + enter_ns, device_ns + start_ns,
                           device_ns + start_ns + 5});
}

/* Such as "kernel@40* wait@50": each event's name and start, with a star if it is on the device. */
static const char *listing(enum timeline_order order) {
    static const struct options options;
    struct trace *trace = trace_open(scratch_path("t"), &options, NULL);
    struct timeline *timeline = timeline_open(trace, order, NULL, NULL);
    g_autoptr(GString) text = g_string_new("");
    for (const struct event *event; (event = timeline_next(timeline));)
        g_string_append_printf(text, " %s@%d%s", event->site ? op_name(event->site->op) : "region",
                               (int)(event->start_ns - BUILDER_START_NS),
                               event->on_device ? "*" : "");
    timeline_close(timeline);
    trace_close(trace);
    return intern_text(text->str + 1);
}

START_TEST(calls_commands_markers_and_regions_stand_on_one_clock) {
    struct builder *b = builder_open(scratch_path("t"), NULL);
    uint32_t sites[OP_WAIT + 1];
    for (uint32_t op = 1; op <= OP_WAIT; op++)
        sites[op] =
            builder_site(b, "call", (struct site_record){.op = op, .blocking = op == OP_READ});
    add_command(b, sites[OP_WRITE], 30, 31, 0);
    add_command(b, sites[OP_KERNEL], 10, 11, 50);
    add_command(b, sites[OP_MARKER], 20, 21, 60);
    BUILDER_ADD(b, CALL, call, sites[OP_WAIT], 1, 1, .enter_ns = BUILDER_START_NS + 40, 30);
    add_command(b, sites[OP_READ], 80, 99, 90);
    BUILDER_ADD(b, REGION_SPAN, region_span,
                BUILDER_ADD(b, REGION, region, .name = string_of("all")), 1, BUILDER_START_NS + 5,
                100);
    builder_close(b, END_EXIT);
    ck_assert_str_eq(listing(BY_ENQUEUE), "region@5 kernel@10 marker@20 write@30 wait@40 read@80");
    ck_assert_str_eq(
        listing(BY_START),
        "region@5 kernel@10 marker@20 write@30 wait@40 kernel@50* marker@60* read@80 read@90*");
}

/* The commands fill many chunks, and come in blocks that run backwards. Some are stragglers. */
START_TEST(a_held_command_keeps_its_number) {
    enum { COMMANDS = 20000, BLOCK = 2000 };
    struct builder *b = builder_open(scratch_path("t"), NULL);
    uint32_t site = builder_kernel_site(b, "tick", 0);
    for (uint64_t i = 0; i < COMMANDS; i++) {
        uint64_t number = i / BLOCK * BLOCK + BLOCK - i % BLOCK,
                 time_ns = b->now_ns + 1000 * number;
        BUILDER_ADD(b, COMMAND, command, site, 1, 1, COMMAND_UNTIMED, .number = number,
                    .enter_ns = time_ns, .return_ns = time_ns);
    }
    builder_close(b, END_EXIT);
    struct trace *trace = trace_open(scratch_path("t"), &(struct options){0}, NULL);
    struct timeline *timeline = timeline_open(trace, BY_START, NULL, NULL);
    uint64_t number = 0;
    for (const struct event *event; (event = timeline_next(timeline));) {
        if (event->record.command.number != ++number)
            ck_abort_msg("command %d is wrong", (int)number);
    }
    ck_assert_uint_eq(number, COMMANDS);
    timeline_close(timeline);
    trace_close(trace);
}

SUITE_MAIN("timeline", each_event_is_handed_on_once_and_in_its_turn,
           calls_commands_markers_and_regions_stand_on_one_clock, a_held_command_keeps_its_number)
