/* Regions on two threads, for counters and markers. Arguments are further events to count. */
#include <clprof.h>
#include <pthread.h>

/* What the stand-in for PAPI counts. */
_Thread_local long long work_done;

static void *work(void *name) {
    clprof_begin(name);
    work_done += 5;
    for (int i = 0; i < 2; i++) {
        clprof_begin("inner");
        work_done += 100;
        clprof_end("inner");
    }
    clprof_end(name);
    return NULL;
}

int main(int count, char **arguments) {
    work("first");
    for (int i = 1; i < count; i++) clprof_add_counter(arguments[i]);
    work("second");
    pthread_t thread;
    pthread_create(&thread, NULL, work, "thread");
    pthread_join(thread, NULL);
    for (int i = 1; i < count; i++) {
        int64_t value;
        if (clprof_query_counter("inner", arguments[i], &value) == 0)
            printf("%s=%lld\n", arguments[i], (long long)value);
    }
    return clprof_report(stdout) != 0;
}
