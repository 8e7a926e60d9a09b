/* The report that a program prints of its own regions and host memory. */
#include "timers/engine.h"
#include "timers/messages.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_INDENT = 32, MAX_NAME_COLUMNS = 100 };

/* What a row has from its place in the tree. Links are row numbers plus one. */
struct place {
    size_t child, sibling;
    uint64_t operations, bytes; /* with all its children's */
};

struct table {
    FILE *stream;
    const struct engine_snapshot *snapshot;
    int name_columns;
    bool has_recursions, has_operations, has_bytes;
    uint64_t whole_ns;
};

static struct string name_of(const struct engine_row *row) {
    return (struct string){row->name, row->name_size};
}

static int indent_of(const struct engine_row *row) {
    return 2 * (int)(row->depth < MAX_INDENT ? row->depth - 1 : MAX_INDENT);
}

static void measure(struct table *table, const struct engine_thread *thread) {
    for (size_t i = 0; i < thread->row_count; i++) {
        const struct engine_row *row = &thread->rows[i];
        size_t columns = indent_of(row) + engine_print_name(NULL, name_of(row));
        if (columns > (size_t)table->name_columns && columns <= MAX_NAME_COLUMNS)
            table->name_columns = (int)columns;
        table->has_recursions |= row->recursions > 0;
        table->has_operations |= row->operations > 0;
        table->has_bytes |= row->bytes > 0;
        if (row->parent < 0) table->whole_ns += row->total_ns + row->open_ns;
    }
}

static double ratio(uint64_t amount, uint64_t whole) {
    return whole ? (double)amount / (double)whole : 0;
}

static void print_heading(const struct table *table) {
    FILE *stream = table->stream;
    fprintf(stream, "%-*s %10s", table->name_columns, "Region", "Calls");
    if (table->has_recursions) fprintf(stream, " %10s", "Recursive");
    fprintf(stream, " %12s %6s %12s %12s %12s %12s", "Total (s)", "%", "Self (s)", "Mean (s)",
            "Min (s)", "Max (s)");
    if (table->has_operations) fprintf(stream, " %12s", "Mop/s");
    if (table->has_bytes) fprintf(stream, " %12s", "MB/s");
    for (size_t i = 0; i < table->snapshot->counter_count; i++)
        fprintf(stream, " %16s", table->snapshot->counter_names[i]);
    fputc('\n', stream);
}

static void print_row(const struct table *table, const struct engine_row *row,
                      const struct place *place) {
    FILE *stream = table->stream;
    uint64_t total_ns = row->total_ns + row->open_ns;
    size_t columns = fprintf(stream, "%*s", indent_of(row), "");
    columns += engine_print_name(stream, name_of(row));
    int padding = columns < (size_t)table->name_columns ? table->name_columns - (int)columns : 0;
    fprintf(stream, "%*s %10" PRIu64, padding, "", row->count);
    if (table->has_recursions) fprintf(stream, " %10" PRIu64, row->recursions);
    fprintf(stream, " %12.6f %6.1f %12.6f %12.6f %12.6f %12.6f", (double)total_ns / 1e9,
            100 * ratio(total_ns, table->whole_ns), (double)row->self_ns / 1e9,
            ratio(row->total_ns, row->count - row->recursions) / 1e9, (double)row->min_ns / 1e9,
            (double)row->max_ns / 1e9);
    if (table->has_operations) fprintf(stream, " %12.1f", 1e3 * ratio(place->operations, total_ns));
    if (table->has_bytes) fprintf(stream, " %12.1f", 1e3 * ratio(place->bytes, total_ns));
    for (size_t i = 0; i < table->snapshot->counter_count; i++) {
        int width = (int)strlen(table->snapshot->counter_names[i]);
        fprintf(stream, " %*" PRId64, width > 16 ? width : 16, row->counters[i]);
    }
    fputs(row->running ? "  open\n" : "\n", stream);
}

static int print_thread(FILE *stream, const struct engine_snapshot *snapshot, size_t number) {
    const struct engine_thread *thread = &snapshot->threads[number];
    struct place *places = calloc(thread->row_count + 1, sizeof *places); /* [0]: the root */
    if (!places) return -ENOMEM;
    for (size_t i = thread->row_count; i > 0; i--) {
        const struct engine_row *row = &thread->rows[i - 1];
        struct place *place = &places[i], *parent = &places[row->parent + 1];
        place->sibling = parent->child;
        parent->child = i;
        parent->operations += place->operations += row->operations;
        parent->bytes += place->bytes += row->bytes;
    }
    struct table table = {stream, snapshot, .name_columns = (int)strlen("Region")};
    measure(&table, thread);
    if (snapshot->thread_count > 1)
        fprintf(stream, "%sThread %d%s\n", number ? "\n" : "", thread->number,
                thread->is_main ? " (main)" : "");
    print_heading(&table);
    for (size_t i = places[0].child; i;) {
        print_row(&table, &thread->rows[i - 1], &places[i]);
        if (places[i].child) {
            i = places[i].child;
            continue;
        }
        while (i && !places[i].sibling) i = thread->rows[i - 1].parent + 1;
        i = places[i].sibling;
    }
    free(places);
    return 0;
}

static void print_memory(FILE *stream) {
    struct engine_memory memory;
    engine->memory(&memory);
    const struct clprof_memory *totals = &memory.totals;
    if (!totals->allocations && !totals->frees) return;
    fprintf(stream,
            "\nHost memory: %" PRIu64 " allocations, %" PRIu64 " frees, %" PRId64
            " bytes not freed\nPeak: %" PRId64 " bytes, at ",
            totals->allocations, totals->frees, totals->live_bytes, totals->peak_bytes);
    engine_print_name(stream, engine_text(memory.peak_site));
    fprintf(stream, "\n%15s  Site\n", "Largest (bytes)");
    for (size_t i = 0; i < memory.site_count; i++) {
        fprintf(stream, "%15" PRIu64 "  ", memory.largest[i].bytes);
        engine_print_name(stream, engine_text(memory.largest[i].name));
        fputc('\n', stream);
    }
}

int clprof_report(FILE *stream) {
    if (!stream) stream = stdout;
    struct engine_snapshot *snapshot = engine->snapshot();
    if (!snapshot) return -ENOMEM;
    int result = 0;
    if (snapshot->thread_count == 0) fputs("No regions have been timed.\n", stream);
    for (size_t i = 0; i < snapshot->thread_count && result == 0; i++)
        result = print_thread(stream, snapshot, i);
    free(snapshot);
    print_memory(stream);
    return result ? result : engine_flush(stream);
}

int clprof_report_file(const char *path) {
    if (!path) return clprof_report(stdout);
    FILE *stream = fopen(path, "we");
    if (!stream) return -errno;
    int result = clprof_report(stream);
    return fclose(stream) != 0 && result == 0 ? -errno : result;
}
