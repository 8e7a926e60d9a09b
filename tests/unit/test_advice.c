#include "analyzer/advice/advice.h"
#include "analyzer/advice/rule.h"
#include "tests/unit/explain_support.h"

/* The rules that speak, the largest saving first. */
static const char *advice(void) {
    const GArray *findings = advice_of(profile)->findings;
    const char *rules = "";
    for (guint i = 0; i < findings->len; i++)
        rules = intern_printf("%s %s", rules, g_array_index(findings, struct finding, i).rule);
    return rules + (findings->len > 0);
}

static uint32_t transfer(enum op op, bool blocking, const char *frames) {
    b->bytes = 1 << 20;
    return builder_site(
        b, op_name(op),
        (struct site_record){.op = op, .blocking = blocking, .stack = builder_stack(b, frames)});
}

START_TEST(a_blocking_transfer_is_a_fault_only_where_it_keeps_kernels_waiting) {
    enum { IN_TURN, ALL_BEFORE, BESIDE, CASES };
    for (int kind = 0; kind < CASES; kind++) {
        begin();
        uint32_t step = kernel("step"), write = transfer(OP_WRITE, true, "main app.c:2");
        uint32_t copy = transfer(OP_COPY, false, "main app.c:3"), first = b->queue;
        uint32_t finish = call("clFinish", OP_WAIT);
        uint32_t second = BUILDER_ADD(b, QUEUE, queue, .device = 1);
        for (int i = 0; i < 10 && kind == ALL_BEFORE; i++) builder_run(b, write, 2 * MS);
        for (int i = 0; i < 10; i++) {
            b->queue = second;
            builder_enqueue(b, copy, 100, kind == BESIDE ? 1 * MS : 1);
            if (kind == BESIDE) builder_enqueue(b, write, 100, 2 * MS);
            if (kind == IN_TURN) builder_run(b, write, 2 * MS);
            b->queue = first;
            b->now_ns += kind == BESIDE ? 1 * MS : 0;
            builder_enqueue(b, step, 100, 4 * MS);
            builder_call(b, finish, 4 * MS, 0);
        }
        explain();
        ck_assert_str_eq(advice(), kind == IN_TURN ? "blocking-transfer" : "");
    }
}

START_TEST(the_read_of_a_round_trip_gets_no_advice_of_its_own) {
    begin();
    uint32_t step = kernel("step"), read = transfer(OP_READ, true, "main app.c:2");
    uint32_t write = transfer(OP_WRITE, true, "main app.c:3");
    for (int i = 0; i < 10; i++) {
        builder_run(b, step, 4 * MS);
        builder_run(b, read, 2 * MS);
        b->now_ns += 5 * MS;
        builder_run(b, write, 2 * MS);
    }
    explain();
    ck_assert_str_eq(advice(), "round-trip");
}

START_TEST(launch_cost_is_claimed_once_and_only_for_short_kernels) {
    const struct {
        uint64_t kernel_ns, latency_ns;
        bool waits;
        const char *rules;
    } cases[] = {{5 * US, 40 * US, false, "short-kernel"},
                 {5 * US, 40 * US, true, "wait-per-launch"},
                 {1500 * US, 4 * MS, false, ""}};
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        begin();
        uint32_t tick = kernel("tick"), finish = call("clFinish", OP_WAIT);
        uint64_t life_ns = cases[c].latency_ns + cases[c].kernel_ns;
        if (!cases[c].waits) b->enqueue_ns = cases[c].latency_ns;
        for (int i = 0; i < 200; i++) {
            builder_enqueue(b, tick, cases[c].latency_ns, cases[c].kernel_ns);
            if (cases[c].waits) builder_call(b, finish, life_ns, 0);
        }
        explain();
        ck_assert_str_eq(advice(), cases[c].rules);
    }
}

START_TEST(a_place_names_a_nested_python_function_as_the_tables_do) {
    begin();
    builder_run(b, transfer(OP_READ, false, "main app.py:2 > make.<locals>.get /usr/lib.py:9"), MS);
    explain();
    const struct row *row = profile->rows->pdata[0];
    ck_assert_str_eq(place_of_line(profile, row->site->stack, NULL).text,
                     "main (app.py:2) > make.get");
}

SUITE_MAIN("advice", a_place_names_a_nested_python_function_as_the_tables_do,
           launch_cost_is_claimed_once_and_only_for_short_kernels,
           a_blocking_transfer_is_a_fault_only_where_it_keeps_kernels_waiting,
           the_read_of_a_round_trip_gets_no_advice_of_its_own)
