/* A record of a trace, with its ids resolved and its time on the host's clock. */
#pragma once

#include "analyzer/model/model.h"

#include <glib.h>

struct event {
    /* On the host's clock. Of a command, these are the entry and return of its enqueue call, unless
     * `on_device` is set. A total has the time of the last checkpoint. A host sample is the
     * nanosecond before it was taken, and a message or dependency the one before its time. */
    uint64_t start_ns, end_ns;
    uint64_t started_ns; /* of a timed command, BY_START: its START on the host's clock */
    uint64_t ordinal;    /* its place in the file */
    /* Of a command, call, site total or pending row; else NULL. A command's or pending row's site
     * has a command's op, and a call's has not. */
    const struct site *site;
    uint32_t site_id, thread, queue; /* below the trace's counts; 0 for none */
    uint32_t odds;                   /* of a COMMAND_SAMPLED */
    bool selected;                   /* passes the filters, or they do not concern it */
    bool timed;                      /* a command whose stamps can be believed */
    bool has_queued;                 /* its QUEUED is the driver's own, and on START's clock */
    bool inferred;  /* its duration is worked out from the host's clock, and so an estimate */
    bool on_device; /* start_ns and end_ns are the command's START and END */
    struct record record;
};

/* Whether the event happened at a time. The others are totals and the tracer's own notes. */
static inline bool event_has_time(const struct event *event) {
    enum record_kind kind = event->record.kind;
    return kind == RECORD_COMMAND || kind == RECORD_CALL || kind == RECORD_REGION_SPAN ||
           kind == RECORD_MEMORY || kind == RECORD_TIMELINE || kind == RECORD_HOST_SAMPLE ||
           kind == RECORD_MESSAGE || kind == RECORD_DEPENDENCY;
}

/* Of a command: whether it gives the device anything to do. */
static inline bool event_is_work(const struct event *event) {
    return event->record.command.state != COMMAND_REFUSED && event->site->op != OP_MARKER;
}

/* Of a timed command, as the device measured it. */
static inline uint64_t event_device_ns(const struct event *event) {
    return event->record.command.stamps.end_ns - event->record.command.stamps.start_ns;
}
