/* The sections of the text report that need only the profile's core. */
#ifndef CLPROF_ANALYZER_REPORT_SECTIONS_H
#define CLPROF_ANALYZER_REPORT_SECTIONS_H

#include "analyzer/extension.h"
#include "analyzer/text/text.h"

void print_header(const struct report *report);
void print_unfinished(const struct report *report);
void print_summary(const struct report *report);
void print_kernels(const struct report *report);
void print_lines(const struct report *report);
void print_kernel_detail(const struct report *report);
void print_transfers(const struct report *report);
void print_calls(const struct report *report);
void print_builds(const struct report *report);
void print_memory(const struct report *report);
void print_tree(const struct report *report);
void print_notes(const struct report *report);

/* The profile's groups in the order asked for, without those in which every enqueue was refused. */
GPtrArray *report_groups(const struct report *report, unsigned set, unsigned keys);

/* How many of the rows a table shows. */
guint report_shown(const struct report *report, const GPtrArray *rows, unsigned usual);

/* A duration, or "-" when none of the commands was timed. */
void table_timed(struct table *table, const struct figures *figures, uint64_t duration_ns);

/* The 95% interval of an estimate, as "+-1.2 ms"; else an empty cell. */
void table_margin(struct table *table, const struct figures *figures);

/* The first few of the sites' labels, each once: "advect, diffuse, +3"; to g_free(). */
char *labels_text(const struct profile *profile, const GPtrArray *rows);

#endif
