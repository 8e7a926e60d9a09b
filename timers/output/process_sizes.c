#include "timers/output/process_sizes.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int output_process_sizes(struct process_sizes *sizes) {
    enum { SIZE, RESIDENT, SHARED, TEXT, LIBRARIES, DATA, FIELDS }; /* in pages; see proc(5) */
    char line[256] = "", *at = line;
    FILE *file = fopen("/proc/self/statm", "re");
    int error = !file ? -errno : fgets(line, sizeof line, file) ? 0 : -EIO;
    if (file) fclose(file);
    uint64_t bytes[FIELDS], page_bytes = (uint64_t)sysconf(_SC_PAGESIZE);
    for (int i = 0; i < FIELDS; i++) bytes[i] = strtoull(at, &at, 10) * page_bytes;
    *sizes = (struct process_sizes){bytes[SIZE], bytes[RESIDENT], bytes[SHARED], bytes[TEXT],
                                    bytes[DATA]};
    return error;
}
