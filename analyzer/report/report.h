/* A whole report: all its tables, or the one that --table or --annotate names. */
#pragma once

#include "analyzer/report/output.h"
#include "analyzer/table/table.h"

/* struct table, owned. NULL with an error when the option names none. */
GPtrArray *report_tables(const struct report *report, GError **error);

bool report_print(const struct report *report, void (*print)(const struct table *table, FILE *out),
                  GError **error);
