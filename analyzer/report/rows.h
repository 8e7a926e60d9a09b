/* What several tables share: groups of rows, and cells made from them. */
#pragma once

#include "analyzer/profile/places.h"
#include "analyzer/report/output.h"
#include "analyzer/table/table.h"

/* The profile's groups in the order asked for, without those in which every enqueue was refused. */
GPtrArray *report_groups(const struct report *report, unsigned set, unsigned keys);

/* The site's title, which leads to its kernel where an output has links. */
struct cell label_cell(const struct profile *profile, const struct site *site);

struct cell place_cell(struct place place);
/* Of a group by BY_USER_LINE; with the callers, if it holds only one of the line's paths. */
struct cell line_cell(const struct profile *profile, const struct row *group);

/* The rows' labels, each once and the costliest first; in brief "advect, +3". */
struct cell labels_cell(const struct profile *profile, const GPtrArray *rows);

/* The total, marked if it is an estimate or lacks times, and unknown when nothing was timed. */
struct cell total_cell(const struct figures *figures);

/* The 95% interval of an estimated total; else empty. */
struct cell margin_cell(const struct figures *figures);

/* A duration that is known only if some of the commands were timed. */
struct cell timed_cell(const struct figures *figures, uint64_t duration_ns);
