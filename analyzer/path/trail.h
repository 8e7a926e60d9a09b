/* The longest path to each moment of a replay. Each segment names the one before it, so the paths
 * form a tree, which is written forwards to a spool and walked backwards. */
#pragma once

#include "analyzer/graph/spool.h"

/* A segment has two parts, and lasts until the next one begins. */
enum segment_kind {
    SEGMENT_CALL,    /* a stretch, and then the call */
    SEGMENT_COMMAND, /* the driver's latency, and then the work */
    SEGMENT_MARKER,  /* the same, of no work */
    SEGMENT_RETURN,  /* the end of a call that waits; it has no second part */
};

struct segment {
    enum segment_kind kind;
    uint32_t process, site;
    uint32_t detail; /* a call's class of stretch; of a return, the site of the last command waited
                        for */
    uint64_t parent; /* or 0 */
    int64_t from_ns, first_ns;
    int64_t wait_ns; /* of a return: the call's length, if that is to be blamed on commands */
};

struct trail *trail_new(void);
void trail_free(struct trail *trail);

/* Returns its id. Without a trail that is 0. */
uint64_t trail_add(struct trail *trail, const struct segment *segment);

/* The critical path ends with that segment, at that time. */
void trail_end(struct trail *trail, uint64_t segment, int64_t end_ns, int64_t length_ns);

/* Either function may be NULL. */
struct trail_visitor {
    void *data;
    /* The critical path, from its end. The segment is NULL for time before its process began. */
    void (*piece)(void *data, const struct segment *segment, bool is_first_part, int64_t from_ns,
                  int64_t to_ns);
    /* A wait's time goes to the commands on the path to its return, each up to its end. */
    void (*wait)(void *data, uint32_t process, uint32_t wait_site, uint32_t command_site,
                 int64_t time_ns);
};

void trail_walk(const struct trail *trail, const struct trail_visitor *visitor);
