/* Appends what the driver saw to SIM_STATS, as one line of JSON, after all exit handlers. */
#include "tests/sim/sim.h"

#include <unistd.h>

struct counters counters;

__attribute__((destructor)) static void stats_write(void) {
    FILE *file = settings.stats_path ? fopen(settings.stats_path, "ae") : NULL;
    if (!file) return;
    fprintf(file, "{\"pid\": %d", getpid());
#define X(name) fprintf(file, ", \"" #name "\": %lu", atomic_load(&counters.name))
    COUNTERS(X)
#undef X
    fputs(", \"kernels\": [", file);
    for (struct definition *kernel = all_definitions; kernel; kernel = kernel->next_in_process)
        fprintf(file,
                "{\"name\": \"%s\", \"count\": %lu, \"with_event\": %lu, \"total_ns\": %lu}%s",
                kernel->name, atomic_load(&kernel->launches), atomic_load(&kernel->with_event),
                atomic_load(&kernel->total_ns), kernel->next_in_process ? ", " : "");
    fputs("]}\n", file);
    fclose(file);
}
