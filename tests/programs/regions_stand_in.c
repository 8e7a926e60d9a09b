/* Stands in for PAPI 7.1, LIKWID and NVTX. Event Xn counts n times the program's `work_done`; X0 is
 * known but cannot be counted. Markers are printed. */
#include <stdio.h>
#include <stdlib.h>

enum { VERSION = 7 << 24 | 1 << 16, MOST = 8 };

extern _Thread_local long long work_done;

static int initialized;
static _Thread_local struct set {
    int codes[MOST], count, used;
    long long start;
} sets[MOST];

int PAPI_is_initialized(void) {
    return initialized;
}

int PAPI_library_init(int version) {
    initialized = version == VERSION;
    return initialized ? version : -1;
}

int PAPI_thread_init(unsigned long (*id)(void)) {
    return id ? 0 : -1;
}

int PAPI_unregister_thread(void) {
    return 0;
}

const char *PAPI_strerror(int error) {
    return error == -7 ? "Event does not exist" : "Not supported";
}

int PAPI_event_name_to_code(const char *name, int *code) {
    if (name[0] != 'X') return -7;
    *code = 100 + (int)strtol(name + 1, NULL, 10);
    return 0;
}

int PAPI_create_eventset(int *set) {
    for (*set = 0; sets[*set].used;) ++*set;
    sets[*set] = (struct set){.used = 1};
    return 0;
}

int PAPI_add_event(int set, int code) {
    if (code == 100 || sets[set].count == MOST) return -18;
    sets[set].codes[sets[set].count++] = code;
    return 0;
}

int PAPI_cleanup_eventset(int set) {
    return sets[set].count = 0;
}

int PAPI_destroy_eventset(const int *set) {
    return sets[*set].used = 0;
}

int PAPI_start(int set) {
    sets[set].start = work_done;
    return 0;
}

int PAPI_read(int set, long long *values) {
    for (int i = 0; i < sets[set].count; i++)
        values[i] = (work_done - sets[set].start) * (sets[set].codes[i] - 100);
    return 0;
}

int PAPI_stop(int set, long long *values) {
    return PAPI_read(set, values);
}

void likwid_markerInit(void) {
    puts("likwid init");
}

void likwid_markerThreadInit(void) {
    puts("likwid thread");
}

void likwid_markerClose(void) {
    puts("likwid close");
}

int likwid_markerStartRegion(const char *name) {
    return printf("likwid +%s\n", name) < 0;
}

int likwid_markerStopRegion(const char *name) {
    return printf("likwid -%s\n", name) < 0;
}

int nvtxRangePushA(const char *name) {
    return printf("nvtx +%s\n", name) < 0;
}

int nvtxRangePop(void) {
    return puts("nvtx -") < 0;
}
