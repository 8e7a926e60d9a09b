/* What GPTL has and CIME's fork lacks. Usage: gptl_upstream SCENARIO [NAMELIST] */
#include "gptl_expect.h"

#include <string.h>
#include <unistd.h>

_Thread_local long long work_done; /* what the stand-in for PAPI counts */

static int count_of(const char *name, int thread) {
    int count = -1;
    OK(GPTLget_count(name, thread, &count));
    return count;
}

static double latest_of(const char *name) {
    double seconds = -1;
    OK(GPTLget_wallclock_latest(name, 0, &seconds));
    return seconds;
}

static void handles(void) {
    char buffer[8] = "two";
    int one = 0, two = 0, again = 0;
    OK(GPTLinit_handle("one", &one));
    OK(GPTLinitialize());
    OK(GPTLinit_handle(buffer, &two));
    OK(GPTLinit_handle("two", &again));
    TRUE(one && one != two && two == again);
    OK(GPTLstart_handle("one", &one));
    FAILS(GPTLstart_handle("two", &one));
    FAILS(GPTLstartf_handle("one", 2, &one));
    OK(GPTLstart_handle(buffer, &two));
    FAILS(GPTLstop_handle(buffer, &one));
    OK(GPTLstopf_handle("twofold", 3, &two));
    strcpy(buffer, "six");
    FAILS(GPTLstart_handle(buffer, &two));
    OK(GPTLstop("one"));

    static const int unchecked[] = {0, -1, 12345}; /* read-only */
    for (int i = 0; i < 3; i++) {
        OK(GPTLstart_handle("one", (void *)&unchecked[i]));
        OK(GPTLstop_handle("one", NULL));
    }
    TRUE(count_of("one", 0) == 4 && count_of("two", 0) == 1 && GPTLnum_errors() == 4);

    /* More names than there are handles. */
    for (int i = 0; i < 70000; i++) {
        snprintf(buffer, sizeof buffer, "%d", i);
        OK(GPTLinit_handle(buffer, &one));
        OK(GPTLstart_handle(buffer, &one));
        OK(GPTLstop_handle(buffer, &one));
        TRUE(count_of(buffer, 0) == 1);
    }
}

static void latest(void) {
    double seconds = 0, total = 0;
    OK(GPTLinitialize());
    FAILS(GPTLget_wallclock_latest("halo", 0, &seconds));
    OK(GPTLstart("ocean"));
    TRUE(latest_of("ocean") == 0);
    OK(GPTLstartstop_val("halo", 3));
    OK(GPTLstop("ocean"));
    OK(GPTLstartstop_val("halo", 5));
    OK(GPTLstartstop_val("halo", 2));
    TRUE(latest_of("halo") == 2);

    /* Under its other parent, and measured. */
    OK(GPTLstart("ocean"));
    OK(GPTLstart("halo"));
    usleep(2000);
    OK(GPTLstop("halo"));
    OK(GPTLstop("ocean"));
    OK(GPTLget_wallclock("halo", 0, &total));
    seconds = latest_of("halo");
    TRUE(seconds > 0.001 && seconds > total - 10.00001 && seconds < total - 9.99999);

    OK(GPTLreset_timer("ocean"));
    TRUE(latest_of("ocean") == 0 && latest_of("halo") > 0.001 && latest_of("halo") < 2);
    OK(GPTLreset());
    TRUE(latest_of("halo") == 0);
}

static void reset(void) {
    OK(GPTLinitialize());
#pragma omp parallel num_threads(2)
    {
        OK(GPTLstartstop_val("kept", 7));
        OK(GPTLstartstop_val("zeroed", 9));
    }
    OK(GPTLreset_timer("zeroed"));
    OK(GPTLreset_timer("unknown"));
    TRUE(count_of("zeroed", 0) == 0 && count_of("zeroed", 1) == 0 && count_of("kept", 1) == 1);
    OK(GPTLstartstop_val("kept", 1));
    OK(GPTLstartstop_vals("zeroed", 4, 2));
    OK(GPTLstartstop_val("zeroed", 1));
    OK(GPTLpr(0));
    OK(GPTLreset());
    OK(GPTLfinalize());
    OK(GPTLinitialize());
    int count = 0;
    FAILS(GPTLget_count("kept", 0, &count));
}

static void faults(void) {
    FAILS(GPTLsetoption(GPTLmem_growth, 101));
    OK(GPTLinitialize());
    MPI_Init(NULL, NULL);
    FAILS(GPTLstop("unknown"));
    FAILS(GPTLstop("unknown"));
    FAILS(GPTLinitialize());
    TRUE(GPTLnum_errors() == 4 && GPTLnum_warn() == 0);
    OK(GPTLstart("outer"));
    OK(GPTLstart("inner"));
    OK(GPTLstop("outer"));
    OK(GPTLstop("inner"));
    TRUE(GPTLnum_errors() == 4 && GPTLnum_warn() == 1);
    GPTLreset_errors();
    MPI_Finalize();
    FAILS(GPTLstop("late"));
    TRUE(GPTLnum_errors() == 1);
    OK(GPTLfinalize());
    TRUE(GPTLnum_errors() == 0);
}

static void refusals(void) {
    OK(GPTLsetoption(GPTLabort_on_error, 1));
    for (GPTLoption option = GPTL_IPC; option <= GPTL_L3MRT; option++) OK(GPTLsetoption(option, 0));
    FAILS(GPTLsetoption(GPTL_IPC, 1));
    FAILS(GPTLsetoption(GPTLmultiplex, 1));
    OK(GPTLsetoption(GPTLwall, 5));
    OK(GPTLsetoption(GPTLwall, 0));
    OK(GPTLsetoption(GPTLsync_mpi, 1));
    OK(GPTLsetoption(GPTLprint_method, GPTLfirst_parent));
}

static void grow(const char *name, size_t mib) {
    OK(GPTLstart(name));
    volatile char *block = malloc(mib << 20);
    TRUE(block);
    for (size_t i = 0; i < mib << 20; i += 1024) block[i] = 1;
    OK(GPTLstop(name));
    free((void *)block);
}

static void memory(void) {
    MPI_Init(NULL, NULL);
    OK(GPTLinitialize());
    grow("large", 256);
    grow("a little more", 288);
    float peak = 0, size = 0, rss = 0;
    OK(GPTLget_memusage(&peak));
    OK(GPTLget_procsiz(&size, &rss));
    TRUE(peak > 288 && peak < 400 && rss > 0 && rss < 100 && size > rss);
    OK(GPTLprint_rusage("end"));
    MPI_Finalize();
}

static void events(void) {
    char name[GPTL_EVENT_NAME_SIZE];
    int code = 0;
    OK(GPTL_PAPIlibraryinit());
    OK(GPTLevent_name_to_code("X7", &code));
    OK(GPTLevent_code_to_name(code, name));
    TRUE(strcmp(name, "X7") == 0);
    FAILS(GPTLevent_code_to_name(-1, name));
}

static void tree(void) {
    OK(GPTLinitialize());
    OK(GPTLstartstop_val("first", 8));
    OK(GPTLstart("outer"));
#pragma omp parallel num_threads(2)
    OK(GPTLstartstop_val("part", 2));
    work_done += 10;
    OK(GPTLstop("outer"));
    OK(GPTLstartstop_val("part", 1));
    OK(GPTLpr(-1));
}

static void old_engine(void) {
    double seconds = 0;
    OK(GPTLinitialize());
    OK(GPTLstartstop_val("timer", 1));
    FAILS(GPTLreset_timer("timer"));
    FAILS(GPTLget_wallclock_latest("timer", 0, &seconds));
    FAILS(GPTLnum_errors());
    TRUE(count_of("timer", 0) == 1);
    OK(GPTLreset());
    OK(GPTLfinalize());
}

int main(int argc, char **argv) {
    if (argc > 2 && GPTLprocess_namelist(argv[2]) != 0) return 2;
#define SCENARIO(name)                                                                             \
    { #name, name }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {SCENARIO(handles), SCENARIO(latest),   SCENARIO(reset),
                     SCENARIO(faults),  SCENARIO(refusals), SCENARIO(memory),
                     SCENARIO(events),  SCENARIO(tree),     SCENARIO(old_engine)};
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(scenarios[i].name, argv[1]) != 0) continue;
        scenarios[i].run();
        return 0;
    }
    return 3;
}
