/* Each gap in a device's work, as the report's own sweep measures it. */
#pragma once

#include "analyzer/export/axis.h"

enum gap_kind { GAP_IDLE, GAP_STALL, GAP_UNKNOWN };

/* Interned. */
struct gap_reason {
    const struct site *site; /* of the command that ended it */
    uint32_t kind;           /* enum gap_kind */
    uint32_t cause;          /* of idle time: the enum cause of most of it */
};

/* `device` is its id in the trace. Times are on the axis, and the length is the device's own. */
typedef void gap_visitor(void *data, uint32_t device, const struct gap_reason *reason,
                         uint64_t start_ns, uint64_t end_ns);

/* Reads the process's trace once more, for the gaps before the commands that pass the filters. */
void gaps_each(const struct axis *axis, gap_visitor *visit, void *data);

/* What the timeline says of it, interned. */
const char *gap_reason_text(const struct profile *profile, const struct gap_reason *reason);
