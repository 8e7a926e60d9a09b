#include "timers/gptl/memory.h"

#include "printers/cells.h"
#include "timers/gptl/gptl.h"
#include "timers/gptl/status.h"
#include "timers/mpi_abi.h"
#include "timers/output/process_sizes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

int(GPTLget_memusage)(int *size, int *rss, int *share, int *text, int *datastack) {
    struct process_sizes sizes;
    int error = output_process_sizes(&sizes);
    *size = status_int(sizes.virtual_bytes / 1024);
    *rss = status_int(sizes.resident_bytes / 1024);
    *share = status_int(sizes.shared_bytes / 1024);
    *text = status_int(sizes.text_bytes / 1024);
    *datastack = status_int(sizes.data_bytes / 1024);
    if (!error) return 0;
    return STATUS_ERROR("%s: cannot read /proc/self/statm: %s", __func__, strerror(-error));
}

int GPTLprint_memusage(const char *label) {
    int size, rss, share, text, datastack;
    if (GPTLget_memusage(&size, &rss, &share, &text, &datastack)) return -1;
    cell_printf(
        stdout, "%s sysmem size=%.1f MB rss=%.1f MB share=%.1f MB text=%.1f MB datastack=%.1f MB\n",
        label, size / 1024.0, rss / 1024.0, share / 1024.0, text / 1024.0, datastack / 1024.0);
    return status_result(fflush(stdout));
}

int GPTLget_procsiz(float *size, float *rss) {
    int size_kib, rss_kib, unused;
    int result = GPTLget_memusage(&size_kib, &rss_kib, &unused, &unused, &unused);
    *size = (float)size_kib / 1024;
    *rss = (float)rss_kib / 1024;
    return result;
}

int GPTLget_max_rss(float *rss) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    *rss = (float)usage.ru_maxrss / 1024;
    return 0;
}

int GPTLprint_rusage(const char *label) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%s rusage usr=%ld.%06ld s sys=%ld.%06ld s maxrss=%ld KB minflt=%ld majflt=%ld\n", label,
           usage.ru_utime.tv_sec, usage.ru_utime.tv_usec, usage.ru_stime.tv_sec,
           usage.ru_stime.tv_usec, usage.ru_maxrss, usage.ru_minflt, usage.ru_majflt);
    return status_result(fflush(stdout));
}

/* Each rank has a file of its own from the first line that it writes while MPI runs. */
static FILE *growth_file(void) {
    static FILE *file;
    if (!file && mpi_abi_running()) {
        char path[32];
        snprintf(path, sizeof path, "procsiz.%06d", mpi_abi_rank(mpi_abi_world()));
        file = output_open(path, "we") ?: stderr;
    }
    return file ?: stderr;
}

void memory_report_growth(const char *what, struct string name, int percent) {
    static float reported;
    float rss;
    GPTLget_max_rss(&rss);
    if (rss <= reported * (1 + (float)percent / 100)) return;
    reported = rss;
    int saved_errno = errno;
    FILE *file = growth_file();
    char *terminated = strndup(name.data, name.size);
    fprintf(file, "%s ", what);
    cell_name(file, terminated ?: "");
    cell_printf(file, " RSS grew to %8.2f MB\n", rss);
    fflush(file);
    free(terminated);
    errno = saved_errno;
}
