#include "analyzer/graph/replay.h"

#include "analyzer/base/each.h"
#include "analyzer/base/heap.h"

/* How long a lane is held for a partner, at first and at most. */
enum { FIRST_HOLD_NS = 1000, MAX_HOLD_NS = 10000000 };

/* Steps that a lane takes before its turn, while its memory is in the cache. */
enum { MAX_AHEAD = 100 };

struct lane_thread {
    struct mpi_call call;
    struct heap requests; /* by the entry of their last call, on the lane's own clock */
};

struct lane {
    uint32_t index;
    const struct steps *steps;
    const struct clock *clock;
    struct step next;
    int64_t next_ns; /* INT64_MAX when there is no further step */
    struct lane_thread *threads;
    int64_t *busy_since_ns; /* by thread */
    struct heap exits;      /* struct mpi_call */
    struct step_cursor cursor;
};

struct replay {
    const struct listener *listeners, *listeners_end;
    struct matcher *matcher;
};

#define TELL(replay, what, ...)                                                                    \
    for (const struct listener *each = (replay)->listeners; each < (replay)->listeners_end;        \
         each++)                                                                                   \
    (each->what ? each->what(each->data, __VA_ARGS__) : (void)0)

static void tell_met(void *replay, const struct meeting *meeting) {
    TELL((struct replay *)replay, met, meeting);
}

static void read_next(struct replay *replay, struct lane *lane) {
    bool has_next = step_read(&lane->cursor, &lane->next);
    lane->next_ns = has_next ? clock_shared_ns(lane->clock, lane->next.time_ns) : INT64_MAX;
    if (!has_next) matcher_end_lane(replay->matcher, lane->index);
}

static void post(struct replay *replay, struct lane *lane, const struct step *step) {
    struct side side = {lane->index, (uint32_t)step->thread, .is_posted = true,
                        .selected = step->selected, .posted_ns = lane->next_ns};
    struct request *request = matcher_post(replay->matcher, side, step, lane->busy_since_ns);
    if (!request) return;
    TELL(replay, post, request, step);
    if (!step->post.done_after_ns) return matcher_finish(replay->matcher, request);
    heap_push(&lane->threads[step->post.done_thread].requests,
              (int64_t)(step->time_ns + step->post.done_after_ns - 1), request);
}

/* A thread's call within another, as an error handler can make, has the requests of neither. */
static void enter(struct replay *replay, struct lane *lane, const struct step *step) {
    struct lane_thread *thread = &lane->threads[step->thread];
    if (lane->busy_since_ns[step->thread] != INT64_MAX) return;
    int64_t exit_ns = clock_shared_ns(lane->clock, step->time_ns + step->call.duration_ns);
    struct mpi_call *call = &thread->call;
    *call = (struct mpi_call){lane->index,
                              (uint32_t)step->thread,
                              step_term(lane->steps, step),
                              step->selected,
                              step->time_ns,
                              lane->next_ns,
                              MAX(exit_ns, lane->next_ns),
                              call->requests ?: g_ptr_array_new()};
    while (thread->requests.count && heap_least(&thread->requests) <= (int64_t)step->time_ns) {
        bool is_its = heap_least(&thread->requests) == (int64_t)step->time_ns;
        struct request *request = heap_pop(&thread->requests);
        if (is_its)
            g_ptr_array_add(call->requests, request);
        else
            matcher_finish(replay->matcher, request);
    }
    lane->busy_since_ns[step->thread] = call->enter_ns;
    heap_push(&lane->exits, call->exit_ns, call);
}

static bool lacks_partner(const struct mpi_call *call) {
    FOR_EACH (const struct request, request, call->requests)
        if (request_awaited(request).is_due) return true;
    return false;
}

static void leave(struct replay *replay, struct lane *lane, struct mpi_call *call) {
    TELL(replay, call, call);
    FOR_EACH (struct request, request, call->requests) {
        request->side.is_done = true;
        request->side.done_thread = call->thread;
        request->side.enter_ns = call->enter_ns;
        request->side.exit_ns = call->exit_ns;
        matcher_finish(replay->matcher, request);
    }
    g_ptr_array_set_size(call->requests, 0);
    lane->busy_since_ns[call->thread] = INT64_MAX;
}

/* Whether what the lane does next depends on how far the others have come. */
static bool needs_turn(const struct lane *lane) {
    if (heap_least(&lane->exits) > lane->next_ns)
        return lane->next.kind == STEP_POST && lane->next.post.kind >= MESSAGE_ALL;
    return ((const struct mpi_call *)lane->exits.entries[0].item)->requests->len;
}

/* Goes on until the other lanes are next. Returns when its own turn comes again. */
static int64_t advance(struct replay *replay, struct lane *lane, int64_t until_ns) {
    for (int ahead = 0;;) {
        int64_t exit_ns = heap_least(&lane->exits), time_ns = MIN(exit_ns, lane->next_ns);
        if (time_ns == INT64_MAX) return time_ns;
        if (time_ns > until_ns && (needs_turn(lane) || ++ahead > MAX_AHEAD)) return time_ns;
        if (time_ns == exit_ns) {
            if (until_ns < exit_ns + MAX_HOLD_NS && lacks_partner(lane->exits.entries[0].item))
                return until_ns + MAX(until_ns - exit_ns, FIRST_HOLD_NS);
            leave(replay, lane, heap_pop(&lane->exits));
            continue;
        }
        if (lane->next.kind == STEP_POST)
            post(replay, lane, &lane->next);
        else if (lane->next.kind == STEP_CALL)
            enter(replay, lane, &lane->next);
        else
            TELL(replay, step, lane->index, time_ns, &lane->next);
        read_next(replay, lane);
    }
}

static struct lane *lane_new(const GPtrArray *lanes, const struct clock *clocks, uint32_t index) {
    const struct steps *steps = lanes->pdata[index];
    struct lane *lane = g_new(struct lane, 1);
    *lane = (struct lane){index,
                          steps,
                          &clocks[index],
                          .threads = g_new0(struct lane_thread, steps->threads->len),
                          .busy_since_ns = g_new(int64_t, steps->threads->len),
                          .cursor.bytes.spool = steps->spool};
    for (uint64_t i = 0; i < steps->threads->len; i++) lane->busy_since_ns[i] = INT64_MAX;
    return lane;
}

static void lane_free(struct replay *replay, struct lane *lane) {
    for (uint64_t i = 0; i < lane->steps->threads->len; i++) {
        struct lane_thread *thread = &lane->threads[i];
        while (thread->requests.count) matcher_finish(replay->matcher, heap_pop(&thread->requests));
        g_free(thread->requests.entries);
        if (thread->call.requests) g_ptr_array_unref(thread->call.requests);
    }
    g_free(lane->threads);
    g_free(lane->busy_since_ns);
    g_free(lane->exits.entries);
    g_free(lane);
}

void replay(const GPtrArray *lanes, const struct clock *clocks, const struct listener *listeners,
            size_t listener_count) {
    struct replay replay = {listeners, .listeners_end = listeners + listener_count};
    replay.matcher = matcher_new(lanes, tell_met, &replay);
    struct heap turns = {0};
    for (uint32_t i = 0; i < lanes->len; i++) {
        struct lane *lane = lane_new(lanes, clocks, i);
        read_next(&replay, lane);
        heap_push(&turns, lane->next_ns, lane);
    }
    while (turns.count) {
        struct lane *lane = heap_pop(&turns);
        int64_t turn_ns = advance(&replay, lane, heap_least(&turns));
        if (turn_ns < INT64_MAX)
            heap_push(&turns, turn_ns, lane);
        else
            lane_free(&replay, lane);
    }
    g_free(turns.entries);
    matcher_free(replay.matcher);
}
