#include "tests/unit/timers_support.h"

#include <math.h>
#include <stdatomic.h>
#include <sys/mman.h>

START_TEST(a_name_under_two_parents_has_two_rows) {
    play("+ocean +halo -halo +halo -halo -ocean +ice +halo -halo -ice");
    ck_assert_str_eq(tree(), "ocean:1 ocean/halo:2 ice:1 ice/halo:1");
    ck_assert_uint_eq(region("halo").count, 3);
    struct clprof_region figures;
    ck_assert_int_eq(
        clprof_query_path((const char *[]){"ice", "halo"}, 2, &figures, sizeof figures), 0);
    ck_assert_uint_eq(figures.count, 1);
    ck_assert_int_eq(clprof_query_path((const char *[]){"halo"}, 1, &figures, sizeof figures),
                     -ENOENT);
}

/* A few buffers hold ever different names, under changing parents, prefixes and depth limits. */
START_TEST(an_address_never_decides_the_region) {
    enum { NAMES = 40, BUFFERS = 8 };
    char buffers[BUFFERS][8], name[16];
    uint64_t expected[2][2][NAMES] = {0};
    const char *parents[] = {"ocean", "ice"}, *prefixes[] = {"", "p:"};
    unsigned seed = 1;
    for (int round = 0; round < 400; round++) {
        int parent = rand_r(&seed) % 2, prefix = rand_r(&seed) % 2, limit = 1 + rand_r(&seed) % 9;
        clprof_begin(parents[parent]);
        clprof_set_prefix(prefixes[prefix]);
        clprof_set_depth_limit(limit);
        for (int i = 0; i < 50; i++) {
            int number = rand_r(&seed) % (round % 2 ? NAMES : BUFFERS);
            char *buffer = buffers[number % BUFFERS];
            snprintf(buffer, sizeof *buffers, "n%u", (unsigned char)number);
            visit(buffer, 0);
            expected[parent][prefix][number] += limit > 1;
        }
        clprof_set_prefix(NULL);
        clprof_end(parents[parent]);
    }
    for (int i = 0; i < 4 * NAMES; i++) {
        struct clprof_region figures;
        snprintf(name, sizeof name, "%sn%d", prefixes[i / 2 % 2], i / 4);
        clprof_query_path((const char *[]){parents[i % 2], name}, 2, &figures, sizeof figures);
        ck_assert_uint_eq(figures.count, expected[i % 2][i / 2 % 2][i / 4]);
    }
}

START_TEST(handles_may_come_in_any_order) {
    const char *names[] = {"a", "b", "c"};
    uint64_t expected[3] = {0};
    unsigned seed = 1;
    for (int i = 0; i < 300; i++) {
        int which = rand_r(&seed) % 3;
        clprof_handle handle = clprof_handle_of(names[which]);
        clprof_begin_handle(handle);
        clprof_end_handle(handle);
        expected[which]++;
    }
    for (int i = 0; i < 3; i++) ck_assert_uint_eq(region(names[i]).count, expected[i]);
}

START_TEST(regions_may_nest_in_both_orders) {
    play("+a +b -b -a +b +a -a -b +a +b -b -a");
    ck_assert_str_eq(tree(), "a:2 a/b:2 b:1 b/a:1");
}

START_TEST(total_self_and_extremes_agree_with_the_clock) {
    double start = clprof_now();
    clprof_begin("outer");
    sleep_ms(2);
    visit("inner", 1);
    visit("inner", 8);
    clprof_end("outer");
    uint64_t elapsed_ns = (uint64_t)((clprof_now() - start) * 1e9);
    struct clprof_region outer = region("outer"), inner = region("inner");
    ck_assert_uint_le(outer.total_ns, elapsed_ns + SLACK_NS);
    ck_assert_at_least_ms(outer.self_ns, 2);
    ck_assert_at_least_ms(inner.min_ns, 1);
    ck_assert_at_least_ms(inner.max_ns, 8);
    ck_assert_near(inner.min_ns + inner.max_ns, inner.total_ns);
    ck_assert_near(outer.self_ns + inner.total_ns, outer.total_ns);
}

START_TEST(recursion_is_counted_and_timed_once) {
    play("+f +f +g +f");
    sleep_ms(2);
    play("-f -g -f -f");
    ck_assert_str_eq(tree(), "f:3 f/g:1");
    struct clprof_region f = region("f");
    ck_assert_uint_eq(f.recursions, 2);
    ck_assert_at_least_ms(f.min_ns, 2);
    ck_assert_near(f.total_ns, f.max_ns);
}

START_TEST(names_are_compared_by_content) {
    char name[] = "a";
    for (int i = 0; i < 6; i++) {
        name[0] = i % 3 ? 'a' : 'b';
        visit(name, 0);
    }
    clprof_begin_n("abc", 1);
    clprof_end_handle(clprof_handle_of("a"));
    clprof_begin_handle(clprof_handle_of("b"));
    clprof_end_n("b ", 1);
    ck_assert_str_eq(tree(), "b:3 a:5");
}

/* Each begin meets a prediction that differs in its last byte alone, or in its length. */
START_TEST(names_of_any_length_stay_apart) {
    char name[302] = "";
    for (size_t length = 1; length <= 300; length++) {
        for (int i = 0; i < 6; i++) {
            name[length - 1] = i < 4 ? 'y' : 'x';
            visit(name, 0);
            clprof_begin_n(name, length);
            clprof_end_n(name, length);
        }
    }
    for (size_t length = 300; length > 0; name[--length] = '\0') {
        ck_assert_uint_eq(region(name).count, 4);
        name[length - 1] = 'y';
        ck_assert_uint_eq(region(name).count, 8);
    }
}

START_TEST(a_name_may_end_where_memory_ends) {
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_int_eq(mprotect(pages + page, page, PROT_NONE), 0);
    for (size_t back = 3; back < 103; back++) visit(memcpy(pages + page - back, "ab", 3), 0);
    ck_assert_str_eq(tree(), "ab:100");
}

START_TEST(there_is_no_limit_on_regions_or_depth) {
    char name[16];
    for (int i = 0; i < 20000; i++) {
        snprintf(name, sizeof name, "r%d", i);
        clprof_begin(name);
        if (i >= 1000) clprof_end(name);
    }
    struct engine_snapshot *snapshot = engine->snapshot();
    ck_assert_uint_eq(snapshot->threads[0].row_count, 20000);
    ck_assert_uint_eq(snapshot->threads[0].rows[19999].depth, 1001);
    free(snapshot);
}

START_TEST(an_excluded_child_leaves_only_its_parent) {
    play("+top +parent");
    clprof_begin_excluded("child");
    sleep_ms(5);
    play("-child -parent -top");
    struct clprof_region top = region("top"), parent = region("parent"), child = region("child");
    ck_assert_at_least_ms(child.total_ns, 5);
    ck_assert_near(parent.total_ns, parent.self_ns);
    ck_assert_near(parent.max_ns, parent.total_ns);
    ck_assert_near(top.self_ns + parent.total_ns + child.total_ns, top.total_ns);
}

START_TEST(added_time_is_exact_and_shared_among_its_calls) {
    clprof_begin("outer");
    clprof_add_time("io", 123456.000000004, 4);
    clprof_end("outer");
    ck_assert_str_eq(tree(), "outer:1 outer/io:4");
    struct clprof_region io = region("io");
    ck_assert_uint_eq(io.total_ns, 123456000000004);
    ck_assert_uint_eq(io.min_ns, 30864000000001);
    ck_assert_uint_eq(io.max_ns, 30864000000001);
}

START_TEST(no_calls_extends_the_latest_one) {
    clprof_add_time("io", 3, 1);
    clprof_add_time("io", 1, 1);
    clprof_add_time("io", 4, 0);
    clprof_add_time("io", -1, 0);
    clprof_add_time("io", NAN, 0);
    struct clprof_region io = region("io");
    ck_assert_uint_eq(io.count, 2);
    ck_assert_uint_eq(io.total_ns, 8000 * MS);
    ck_assert_uint_eq(io.min_ns, 3000 * MS);
    ck_assert_uint_eq(io.max_ns, 5000 * MS);

    visit("measured", 1);
    clprof_add_time("measured", 2, 0);
    ck_assert_at_least_ms(region("measured").min_ns, 2001);
}

START_TEST(intervals_overlap_and_are_at_the_top) {
    clprof_begin("outer");
    double first = clprof_now();
    sleep_ms(1);
    double second = clprof_now();
    clprof_add_interval("first", first);
    sleep_ms(2);
    clprof_add_interval("second", second);
    ck_assert_str_eq(tree(), "outer:0+ first:1 second:1");
    ck_assert_at_least_ms(region("second").total_ns, 2);
}

START_TEST(operations_and_bytes_go_to_the_current_region) {
    clprof_count_bytes(1);
    play("+a +b");
    clprof_count_operations(UINT64_C(1) << 40);
    clprof_end("b");
    clprof_count_bytes(24);
    ck_assert_uint_eq(region("b").operations, UINT64_C(1) << 40);
    ck_assert_uint_eq(region("a").operations, 0);
    ck_assert_uint_eq(region("a").bytes, 24);
}

static void *visit_with_own_prefix(void *prefix) {
    if (prefix) clprof_set_thread_prefix(prefix);
    visit("x", 0);
    return NULL;
}

START_TEST(prefixes_apply_to_the_process_and_the_thread) {
    visit("x", 0);
    clprof_set_prefix("p:");
    on_a_thread(visit_with_own_prefix, "t:");
    on_a_thread(visit_with_own_prefix, NULL);
    visit("x", 0);
    clprof_set_prefix(NULL);
    visit("x", 0);
    ck_assert_str_eq(tree(), "x:2 p:x:1 | p:t:x:1 p:x:1");
}

START_TEST(a_name_is_the_same_however_the_prefix_splits_it) {
    for (int i = 0; i < 3; i++) {
        clprof_set_prefix("p:");
        play("+x -x +x -x +x -x");
        clprof_set_prefix("q:");
        play("+x -x");
        clprof_set_prefix("");
        play("+p:x -p:x +x -x +x -x");
    }
    ck_assert_str_eq(tree(), "p:x:12 q:x:3 x:6");
}

START_TEST(detail_depth_and_disable_leave_regions_out) {
    warnings();
    play("+a +b +c -c -b -a");
    clprof_set_depth_limit(2);
    play("+a +b +c +d -d -c -b -a");
    clprof_set_detail_limit(1);
    for (int detail = 1; detail <= 2; detail++) {
        clprof_adjust_detail(detail);
        visit("detail", 0);
        clprof_adjust_detail(-detail);
    }
    clprof_enable();
    clprof_disable();
    clprof_disable();
    clprof_enable();
    visit("a", 0);
    clprof_add_time("added", 1, 1);
    clprof_enable();
    visit("a", 0);
    engine->set(ENGINE_DETAIL_SUFFIX, 1);
    visit("a", 0);
    ck_assert_str_eq(tree(), "a:3 a/b:2 a/b/c:1 detail:1 a_00:1");
    ck_assert_str_eq(warnings(), "");
}

START_TEST(a_reset_keeps_open_regions_open) {
    visit("old", 0);
    clprof_add_time("again", 100, 1);
    clprof_begin("open");
    sleep_ms(20);
    double start = clprof_now();
    clprof_reset();
    ck_assert_str_eq(tree(), "open:0+");
    clprof_end("open");
    ck_assert_uint_le(region("open").max_ns, (uint64_t)((clprof_now() - start) * 1e9) + SLACK_NS);
    clprof_add_time("again", 1, 1);
    ck_assert_str_eq(tree(), "again:1 open:1");
    ck_assert_uint_eq(region("again").max_ns, 1000 * MS);
}

static void *work(void *finished) {
    for (int i = 0; i < 20000; i++) {
        play("+outer +inner");
        clprof_count_operations(3);
        play("-inner -outer");
    }
    atomic_fetch_add((atomic_int *)finished, 1);
    return NULL;
}

START_TEST(threads_can_be_read_while_they_run) {
    pthread_t threads[3];
    atomic_int finished = 0;
    for (int i = 0; i < 3; i++) pthread_create(&threads[i], NULL, work, &finished);
    for (uint64_t seen = 0; finished < 3; sleep_ms(1)) {
        struct clprof_region inner = region("inner");
        ck_assert_uint_ge(inner.count, seen);
        ck_assert_uint_le(inner.self_ns, inner.total_ns);
        seen = inner.count;
    }
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
    ck_assert_uint_eq(region("inner").count, 60000);
    ck_assert_uint_eq(region("inner").operations, 180000);
}

static void *leave_open(void *name) {
    clprof_begin(name);
    return NULL;
}

START_TEST(a_thread_ends_its_regions_and_hands_on_its_rows) {
    visit("main", 0);
    for (int i = 0; i < 50; i++) on_a_thread(leave_open, "task");
    ck_assert_str_eq(tree(), "main:1 | task:50");
}

START_TEST(memory_keeps_its_peak_and_the_largest_sites) {
    char site[16];
    for (unsigned i = 0; i < 100; i++) {
        unsigned bytes = i * 37 % 100 + 1;
        snprintf(site, sizeof site, "s%u", bytes);
        clprof_allocated(site, bytes);
        clprof_allocated(site, 1);
        clprof_freed(bytes);
        clprof_freed(1);
    }
    clprof_allocated("s2", 90);
    struct engine_memory memory;
    engine->memory(&memory);
    ck_assert_uint_eq(memory.totals.allocations, 201);
    ck_assert_int_eq(memory.totals.live_bytes, 90);
    ck_assert_int_eq(memory.totals.peak_bytes, 101);
    ck_assert_str_eq(memory.peak_site, "s100");
    ck_assert_uint_eq(memory.site_count, 25);
    ck_assert_str_eq(memory.largest[0].name, "s100");
    ck_assert_str_eq(memory.largest[11].name, "s2");
    ck_assert_str_eq(memory.largest[24].name, "s77");
}

START_TEST(a_query_fills_the_size_that_it_is_given) {
    visit("a", 0);
    uint64_t words[20];
    memset(words, 0xff, sizeof words);
    clprof_query("a", (struct clprof_region *)words, sizeof words[0]);
    ck_assert(words[0] == 1 && words[1] == UINT64_MAX);
    clprof_query("a", (struct clprof_region *)words, sizeof words);
    ck_assert_uint_eq(words[19], 0);
}

START_TEST(the_report_is_a_tree_with_safe_names) {
    play("+a -a +b -b +a");
    clprof_add_time("\033[2Jchild", 2.5, 2);
    clprof_allocated("grid", 4096);
    char text[2048];
    FILE *stream = fmemopen(text, sizeof text, "w");
    ck_assert_int_eq(clprof_report(stream), 0);
    fclose(stream);
    const char *child = strstr(text, "open\n  \\x1b[2Jchild          2     2.500000");
    ck_assert_msg(child && strstr(child, "\nb "), "%s", text);
    ck_assert_ptr_nonnull(strstr(text, "4096 bytes not freed\nPeak: 4096 bytes, at grid"));
    ck_assert_int_eq(clprof_report_file("/dev/full"), -ENOSPC);
    ck_assert_int_eq(clprof_report_file("/no/such/folder"), -ENOENT);
}

SUITE_MAIN("timers", a_name_under_two_parents_has_two_rows, regions_may_nest_in_both_orders,
           total_self_and_extremes_agree_with_the_clock, recursion_is_counted_and_timed_once,
           names_are_compared_by_content, an_address_never_decides_the_region,
           names_of_any_length_stay_apart, a_name_may_end_where_memory_ends,
           there_is_no_limit_on_regions_or_depth, an_excluded_child_leaves_only_its_parent,
           added_time_is_exact_and_shared_among_its_calls, no_calls_extends_the_latest_one,
           intervals_overlap_and_are_at_the_top, operations_and_bytes_go_to_the_current_region,
           prefixes_apply_to_the_process_and_the_thread, detail_depth_and_disable_leave_regions_out,
           a_name_is_the_same_however_the_prefix_splits_it, a_reset_keeps_open_regions_open,
           threads_can_be_read_while_they_run, a_thread_ends_its_regions_and_hands_on_its_rows,
           memory_keeps_its_peak_and_the_largest_sites, a_query_fills_the_size_that_it_is_given,
           the_report_is_a_tree_with_safe_names, handles_may_come_in_any_order)
