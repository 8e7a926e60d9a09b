#include "analyzer/graph/match.h"

#include "analyzer/base/each.h"
#include "format/hash.h"

/* Past this, the oldest stays unmatched. Only a long gap in one rank's timeline leads here. */
enum { MAX_OPEN = 1 << 20 };

/* Past this, a channel lasts only while a message is in flight, since tags can be endless. */
enum { KEPT_CHANNELS = 1 << 16 };

/* The messages of one communicator, source, destination and tag. */
struct channel {
    struct meeting_key key;
    struct channel_end {
        uint64_t count;
        struct side latest;
    } ends[2]; /* by MESSAGE_SEND and MESSAGE_RECEIVE */
};

struct match_lane {
    int64_t rank;
    const struct communicator **communicators; /* interned, by term */
    bool has_losses, has_ended;
};

struct matcher {
    struct match_lane *lanes;
    uint32_t lane_count, ended_count;
    GHashTable *channels, *meetings, *groups;
    GQueue open; /* the meetings, oldest first */
    void (*met)(void *data, const struct meeting *meeting);
    void *data;
};

/* ---- Ranks and groups ---- */

/* The first lane whose rank is not lower. */
static uint32_t lane_from(const struct matcher *matcher, int64_t rank) {
    uint32_t low = 0, high = matcher->lane_count;
    if (rank >= 0 && rank < high && matcher->lanes[rank].rank == rank) return (uint32_t)rank;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (matcher->lanes[middle].rank < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint32_t lane_of(const struct matcher *matcher, int64_t rank) {
    uint32_t lane = lane_from(matcher, rank);
    return lane < matcher->lane_count && matcher->lanes[lane].rank == rank ? lane : NO_LANE;
}

struct listing {
    const struct matcher *matcher;
    GArray *lanes;
};

static void list_members(void *data, int64_t first, int64_t last, int64_t stride) {
    const struct matcher *matcher = ((struct listing *)data)->matcher;
    for (uint32_t lane = lane_from(matcher, first);
         lane < matcher->lane_count && matcher->lanes[lane].rank <= last; lane++)
        if ((matcher->lanes[lane].rank - first) % stride == 0)
            g_array_append_val(((struct listing *)data)->lanes, lane);
}

static int by_lane(const void *a, const void *b) {
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

bool group_has(const struct group *group, uint32_t lane) {
    return g_array_binary_search(group->lanes, &lane, by_lane, NULL);
}

static void free_group(void *group) {
    g_array_unref(((struct group *)group)->lanes);
    g_free(group);
}

static struct group *group_of(struct matcher *matcher, const struct communicator *communicator) {
    struct group *group = g_hash_table_lookup(matcher->groups, communicator->members);
    if (!group) {
        struct listing listing = {matcher, g_array_new(false, false, sizeof(uint32_t))};
        members_each(communicator->members, list_members, &listing);
        g_array_sort(listing.lanes, by_lane);
        group = g_new(struct group, 1);
        *group = (struct group){communicator->members, communicator->size, listing.lanes,
                                .alive = listing.lanes->len};
        g_hash_table_insert(matcher->groups, (void *)group->members, group);
    }
    if (group->counted == matcher->ended_count) return group;
    group->counted = matcher->ended_count;
    group->alive = 0;
    FOR_EACH_IN (const uint32_t, lane, group->lanes)
        group->alive += !matcher->lanes[*lane].has_ended;
    return group;
}

/* ---- Meetings ---- */

static void release(struct matcher *matcher, struct meeting *meeting) {
    if (meeting->users || meeting->is_open) return;
    matcher->met(matcher->data, meeting);
    if (meeting->sides) g_array_unref(meeting->sides);
    g_free(meeting);
}

static void close_meeting(struct matcher *matcher, struct meeting *meeting) {
    if (!meeting || !meeting->is_open) return;
    g_hash_table_remove(matcher->meetings, meeting);
    g_queue_unlink(&matcher->open, &meeting->link);
    meeting->is_open = false;
    release(matcher, meeting);
}

static struct meeting *new_meeting(struct matcher *matcher, struct meeting_key key,
                                   enum message_kind kind, uint32_t expected) {
    struct meeting *meeting = g_new(struct meeting, 1);
    *meeting = (struct meeting){key, kind, .expected = expected, .is_open = expected > 1,
                                .link.data = meeting};
    if (!meeting->is_open) return meeting;
    if (matcher->open.length == MAX_OPEN) close_meeting(matcher, matcher->open.head->data);
    g_hash_table_add(matcher->meetings, meeting);
    g_queue_push_tail_link(&matcher->open, &meeting->link);
    return meeting;
}

static struct meeting *message_at(const struct matcher *matcher, const struct channel *channel,
                                  uint64_t sequence) {
    struct meeting_key key = channel->key;
    key.sequence = sequence;
    return g_hash_table_lookup(matcher->meetings, &key);
}

/* NULL if its messages cannot be matched. */
static struct channel *channel_of(struct matcher *matcher, struct meeting_key key) {
    if (!key.communicator || key.from == NO_LANE || key.to == NO_LANE ||
        matcher->lanes[key.from].has_losses || matcher->lanes[key.to].has_losses)
        return NULL;
    struct channel *channel = g_hash_table_lookup(matcher->channels, &key);
    if (channel || matcher->lanes[key.from].has_ended || matcher->lanes[key.to].has_ended)
        return channel;
    channel = g_memdup2(&(struct channel){.key = key}, sizeof *channel);
    g_hash_table_add(matcher->channels, channel);
    return channel;
}

static void count_messages(struct matcher *matcher, struct channel *channel,
                           struct channel_end *end, uint64_t count) {
    end->count += count;
    if (channel->ends[0].count == channel->ends[1].count &&
        g_hash_table_size(matcher->channels) > KEPT_CHANNELS)
        g_hash_table_remove(matcher->channels, channel);
}

static struct meeting *join_message(struct matcher *matcher, struct meeting_key key,
                                    struct side side, const struct step *step,
                                    const int64_t *busy_since_ns) {
    bool sends = step->post.kind == MESSAGE_SEND;
    uint32_t partner = sends ? key.to : key.from;
    struct channel *channel = channel_of(matcher, key);
    if (!channel) {
        struct meeting *alone =
            step->post.skipped ? NULL : new_meeting(matcher, key, MESSAGE_SEND, 1);
        if (alone) alone->has_no_trace = partner == NO_LANE;
        return alone;
    }
    struct channel_end *own = &channel->ends[!sends], *other = &channel->ends[sends];
    if (step->post.skipped) {
        for (uint64_t i = 0; i < MIN(step->post.skipped, MAX_OPEN) && own->count + i < other->count;
             i++)
            close_meeting(matcher, message_at(matcher, channel, own->count + i));
        count_messages(matcher, channel, own, step->post.skipped);
        return NULL;
    }
    key.sequence = own->count;
    bool partner_is_past = own->count < other->count || matcher->lanes[partner].has_ended;
    struct meeting *meeting = g_hash_table_lookup(matcher->meetings, &key);
    if (!meeting) meeting = new_meeting(matcher, key, MESSAGE_SEND, 2 - partner_is_past);
    if (step->post.kind == MESSAGE_PROBE) return meeting;

    const struct side *latest = &own->latest;
    struct meeting *rival = latest->is_posted && latest->thread != side.thread &&
                                    busy_since_ns[latest->thread] <= latest->posted_ns
                                ? message_at(matcher, channel, own->count - 1)
                                : NULL;
    if (rival) rival->raced = meeting->raced = true;
    own->latest = *(sends ? &meeting->origin : &meeting->last) = side;
    if (sends) meeting->bytes = step->post.bytes;
    count_messages(matcher, channel, own, 1);
    return meeting;
}

static struct meeting *join_collective(struct matcher *matcher, struct meeting_key key,
                                       struct side side, const struct step *step) {
    struct meeting *meeting = g_hash_table_lookup(matcher->meetings, &key);
    if (!meeting) {
        struct group *group = key.communicator ? group_of(matcher, key.communicator) : NULL;
        meeting = new_meeting(matcher, key, step->post.kind, group ? group->alive : 1);
        meeting->group = group;
        if (meeting->kind == MESSAGE_ALL)
            meeting->sides = g_array_new(false, false, sizeof(struct side));
    }
    if ((int64_t)step->post.peer == matcher->lanes[side.lane].rank) meeting->origin = side;
    struct side *last = &meeting->last;
    if (!last->is_posted ||
        (COMPARE(side.posted_ns, last->posted_ns) ?: COMPARE(last->lane, side.lane)) > 0)
        *last = side;
    return meeting;
}

struct request *matcher_post(struct matcher *matcher, struct side side, const struct step *step,
                             const int64_t *busy_since_ns) {
    enum message_kind kind = step->post.kind;
    struct meeting_key key = {matcher->lanes[side.lane].communicators[step->term], NO_LANE, NO_LANE,
                              .tag = step->post.number};
    struct meeting *meeting;
    if (kind < MESSAGE_ALL) {
        key.from = key.to = side.lane;
        *(kind == MESSAGE_SEND ? &key.to : &key.from) = lane_of(matcher, (int64_t)step->post.peer);
        meeting = join_message(matcher, key, side, step, busy_since_ns);
    } else {
        meeting = join_collective(matcher, key, side, step);
    }
    if (!meeting) return NULL;
    meeting->users++;
    meeting->posted += kind != MESSAGE_PROBE;
    if (meeting->posted >= meeting->expected) close_meeting(matcher, meeting);
    return g_memdup2(&(struct request){kind, meeting, side}, sizeof(struct request));
}

void matcher_finish(struct matcher *matcher, struct request *request) {
    struct meeting *meeting = request->meeting;
    if (request->kind == MESSAGE_SEND) meeting->origin = request->side;
    if (request->kind == MESSAGE_RECEIVE) meeting->last = request->side;
    if (meeting->sides && request->side.is_done) g_array_append_val(meeting->sides, request->side);
    meeting->users--;
    release(matcher, meeting);
    g_free(request);
}

struct awaited request_awaited(const struct request *request) {
    const struct meeting *meeting = request->meeting;
    const struct side *origin = &meeting->origin, *side = &meeting->last;
    bool is_root = origin->is_posted && origin->lane == request->side.lane;
    bool is_missing;
    if (request->kind == MESSAGE_SEND) { /* a short one does not wait for its receive */
        is_missing = !side->is_posted && !meeting->is_open;
    } else if (request->kind < MESSAGE_ALL || (request->kind == MESSAGE_FROM_ROOT && !is_root)) {
        side = origin;
        is_missing = !side->is_posted;
    } else {
        bool is_needed =
            request->kind == MESSAGE_ALL || (request->kind == MESSAGE_TO_ROOT && is_root);
        is_missing = !meeting->group || meeting->posted < meeting->group->size;
        is_missing &= is_needed || !meeting->is_open;
    }
    enum wait_kind kind = request->kind >= MESSAGE_ALL    ? LATE_MEMBER
                          : request->kind == MESSAGE_SEND ? LATE_RECEIVER
                                                          : LATE_SENDER;
    return (struct awaited){kind, side->is_posted && !meeting->raced ? side : NULL,
                            is_missing || meeting->raced, is_missing && meeting->is_open};
}

/* ---- The matcher ---- */

static guint key_hash(const void *key) {
    return (guint)hash_bytes(0, key, sizeof(struct meeting_key));
}

static gboolean key_equal(const void *a, const void *b) {
    return memcmp(a, b, sizeof(struct meeting_key)) == 0;
}

struct matcher *matcher_new(const GPtrArray *lanes,
                            void (*met)(void *data, const struct meeting *meeting), void *data) {
    struct matcher matcher = {g_new0(struct match_lane, lanes->len),
                              .channels = g_hash_table_new_full(key_hash, key_equal, g_free, NULL),
                              .meetings = g_hash_table_new(key_hash, key_equal),
                              .groups = g_hash_table_new_full(NULL, NULL, NULL, free_group),
                              .met = met,
                              .data = data};
    FOR_EACH (const struct steps, steps, lanes) {
        const struct communicator **at = g_new(const struct communicator *, steps->terms->len);
        matcher.lanes[matcher.lane_count++] =
            (struct match_lane){steps->rank, at, .has_losses = steps->has_losses};
        FOR_EACH_IN (const struct term, term, steps->terms)
            *at++ = term->communicator.members
                        ? intern(&term->communicator, sizeof term->communicator)
                        : NULL;
    }
    return g_memdup2(&matcher, sizeof matcher);
}

void matcher_end_lane(struct matcher *matcher, uint32_t lane) {
    matcher->lanes[lane].has_ended = true;
    matcher->ended_count++;
}

void matcher_free(struct matcher *matcher) {
    while (matcher->open.head) close_meeting(matcher, matcher->open.head->data);
    for (uint32_t i = 0; i < matcher->lane_count; i++) g_free(matcher->lanes[i].communicators);
    g_free(matcher->lanes);
    g_hash_table_unref(matcher->channels);
    g_hash_table_unref(matcher->meetings);
    g_hash_table_unref(matcher->groups);
    g_free(matcher);
}
