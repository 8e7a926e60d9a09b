#include "analyzer/explain/clocks.h"

/* A fit takes 25 KB. Commands of further devices are placed by their own enqueue call alone. */
enum { MAX_FITS = 256 };

struct clocks {
    const struct trace *trace;
    struct clock_fit *fits[MAX_FITS];
    uint32_t count;
    struct clock_fit *unfitted;
};

struct clocks *clocks_new(const struct trace *trace) {
    struct clocks *clocks = g_new0(struct clocks, 1);
    clocks->trace = trace;
    clocks->count = MIN(trace->device_count, MAX_FITS);
    clocks->unfitted = clock_fit_new();
    return clocks;
}

void clocks_free(struct clocks *clocks) {
    if (!clocks) return;
    for (uint32_t id = 0; id < clocks->count; id++) clock_fit_free(clocks->fits[id]);
    clock_fit_free(clocks->unfitted);
    g_free(clocks);
}

static void survey_wait(struct clocks *clocks, const struct call_record *wait) {
    uint32_t device = clocks->trace->queues[wait->queue].device_id;
    for (uint32_t id = 0; id < clocks->count; id++)
        if (clocks->fits[id] && (!wait->queue || id == device))
            clock_fit_add_wait(clocks->fits[id], wait);
}

void clocks_survey(struct clocks *clocks, const struct event *event) {
    if (event->record.kind == RECORD_COMMAND && event->timed) {
        uint32_t id = clocks->trace->sites[event->record.command.site].device_id;
        if (id >= clocks->count) return;
        if (!clocks->fits[id]) clocks->fits[id] = clock_fit_new();
        clock_fit_add_command(clocks->fits[id], &event->record.command, event->site->blocking);
    } else if (event->record.kind == RECORD_CALL &&
               (event->site->op == OP_WAIT || event->site->op == OP_POLL)) {
        survey_wait(clocks, &event->record.call);
    }
}

void clocks_finish(struct clocks *clocks) {
    for (uint32_t id = 0; id < clocks->count; id++)
        if (clocks->fits[id]) clock_fit_finish(clocks->fits[id]);
}

struct clocks *clocks_fit(const struct trace *trace) {
    struct clocks *clocks = clocks_new(trace);
    struct stream *stream = stream_open(trace);
    for (const struct event *event; (event = stream_next(stream));) clocks_survey(clocks, event);
    stream_close(stream);
    clocks_finish(clocks);
    return clocks;
}

struct stamps clocks_place(struct clocks *clocks, const struct command_record *command) {
    uint32_t id = clocks->trace->sites[command->site].device_id;
    struct clock_fit *fit = id < clocks->count ? clocks->fits[id] : NULL;
    return clock_fit_place(fit ? fit : clocks->unfitted, command);
}
