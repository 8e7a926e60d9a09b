/* What every format of a comparison says. Strings are to g_free(), and not yet safe to show. */
#pragma once

#include "analyzer/compare/rows.h"
#include "analyzer/table/table.h"

/* Of the first `shown` rows. */
struct table *wording_table(const struct comparison *comparison, size_t shown,
                            bool with_call_sites);
/* Of the optional figures that got slower; NULL if there are none. */
struct table *wording_noted_table(const struct comparison *comparison, bool all);
/* Of the host code that got slower; NULL if there is none. */
struct table *wording_host_table(const struct comparison *comparison, bool all);
/* The call site behind most of the row's change, or "". */
char *wording_call_site(const struct comparison_row *row);
const char *wording_metric(const struct comparison_row *row);
const char *wording_value(const struct comparison_row *row, double value); /* interned */
const char *wording_source(const struct comparison_row *row);
/* How many of the first rows to show. */
size_t wording_row_count(const struct comparison *comparison, bool all);

char *wording_headline(const struct comparison *comparison);
char *wording_method(const struct comparison *comparison);
/* Sentences on how far the verdict can be trusted. */
GPtrArray *wording_remarks(const struct comparison *comparison);
/* What the table leaves out, and what its words mean; perhaps "". */
char *wording_footnote(const struct comparison *comparison, bool all);
