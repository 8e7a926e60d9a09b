/* What every format of a comparison says. Strings are to g_free(), and not yet safe to show. */
#ifndef CLPROF_ANALYZER_COMPARE_WORDING_H
#define CLPROF_ANALYZER_COMPARE_WORDING_H

#include "analyzer/compare/rows.h"

enum column { VERDICT, NAME, METRIC, BASE_VALUE, NEW_VALUE, CHANGE, INTERVAL, WHERE, COLUMNS };

/* By column, for g_strfreev(). */
char **wording_cells(const struct comparison_row *row);
/* How many of the first rows to show. */
size_t wording_row_count(const struct comparison *comparison, bool all);

char *wording_headline(const struct comparison *comparison);
char *wording_method(const struct comparison *comparison);
/* What the table leaves out, and what its words mean; perhaps "". */
char *wording_footnote(const struct comparison *comparison, bool all);

#endif
