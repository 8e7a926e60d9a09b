/* Makes every call of clprof.h once. Also valid as C++, and with CLPROF_DISABLE. */
#include <clprof.h>

int main(void) {
    const char *name = "a", *path[] = {"a"};
    struct clprof_region region;
    struct clprof_memory memory;
    struct clprof_events events;
    int64_t value;
    clprof_handle handle = clprof_handle_of(name);
    double start = clprof_now();
    clprof_set_prefix(NULL);
    clprof_set_thread_prefix("");
    clprof_set_detail_limit(1);
    clprof_set_depth_limit(9);
    clprof_adjust_detail(1);
    clprof_disable();
    clprof_enable();
    clprof_pause();
    clprof_resume();
    clprof_reset();
    clprof_reset_events();
    clprof_use_markers(0);
    clprof_begin(name);
    clprof_begin_excluded("b");
    clprof_count_operations(1);
    clprof_count_bytes(1);
    clprof_end_n("b", 1);
    clprof_end_handle(handle);
    clprof_begin_n("a", 1);
    clprof_end("a");
    clprof_begin_handle(handle);
    clprof_end("a");
    clprof_add_time("t", 0.5, 1);
    clprof_add_interval("i", start);
    clprof_allocated("site", 8);
    clprof_freed(8);
    clprof_name_buffer(&value, "not a buffer");
    clprof_charge_event("e", NULL);
    clprof_add_counter("NO_SUCH_EVENT");
    clprof_query_counter("a", "NO_SUCH_EVENT", &value);
    clprof_query_events("e", &events, sizeof events);
    clprof_query_memory(&memory, sizeof memory);
    clprof_query_path(path, 1, &region, sizeof region);
    clprof_query("a", NULL, sizeof region);
    clprof_query("a", &region, sizeof region);
    printf("%d visits, %d bytes\n", (int)region.count, (int)memory.peak_bytes);
    clprof_report_events(stderr);
    clprof_report_file("regions.txt");
    return clprof_report(stderr);
}
