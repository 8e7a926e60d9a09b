/* GPTL's C entry points. */
#include "gptl_expect.h"

#include <locale.h>
#include <omp.h>
#include <string.h>

static void timers(void) {
    int upstream_handle = 0;
    void *fork_handle = NULL;
    OK(GPTLstart("before"));
    OK(GPTLsetoption(GPTLdepthlimit, 2));
    OK(GPTLsetoption(50, 1023)); /* upstream's table size */
    OK(GPTLsetutr(GPTLnanotime));
    OK(GPTLinitialize());
    OK(GPTLstartstop_val("reset", 1));
    OK(GPTLreset());
    OK(GPTLstart("outer"));
    OK(GPTLstartf("inner and more", 5));
    OK(GPTLstart("too deep"));
    OK(GPTLstop("too deep"));
    OK(GPTLstopf("inner", 5));
    OK(GPTLstart_handle("handle", &upstream_handle));
    OK(GPTLstop_handle("handle", &fork_handle));
    OK(GPTLstop("outer"));
    OK(GPTLdisable());
    OK(GPTLdisable());
    OK(GPTLstartstop_val("disabled", 1));
    OK(GPTLenable());
    OK(GPTLprefix_set("a:"));
    OK(GPTLstartstop_vals("added", 1.5, 3));
    OK(GPTLprefix_unset());
    OK(GPTLbarrier(MPI_COMM_WORLD, "barrier"));
    OK(GPTLpr(7));
    OK(GPTLpr_summary(MPI_COMM_WORLD));
    OK(GPTLpr_summary_file(MPI_COMM_WORLD, "twice"));
    expect(GPTLprint_mode_query(), GPTLprint_write, __LINE__);
    OK(GPTLprint_mode_set(GPTLprint_append));
    OK(GPTLpr_summary_file(MPI_COMM_WORLD, "twice"));
    OK(GPTLfinalize());
}

static void errors(void) {
    int code = 0;
    double wall = 1, usr = 1, sys = 1;
    FAILS(GPTLpr_file("early"));
    FAILS(GPTLstamp(&wall, &usr, &sys));
    FAILS(GPTLsetoption(40, 1));
    FAILS(GPTLsetutr(99));
    FAILS(GPTLprint_mode_set(3));
    FAILS(GPTLevent_name_to_code("NO_SUCH_EVENT", &code));
    OK(GPTLinitialize());
    FAILS(GPTLinitialize());
    FAILS(GPTLsetoption(GPTLdepthlimit, 1));
    FAILS(GPTLstop("unknown"));
    FAILS(GPTLpr_file("no/such/folder"));
    FAILS(GPTLpr_file("/dev/full"));
    OK(GPTLfinalize());
    FAILS(GPTLfinalize());
    OK(GPTLsetoption(GPTLabort_on_error, 1));
    OK(GPTLinitialize());
    puts("about to fail");
    GPTLstop("fatal");
    puts("went on");
}

static void time_on_threads(void) {
#pragma omp parallel num_threads(3)
    {
        double own = 0;
        OK(GPTLstartstop_val("work", 1 + omp_get_thread_num()));
        OK(GPTLget_wallclock("work", -1, &own));
        TRUE(own == 1 + omp_get_thread_num());
    }
    double seconds = 0, imbalance = 0;
    OK(GPTLget_wallclock("work", 2, &seconds));
    TRUE(seconds == 3);
    OK(GPTLget_threadwork("work", &seconds, &imbalance));
    TRUE(seconds == 3 && imbalance == 1);
}

static void list_names(void) {
    int count = 0;
    char name[8];
    OK(GPTLget_nregions(0, &count));
    TRUE(count == 4);
    for (int i = 0; i < count; i++) {
        OK(GPTLget_regionname(-1, i, name, sizeof name));
        puts(name);
    }
    memset(name, '.', sizeof name);
    OK(GPTLget_regionname(0, 0, name, 2));
    TRUE(memcmp(name, "ha.", 3) == 0);
    FAILS(GPTLget_regionname(1, 1, name, sizeof name));
}

static void queries(void) {
    int count = 0, running = 0, handle = 0;
    double seconds = 0, usr = 1, sys = 1;
    OK(GPTLinitialize());
    OK(GPTLstartstop_val("reset", 1));
    OK(GPTLreset());
    OK(GPTLstartstop_vals("halo", 1, 2));
    OK(GPTLinit_handle("ocean", &handle));
    OK(GPTLstartf_handle("ocean", 5, &handle));
    OK(GPTLstartstop_vals("halo", 0.5, 3));
    OK(GPTLquery("halo", 0, &count, &running, &seconds, &usr, &sys, NULL, 0));
    TRUE(count == 5 && !running && seconds == 1.5 && usr == 0 && sys == 0);
    OK(GPTLquery("ocean", -1, &count, &running, &seconds, &usr, &sys, NULL, 0));
    TRUE(count == 0 && running && seconds == 0);
    OK(GPTLstopf_handle("ocean", 5, &handle));
    OK(GPTLprefix_set("a:"));
    OK(GPTLstartstop_vals("halo", 1, 7));
    OK(GPTLget_count("halo", 0, &count));
    TRUE(count == 7);
    OK(GPTLget_count("a:halo", 0, &count));
    TRUE(count == 7);
    OK(GPTLprefix_unset());
    time_on_threads();
    list_names();
    FAILS(GPTLget_count("halo", 1, &count));
    FAILS(GPTLget_wallclock("halo", 99, &seconds));
    OK(GPTLget_wallclock("reset", 0, &seconds));
    TRUE(seconds == 0);
    FAILS(GPTLget_eventvalue("halo", "X1", 0, &seconds));
    FAILS(GPTLget_threadwork("unknown", &seconds, &usr));
}

static void memory(void) {
    enum { KIB = 32 * 1024 };
    int size, before, after, share, text, data;
    OK(GPTLget_memusage(&size, &before, &share, &text, &data));
    volatile char *block = malloc((size_t)KIB * 1024);
    TRUE(block);
    for (size_t i = 0; i < KIB; i++) block[i * 1024] = 1;
    OK(GPTLget_memusage(&size, &after, &share, &text, &data));
    TRUE(abs(after - before - KIB) < KIB / 4 && size > after && data >= KIB && text > 0);
    OK(GPTLprint_memusage("full"));
    free((void *)block);
}

_Thread_local long long work_done; /* what the stand-in for PAPI counts */

static void counter(const char *event) {
    int code = 0;
    OK(GPTLevent_name_to_code(event, &code));
    OK(GPTLsetoption(code, 1));
    OK(GPTLinitialize());
    OK(GPTLstart("counted"));
    work_done += 10;
    OK(GPTLstop("counted"));
    OK(GPTLpr(0));
    long long counters[2] = {0};
    double value = 0;
    OK(GPTLquerycounters("counted", 0, counters));
    OK(GPTLget_eventvalue("counted", event, -1, &value));
    printf("%lld %lld %.0f\n", counters[0], counters[1], value);
}

int main(int argc, char **argv) {
    setlocale(LC_ALL, "");
    MPI_Init(NULL, NULL);
    if (argc == 1)
        timers();
    else if (strcmp(argv[1], "errors") == 0)
        errors();
    else if (strcmp(argv[1], "queries") == 0)
        queries();
    else if (strcmp(argv[1], "memory") == 0)
        memory();
    else
        counter(argv[1]);
    MPI_Finalize();
    printf("%.1f\n", 0.5);
    return 0;
}
