/* The sections of the text report that need only the profile's core. */
#ifndef CLPROF_ANALYZER_REPORT_SECTIONS_H
#define CLPROF_ANALYZER_REPORT_SECTIONS_H

#include "analyzer/report/rows.h"
#include "analyzer/text/text.h"

void print_header(const struct report *report);
void print_unfinished(const struct report *report);
void print_totals(const struct report *report);
void print_kernels(const struct report *report);
void print_lines(const struct report *report);
void print_kernel_detail(const struct report *report);
void print_transfers(const struct report *report);
void print_calls(const struct report *report);
void print_builds(const struct report *report);
void print_memory(const struct report *report);
void print_tree(const struct report *report);
void print_notes(const struct report *report);

#endif
