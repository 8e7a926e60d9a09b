/* GPTL's C entry points. A call that gives the wrong result ends the program with its line. */
#include <gptl.h>
#ifdef WITH_MPI
#include <mpi.h>
#else
#define MPI_Init(argc, argv) ((void)0)
#define MPI_Finalize() ((void)0)
#define MPI_COMM_WORLD 0
#endif

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void expect(int result, int expected, int line) {
    if (result == expected) return;
    fprintf(stderr, "line %d gave %d\n", line, result);
    exit(9);
}

#define OK(call) expect(call, 0, __LINE__)
#define FAILS(call) expect(call, -1, __LINE__)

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
}

int main(int argc, char **argv) {
    setlocale(LC_ALL, "");
    MPI_Init(NULL, NULL);
    if (argc == 1)
        timers();
    else if (strcmp(argv[1], "errors") == 0)
        errors();
    else
        counter(argv[1]);
    MPI_Finalize();
    printf("%.1f\n", 0.5);
    return 0;
}
