/* Each rank is taken only as far as the replay of the job's messages has come. A meeting keeps two
 * arrivals: its origin's, and the latest of its other side or of all its members. */
#include "analyzer/path/messages.h"

#include "analyzer/base/each.h"
#include "analyzer/graph/replay.h"
#include "analyzer/path/threads.h"

/* No MPI library sends this much before the receive is posted. */
enum { RENDEZVOUS_BYTES = 128 * 1024 };

enum { ORIGIN, LAST };

struct ranks {
    const struct job *job;
    struct model_process **processes;
};

static struct model_thread *thread_at(const struct ranks *ranks, uint32_t lane, uint32_t thread,
                                      uint64_t own_ns) {
    const struct steps *steps = ranks->job->lanes->pdata[lane];
    threads_run_until(ranks->processes[lane], own_ns);
    return &ranks->processes[lane]->threads[g_array_index(steps->threads, uint32_t, thread)];
}

static bool is_origin(const struct request *request) {
    const struct side *origin = &request->meeting->origin;
    return request->kind == MESSAGE_SEND || (request->kind >= MESSAGE_ALL && origin->is_posted &&
                                             origin->lane == request->side.lane);
}

static void take_post(void *data, const struct request *request, const struct step *step) {
    const struct ranks *ranks = data;
    struct meeting *meeting = request->meeting;
    const struct moment *now =
        &thread_at(ranks, request->side.lane, request->side.thread, step->time_ns)->now;
    if (!meeting->arrivals)
        meeting->arrivals = g_memdup2((struct moment[]){NO_MOMENT, NO_MOMENT}, 2 * sizeof *now);
    if (is_origin(request)) meeting->arrivals[ORIGIN] = *now;
    if (request->kind != MESSAGE_SEND && request->kind != MESSAGE_PROBE)
        moment_fold(&meeting->arrivals[LAST], now, ranks->processes[0]->columns);
}

/* A partner that it could have done without counts only if it came during the call. */
static bool needs(const struct mpi_call *call, const struct request *request,
                  const struct moment *arrival) {
    if (request->kind == MESSAGE_RECEIVE || request->kind == MESSAGE_PROBE ||
        request->kind == MESSAGE_ALL ||
        request->kind == (is_origin(request) ? MESSAGE_TO_ROOT : MESSAGE_FROM_ROOT))
        return true;
    return arrival->time_ns <= call->exit_ns &&
           (arrival->time_ns > call->enter_ns || request->meeting->bytes >= RENDEZVOUS_BYTES);
}

static void take_call(void *data, const struct mpi_call *call) {
    const struct ranks *ranks = data;
    struct node *wait = thread_at(ranks, call->lane, call->thread, call->own_enter_ns)->wait;
    FOR_EACH (const struct request, request, call->requests) {
        const struct side *side = request_awaited(request).side;
        const struct moment *arrival =
            &request->meeting->arrivals[side == &request->meeting->origin ? ORIGIN : LAST];
        if (wait && side && needs(call, request, arrival))
            moment_fold(&wait->moment, arrival, ranks->processes[0]->columns);
    }
}

static void take_meeting(G_GNUC_UNUSED void *data, const struct meeting *meeting) {
    g_free(meeting->arrivals);
}

static void pass_gate(const struct job *job, struct model_process **processes, int which) {
    struct moment all = NO_MOMENT;
    for (guint lane = 0; lane < job->lanes->len; lane++) {
        struct model_process *process = processes[lane];
        const struct gate *gate = &process->history->gates[which];
        if (!gate->enter_ns) continue;
        threads_run_until(process, gate->enter_ns);
        moment_fold(&all, &process->threads[gate->thread].now, process->columns);
    }
    for (guint lane = 0; lane < job->lanes->len; lane++) {
        const struct gate *gate = &processes[lane]->history->gates[which];
        struct node *wait = gate->enter_ns ? processes[lane]->threads[gate->thread].wait : NULL;
        if (wait && all.time_ns <= wait->return_ns) wait->moment = all;
    }
}

void messages_replay(const struct job *job, struct model_process **processes) {
    struct ranks ranks = {job, processes};
    pass_gate(job, processes, 0);
    replay(job->lanes, job->clocks,
           &(struct listener){&ranks, .post = take_post, .call = take_call, .met = take_meeting},
           1);
    pass_gate(job, processes, 1);
}
