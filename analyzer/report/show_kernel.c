/* --show-kernel: a kernel's source, build options and build log. */
#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/base/terminal.h"
#include "analyzer/base/text.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/labels.h"
#include "analyzer/report/output.h"
#include "analyzer/source/source.h"
#include "analyzer/symbols/demangle.h"
#include "analyzer/trace/open.h"

#include <string.h>

#define TERMINAL ((struct terminal[]){terminal_of(report->out)})

/* Line by line, with tabs as they are, and other control characters as escapes. */
static void print_text(FILE *out, const char *text, bool numbered) {
    for (unsigned number = 1; *text; number++) {
        if (numbered) fprintf(out, "%5u   ", number);
        for (;; text++) {
            size_t length = strcspn(text, "\t\r\n");
            g_autofree char *piece = g_strndup(text, length), *safe = text_safe(piece);
            fputs(safe, out);
            text += length;
            if (*text != '\t') break;
            fputc('\t', out);
        }
        fputc('\n', out);
        text += g_str_has_prefix(text, "\r\n") ? 2 : *text != '\0';
    }
}

/* The distinct logs of these programs. Logs are large and rarely wanted, so no profile has them. */
static GArray *read_logs(const struct report *report, GHashTable *programs, GError **error) {
    g_autoptr(GArray) logs = g_array_new(FALSE, FALSE, sizeof(struct build_log));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const struct profile *profile = report->profile;
    FOR_EACH (const struct process, process, profile->processes) {
        struct trace *trace = trace_open(process->identity.path, report->options, error);
        if (!trace) return NULL;
        for (uint32_t j = 0; j < trace->build_log_count; j++) {
            const struct build_log *log = &trace->build_logs[j];
            if (g_hash_table_contains(programs, log->program) &&
                g_hash_table_add(seen, (void *)intern(log, sizeof *log)))
                g_array_append_vals(logs, log, 1);
        }
        trace_close(trace);
    }
    return g_steal_pointer(&logs);
}

static void print_logs(const struct report *report, const struct program *program,
                       const GArray *logs) {
    bool any = false;
    FOR_EACH_IN (const struct build_log, log, logs) {
        if (log->program != program || !log->log[strspn(log->log, " \t\r\n")]) continue;
        terminal_heading(TERMINAL, "BUILD LOG%s%s", log->device ? " for " : "",
                         log->device ? log->device->name : "");
        print_text(report->out, log->log, false);
        any = true;
    }
    if (!any) terminal_heading(TERMINAL, "BUILD LOG: empty, or not stored");
}

static void print_program(const struct report *report, const struct program *program,
                          const GArray *logs) {
    if (*options_text(program))
        terminal_line(TERMINAL, STYLE_PLAIN, "Build options: %s", options_text(program));
    if (program->source) {
        terminal_heading(TERMINAL, "SOURCE");
        print_text(report->out, program->source, true);
    } else {
        terminal_heading(
            TERMINAL, "SOURCE: %s",
            program->origin == PROGRAM_SOURCE ? "not stored (CLPROF_SOURCES=0 leaves it out)"
            : program->origin == PROGRAM_BINARY
                ? "none, it was loaded as a binary: turn caches off, as with PYOPENCL_NO_CACHE=1"
                : "none, the program was not made from source text");
    }
    print_logs(report, program, logs);
}

static bool is_wanted(const struct report *report, const struct site *site) {
    char *patterns[] = {report->options->show_kernel, NULL};
    return patterns_match(patterns, site->kernel->name) ||
           patterns_match(patterns, kernel_readable(site->kernel->name)) ||
           patterns_match(patterns, kernel_label(report->profile, site->kernel));
}

static int by_program(const void *left, const void *right) {
    const struct kernel *a = *(void *const *)left, *b = *(void *const *)right;
    return program_compare(a->program, b->program) ?: kernel_compare(a, b);
}

static bool show_kernel(const struct report *report, GError **error) {
    g_autoptr(GPtrArray) groups =
        rows_group(report->profile->rows, ROWS_KERNELS, BY_OP | BY_KERNEL);
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    g_autoptr(GHashTable) programs = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < groups->len; i++) {
        const struct site *site = ((const struct row *)groups->pdata[i])->site;
        if (!is_wanted(report, site)) continue;
        g_ptr_array_add(kernels, (void *)site->kernel);
        g_hash_table_add(programs, (void *)site->kernel->program);
    }
    if (!kernels->len)
        return fail(error,
                    "--show-kernel: no kernel named \"%s\" was launched; the report lists "
                    "those that were",
                    report->options->show_kernel);
    g_autoptr(GArray) logs = read_logs(report, programs, error);
    if (!logs) return false;

    /* Kernels of one program share one listing. */
    g_ptr_array_sort(kernels, by_program);
    for (guint i = 0; i < kernels->len; i++) {
        const struct kernel *kernel = kernels->pdata[i];
        bool is_last = i + 1 == kernels->len;
        const struct kernel *next = kernels->pdata[is_last ? i : i + 1];
        const char *position = kernel_position(kernel);
        terminal_line(TERMINAL, STYLE_PLAIN, "KERNEL %s%s%s", kernel_label(report->profile, kernel),
                      position ? ", at " : "", position ?: "");
        if (!is_last && next->program == kernel->program) continue;
        if (kernel->program)
            print_program(report, kernel->program, logs);
        else
            terminal_heading(TERMINAL, "SOURCE: none, the tracer did not see the program made");
        if (!is_last) fputc('\n', report->out);
    }
    return true;
}

const struct output output_show_kernel = {"--show-kernel", .needs_traces = true,
                                          .write = show_kernel};
