/* One process's part in the graph of a run: what it did, in order of time, as compact steps in a
 * spool. Traces are reduced to these on all cores, and a replay then merges them. */
#pragma once

#include "analyzer/graph/activity.h"
#include "analyzer/graph/communicator.h"
#include "analyzer/graph/spool.h"
#include "analyzer/json/members.h"

enum step_kind {
    STEP_WORK,   /* what was done since the previous step */
    STEP_POST,   /* a send, receive, probe or collective begins, in the call that follows */
    STEP_CALL,   /* an MPI call is entered */
    STEP_RESUME, /* from here on, the steps show all that the process does */
};

struct step {
    enum step_kind kind;
    uint64_t time_ns; /* on the process's own clock */
    union {
        struct {
            uint64_t term, thread;
            uint64_t selected; /* it passes the filters */
            union {
                struct {
                    uint64_t duration_ns;
                } call;
                struct {
                    uint64_t count, ns, estimated;
                } work;
                /* As in struct message_record. */
                struct {
                    uint64_t kind, peer, number, bytes, skipped, done_thread;
                    uint64_t done_after_ns; /* plus 1; or 0 */
                } post;
            };
        };
        uint64_t words[10];
    };
};

/* What a step is about: a call's site and activity, work's activity, or a post's communicator. */
struct term {
    const struct site *site;
    struct activity activity;
    struct communicator communicator;
};

struct steps {
    int64_t rank;
    const char *host;
    uint64_t calendar_ns; /* the calendar's clock less its own */
    uint64_t ready_ns;    /* when it left MPI_Init, or else started */
    bool has_messages;    /* format 1 has none */
    bool has_losses;      /* so its messages cannot be told by their order */
    GArray *threads;      /* uint32_t: their ids in the trace, by their numbers in steps */
    GArray *terms;        /* struct term */
    struct spool *spool;
};

void steps_free(struct steps *steps);
json_t *steps_save(const struct steps *steps, struct catalog *catalog);
struct steps *steps_load(const json_t *saved, const struct catalog *catalog);

static inline const struct term *step_term(const struct steps *steps, const struct step *step) {
    return &g_array_index(steps->terms, struct term, step->term);
}

/* Reads or writes steps in turn. It starts as all zeros, except for the spool. */
struct step_cursor {
    struct spool_cursor bytes;
    uint64_t time_ns;
};

void step_write(struct step_cursor *cursor, const struct step *step);

/* False after the last. */
bool step_read(struct step_cursor *cursor, struct step *step);
