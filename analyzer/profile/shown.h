/* A row's figures as text, with what was estimated or not timed marked as such. */
#ifndef CLPROF_ANALYZER_PROFILE_SHOWN_H
#define CLPROF_ANALYZER_PROFILE_SHOWN_H

#include "analyzer/profile/profile.h"
#include "analyzer/text/text.h"

/* The total, with ~ before an estimate, and "-" when nothing was timed. */
struct figure_text total_text(const struct figures *figures);
#define TOTAL(figures) (total_text(figures).text)

/* A cell with a duration, or "-" when none of the commands was timed. */
void table_timed(struct table *table, const struct figures *figures, uint64_t duration_ns);
/* A cell with the 95% interval of an estimate, as "+-1.2 ms"; else an empty one. */
void table_margin(struct table *table, const struct figures *figures);

#endif
