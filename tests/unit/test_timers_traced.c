/* What the engine hands to a tracer. The regions here have names of one letter, each under one
 * parent, and that letter is their id. */
#include "tests/unit/timers_support.h"

static struct region_total_record sums[128];
static uint32_t parents[128], spans[128];
static unsigned records;

static uint32_t thread(void) {
    static _Thread_local uint32_t id;
    static uint32_t next = 7;
    return id ? id : (id = next++);
}

static uint32_t define_region(uint32_t parent, struct string name) {
    parents[(unsigned char)name.data[0]] = parent;
    return (unsigned char)name.data[0];
}

static bool span(uint32_t id, uint64_t begin_ticks, uint64_t end_ticks) {
    spans[id] += begin_ticks <= end_ticks;
    return true;
}

static void add(const struct record *record) {
    const struct region_total_record *total = &record->region_total;
    struct region_total_record *sum = &sums[total->region];
    sum->thread = total->thread;
    sum->count += total->count;
    sum->open += total->open;
    sum->total_ns += total->total_ns;
    sum->min_ns = total->min_ns;
    sum->max_ns = total->max_ns;
    records++;
}

static void attach(void) {
    static const struct engine_tracer tracer = {thread, define_region, .span = span};
    engine->attach(&tracer);
}

START_TEST(a_late_tracer_gets_earlier_and_open_regions) {
    play("+x -x +a +b");
    attach();
    ck_assert_uint_eq(engine->current_region(), 'b');
    ck_assert_uint_eq(parents['b'], 'a');
    sleep_ms(2);
    engine->collect(add);
    ck_assert(sums['x'].count == 1 && sums['b'].count == 0 && sums['b'].open == 1);
    ck_assert_at_least_ms(sums['b'].total_ns, 2);
    play("-b -a");
    ck_assert_uint_eq(engine->current_region(), 0);
    engine->collect(add);
    ck_assert(sums['b'].count == 1 && sums['b'].open == 0 && sums['b'].thread == 7);
    ck_assert_near(sums['b'].total_ns, region("b").total_ns);
    records = 0;
    engine->collect(add);
    ck_assert_uint_eq(records, 0);
}

START_TEST(spans_stop_for_a_busy_path_and_totals_go_on) {
    attach();
    clprof_begin("a");
    for (int i = 0; i < 25000; i++) {
        visit("b", 0);
        if (i % 1000 == 0) engine->collect(add);
    }
    clprof_end("a");
    engine->collect(add);
    ck_assert(spans['a'] == 1 && spans['b'] == 10000);
    ck_assert_uint_eq(sums['b'].count, 25000);
    ck_assert_near(sums['b'].total_ns, region("b").total_ns);
}

START_TEST(a_pause_is_left_out_of_the_trace_alone) {
    attach();
    clprof_add_time("t", 2, 1);
    clprof_begin("a");
    engine->trace_paused(true);
    clprof_add_time("t", 100, 1);
    play("-a +p -p +z");
    engine->collect(add);
    engine->trace_paused(false);
    clprof_end("z");
    clprof_add_time("t", 1, 1);
    engine->collect(add);
    ck_assert(sums['a'].count == 1 && sums['a'].open == 0 && sums['z'].count == 1);
    ck_assert(sums['p'].thread == 0 && spans['p'] == 0);
    ck_assert(sums['t'].count == 2 && sums['t'].total_ns == 3000 * MS);
    ck_assert(sums['t'].min_ns == 1000 * MS && sums['t'].max_ns == 2000 * MS);
    ck_assert_uint_eq(region("t").max_ns, 100000 * MS);
}

START_TEST(a_reset_does_not_reach_the_trace) {
    attach();
    clprof_add_time("t", 5, 1);
    clprof_reset();
    clprof_add_time("t", 1, 1);
    engine->collect(add);
    ck_assert(sums['t'].count == 2 && sums['t'].max_ns == 5000 * MS);
}

START_TEST(a_new_trace_starts_from_nothing) {
    attach();
    clprof_begin("a");
    clprof_add_time("t", 5, 1);
    engine->forget_trace();
    clprof_add_time("t", 1, 1);
    engine->collect(add);
    ck_assert(sums['a'].open == 1 && sums['t'].count == 1 && sums['t'].max_ns == 1000 * MS);
}

static void *task(void *name) {
    visit(name, 0);
    return NULL;
}

START_TEST(a_thread_that_has_ended_keeps_its_totals) {
    attach();
    on_a_thread(task, "a");
    on_a_thread(task, "b");
    engine->collect(add);
    ck_assert(sums['a'].thread == 7 && sums['b'].thread == 8);
    on_a_thread(task, "c");
    ck_assert_str_eq(tree(), "a:1 c:1 | b:1");
}

/* A released libclprof-timers.so may hold the engine that this tracer attaches to. The figures are
 * those of that release on a 64-bit machine; see timers/engine_abi.h before changing one. */
START_TEST(the_shared_structures_keep_their_released_layout) {
    ck_assert_uint_eq(sizeof(struct engine), 38 * sizeof(void *));
    ck_assert_uint_eq(sizeof(struct engine_tracer), 6 * sizeof(void *));
    ck_assert_uint_eq(sizeof(struct engine_row), 168);
    ck_assert_uint_eq(RECORD_REGION_TOTAL, 67);
    ck_assert_uint_eq(offsetof(struct record, region_total), 8);
    ck_assert_uint_eq(sizeof(struct region_total_record), 88);
}

SUITE_MAIN("timers traced", a_thread_that_has_ended_keeps_its_totals,
           a_late_tracer_gets_earlier_and_open_regions, spans_stop_for_a_busy_path_and_totals_go_on,
           a_pause_is_left_out_of_the_trace_alone, a_reset_does_not_reach_the_trace,
           a_new_trace_starts_from_nothing, the_shared_structures_keep_their_released_layout)
