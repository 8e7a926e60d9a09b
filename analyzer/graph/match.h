/* Pairs the sides of messages and collectives. MPI's messages do not overtake each other, so the
 * nth send of one communicator, source, destination and tag meets the nth receive. Memory follows
 * what is in flight.
 *
 * A lane is a process, by its place among the job's traces. Times are on the shared clock. */
#pragma once

#include "analyzer/graph/steps.h"

#define NO_LANE UINT32_MAX

/* One process's part in a meeting. */
struct side {
    uint32_t lane, thread, done_thread;
    bool is_posted, is_done, selected;
    int64_t posted_ns;
    int64_t enter_ns, exit_ns; /* of the call that learnt of its end */
};

/* The members of communicators. */
struct group {
    const char *members;
    uint64_t size;
    GArray *lanes;           /* uint32_t, rising: those with a trace */
    uint32_t alive, counted; /* how many had further steps, when so many lanes had none */
};

bool group_has(const struct group *group, uint32_t lane);

/* A message, or a collective. */
struct meeting {
    struct meeting_key {
        const struct communicator *communicator;
        uint32_t from, to; /* NO_LANE in a collective */
        uint64_t tag, sequence;
    } key;
    enum message_kind kind; /* MESSAGE_SEND for a message */
    struct group *group;    /* of a collective; NULL if its members are not known */
    uint32_t posted, expected, users;
    bool is_open;      /* more sides can come */
    bool has_no_trace; /* the partner has none */
    bool raced;        /* with another thread's, so that their order is not known */
    bool is_chained;   /* see ranks/traffic.c */
    uint64_t bytes;
    struct side origin;      /* the sender, or the root */
    struct side last;        /* the receiver, or the latest member so far */
    GArray *sides;           /* of MESSAGE_ALL: struct side, those that are done */
    struct moment *arrivals; /* see path/messages.c */
    GList link;
};

/* One side while it is under way, blocking or not. */
struct request {
    enum message_kind kind;
    struct meeting *meeting;
    struct side side;
};

enum wait_kind { LATE_SENDER, LATE_RECEIVER, LATE_MEMBER };

/* What a request may have waited for. */
struct awaited {
    enum wait_kind kind;
    const struct side *side; /* or NULL */
    bool is_unknown;         /* it may have waited for another, which the traces do not show */
    bool is_due;             /* and that one can still come */
};

struct awaited request_awaited(const struct request *request);

/* `lanes` holds struct steps, by rank. `met` sees each meeting when nothing more can change it. */
struct matcher *matcher_new(const GPtrArray *lanes,
                            void (*met)(void *data, const struct meeting *meeting), void *data);
void matcher_free(struct matcher *matcher);

/* NULL for a step that only counts skipped messages. `busy_since_ns` has, by thread, the entry of
 * the call that it is in, or INT64_MAX. */
struct request *matcher_post(struct matcher *matcher, struct side side, const struct step *step,
                             const int64_t *busy_since_ns);

/* Frees the request. */
void matcher_finish(struct matcher *matcher, struct request *request);

/* The lane has no further steps. */
void matcher_end_lane(struct matcher *matcher, uint32_t lane);
