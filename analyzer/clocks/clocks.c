#include "analyzer/clocks/clocks.h"

struct clocks *clocks_new(const struct trace *trace) {
    struct clocks *clocks = g_new0(struct clocks, 1);
    clocks->trace = trace;
    clocks->count = MIN(trace->device_count, MAX_FITS);
    for (uint32_t id = 0; id <= clocks->count; id++) clocks->fits[id] = clock_fit_new();
    clocks->usual = g_new0(struct clock_fit *, trace->site_count);
    for (uint32_t id = 1; id < trace->site_count; id++) {
        const struct site *site = trace->sites[id].site;
        if (site && !site->blocking && site->op != OP_MARKER)
            clocks->usual[id] = clocks_of_site(clocks, id);
    }
    return clocks;
}

void clocks_free(struct clocks *clocks) {
    if (!clocks) return;
    for (uint32_t id = 0; id <= clocks->count; id++) clock_fit_free(clocks->fits[id]);
    g_free(clocks->usual);
    g_free(clocks);
}

void clocks_survey(struct clocks *clocks, const struct event *event) {
    const struct record *record = &event->record;
    if (record->kind == RECORD_COMMAND && event->timed)
        clock_fit_add_command(clocks_of_site(clocks, record->command.site), &record->command,
                              event->site->blocking);
    if (record->kind != RECORD_CALL || !op_is_wait(event->site->op)) return;
    if (record->call.queue)
        clock_fit_add_wait(clocks_of_queue(clocks, record->call.queue), &record->call);
    else
        for (uint32_t id = 0; id < clocks->count; id++)
            clock_fit_add_wait(clocks->fits[id], &record->call);
}

/* The fit that further devices share is left unfinished. */
void clocks_finish(struct clocks *clocks) {
    for (uint32_t id = 0; id < clocks->count; id++) clock_fit_finish(clocks->fits[id]);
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
    return clock_fit_place(clocks_of_site(clocks, command->site), command);
}
