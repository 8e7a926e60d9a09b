/* An open trace: all its definitions, checked and symbolised. Its events are read through
 * timeline.h, any number of times. A trace that still grows is seen as it was when opened.
 * One thread at a time may use a trace; different traces are independent. */
#pragma once

#include "analyzer/base/options.h"
#include "analyzer/model/model.h"
#include "analyzer/trace/corrections.h"

enum { TRACE_MAX_REGION_DEPTH = 1024 };

struct trace_thread {
    const struct thread *thread; /* by its last name */
    uint32_t tid;
    bool selected;
    enum thread_owner owner;
};

struct trace_queue {
    const struct device *device;
    uint32_t device_id;
    bool out_of_order;
};

struct trace_site {
    const struct site *site;                        /* NULL for an id that is not defined */
    uint32_t device_id, region_id, communicator_id; /* below their counts; 0 for none */
    bool selected;
};

struct build_log {
    const struct program *program;
    const struct device *device; /* or NULL */
    const char *log;
};

/* Arrays are indexed by id and hold `count` entries, entry 0 included. Every id in an event is
 * below its count. Entry 0 and undefined entries hold placeholders ("(unknown)", the empty stack),
 * except in `sites`, `regions` and `communicators`, where they are NULL or zero. */
struct trace {
    struct identity identity;
    struct sampling_record sampling; /* all 0 unless host samples were asked for */
    const struct options *options;
    struct trace_thread *threads;
    struct trace_queue *queues;
    struct trace_site *sites;
    const char **functions;
    const struct stack **stacks;
    const struct device **devices;
    struct calibration *calibrations; /* by device id; no part of what tells devices apart */
    const struct buffer **buffers;
    const struct region **regions;
    struct communicator_record *communicators; /* lists are as stored: decode with a cursor */
    struct build_log *build_logs;              /* in no order, and with no entry for id 0 */
    uint32_t thread_count, queue_count, site_count, function_count, stack_count, device_count;
    uint32_t buffer_count, region_count, communicator_count, build_log_count;

    struct device_correction
        *corrections;  /* by device id; NULL while the stamps stand as they are */
    bool outruns_host; /* a device keeps a time of its own, as a simulator does */

    uint64_t size_bytes;
    uint64_t damaged_chunks, bad_definitions;
    bool cut;             /* the file ends inside a chunk */
    bool followed;        /* by another trace in the same file, which counts as damage */
    GHashTable *warnings; /* a set of interned sentences about symbols */
    int fd;
};
