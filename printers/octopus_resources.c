/* Octopus's memory log, and its summaries of memory and files. */
#include "printers/cells.h"
#include "printers/octopus.h"

#include <inttypes.h>
#include <string.h>

enum { RULE_WIDTH = 70 };

static void write_rule(FILE *file, const char *title) {
    int stars = RULE_WIDTH - (int)strlen(title);
    cell_repeat(file, '*', stars / 2);
    fputs(title, file);
    cell_repeat(file, '*', stars - stars / 2);
    fputc('\n', file);
}

void octopus_write_memory_summary(FILE *file, const struct octopus_memory *memory) {
    write_rule(file, " Memory profiling information ");
    cell_printf(file,
                "Number of   allocations = %10" PRIu64 "\nNumber of deallocations = %10" PRIu64
                "\nMaximum total memory allocated = %18.3f Mbytes\n  at ",
                memory->allocations, memory->deallocations,
                (double)memory->peak.bytes / OCTOPUS_MBYTE);
    if (memory->peak.site) cell_name(file, memory->peak.site);
    fputs("\n\nLargest variables allocated:\n", file);
    for (int i = 0; i < OCTOPUS_LARGEST; i++) {
        const struct octopus_site *largest = &memory->largest[i];
        cell_printf(file, "%2d%18.3f Mbytes ", i + 1, (double)largest->bytes / OCTOPUS_MBYTE);
        if (largest->site) cell_name(file, largest->site);
        fputc('\n', file);
    }
    write_rule(file, "");
}

void octopus_write_memory_header(FILE *file) {
    fprintf(file, "%16s%16s%16s%16s%16s%70s\n", "Elapsed Time", "Alloc/Dealloc", "Size (bytes)",
            "Prof Mem", "Sys Mem", "Variable Name(Filename:Line)");
}

void octopus_write_memory_event(FILE *file, const struct octopus_memory_event *event) {
    cell_printf(file, "%16.6f%16c %15" PRId64 " %15" PRId64 " %15" PRIu64 "%*s",
                cell_seconds(event->elapsed_ns), event->frees ? 'D' : 'A',
                event->frees ? -event->bytes : event->bytes, event->live_bytes,
                event->virtual_bytes, cell_wider(70 - cell_name(NULL, event->site), 1), "");
    cell_name(file, event->site);
    fputc('\n', file);
}

void octopus_write_io_summary(FILE *file, struct octopus_files own,
                              struct octopus_files all_ranks) {
    write_rule(file, " IO profiling information ");
    fprintf(file,
            "Number of file open  = %10" PRIu64 "\nNumber of file close = %10" PRIu64
            "\nGlobal number of file open  = %10" PRIu64
            "\nGlobal number of file close = %10" PRIu64 "\n",
            own.opens, own.closes, all_ranks.opens, all_ranks.closes);
    write_rule(file, "");
}
