/* The clocks of all devices of one trace, on the axis of its host times. */
#ifndef CLPROF_ANALYZER_CLOCKS_CLOCKS_H
#define CLPROF_ANALYZER_CLOCKS_CLOCKS_H

#include "analyzer/clocks/clock_fit.h"
#include "analyzer/trace/trace.h"

/* A fit takes 25 KB. Commands of further devices are placed by their own enqueue call alone. */
enum { MAX_FITS = 256 };

struct clocks {
    const struct trace *trace;
    /* By site id: its fit if its commands are of the usual kind, which work and do not block. */
    struct clock_fit **usual;
    uint32_t count;
    struct clock_fit *fits[MAX_FITS + 1]; /* by device id; [count] serves all further devices */
};

/* Reads the trace once. It must outlive the result. */
struct clocks *clocks_fit(const struct trace *trace);
void clocks_free(struct clocks *clocks);

/* The same in steps, for a caller that makes a pass of its own. */
struct clocks *clocks_new(const struct trace *trace);
void clocks_survey(struct clocks *clocks, const struct event *event);
void clocks_finish(struct clocks *clocks);

/* A timed command's stamps as host times; see clock_fit_place(). */
struct stamps clocks_place(struct clocks *clocks, const struct command_record *command);

/* For callers that have no time for the functions above. */
static inline struct clock_fit *clocks_of_site(const struct clocks *clocks, uint32_t site) {
    return clocks->fits[MIN(clocks->trace->sites[site].device_id, clocks->count)];
}

static inline struct clock_fit *clocks_of_queue(const struct clocks *clocks, uint32_t queue) {
    return clocks->fits[MIN(clocks->trace->queues[queue].device_id, clocks->count)];
}

static inline struct clock_fit *clocks_if_usual(const struct clocks *clocks,
                                                const struct event *event) {
    return event->timed ? clocks->usual[event->record.command.site] : NULL;
}

#endif
