/* A small message is chained if the same thread has sent another to that rank just before, with
 * neither work nor a collective between them. */
#include "analyzer/ranks/traffic.h"

#include "analyzer/base/each.h"

enum {
    MAX_ENDS = 128, /* past this, neighbouring ranks share a row and a column */
    RECENT_PEERS = 31,
    LEAST_WORK_NS = 20000,
};

struct sender {
    int64_t exit_ns;  /* of its latest call */
    uint64_t stretch; /* counts the times that it has worked between calls */
    uint64_t chained; /* sends of the present call */
    struct recent {
        uint64_t peer, stretch;
    } recent[RECENT_PEERS];
};

struct traffic {
    struct job *job;
    struct sender **senders; /* by lane and thread */
    struct flow flows[MAX_ENDS][MAX_ENDS];
};

struct traffic *traffic_new(struct job *job) {
    struct traffic *traffic = g_new0(struct traffic, 1);
    traffic->job = job;
    traffic->senders = g_new(struct sender *, job->lanes->len);
    for (guint i = 0; i < job->lanes->len; i++)
        traffic->senders[i] =
            g_new0(struct sender, ((struct steps *)job->lanes->pdata[i])->threads->len);
    job->ranks_per_end = (job->size - 1) / MAX_ENDS + 1;
    return traffic;
}

void traffic_take_post(void *data, const struct request *request, const struct step *step) {
    struct traffic *traffic = data;
    const struct job *job = traffic->job;
    struct sender *sender = &traffic->senders[request->side.lane][request->side.thread];
    sender->stretch +=
        request->kind >= MESSAGE_ALL || request->side.posted_ns - sender->exit_ns > LEAST_WORK_NS;
    sender->exit_ns = request->side.posted_ns;
    if (request->kind != MESSAGE_SEND || step->post.peer >= job->size || !step->selected) return;
    struct flow *flow = &traffic->flows[job_lane(job, request->side.lane)->rank /
                                        job->ranks_per_end][step->post.peer / job->ranks_per_end];
    flow->count++;
    flow->bytes += step->post.bytes;

    struct recent *recent = &sender->recent[step->post.peer % RECENT_PEERS];
    struct recent now = {step->post.peer + 1, sender->stretch};
    if (step->post.bytes > SMALL_MESSAGE_BYTES) return;
    request->meeting->is_chained = recent->peer == now.peer && recent->stretch == now.stretch;
    sender->chained += request->meeting->is_chained;
    *recent = now;
}

void traffic_take_call(struct traffic *traffic, const struct mpi_call *call,
                       struct mpi_site *site) {
    struct sender *sender = &traffic->senders[call->lane][call->thread];
    sender->stretch += call->enter_ns - sender->exit_ns > LEAST_WORK_NS;
    sender->exit_ns = call->exit_ns;
    uint64_t chained = 0;
    int64_t from_ns = call->enter_ns;
    FOR_EACH (const struct request, request, call->requests) {
        const struct side *partner = request_awaited(request).side;
        chained += request->meeting->is_chained;
        /* Waiting for a rank that is at work would remain. */
        if (partner && partner->posted_ns - call->enter_ns > LEAST_WORK_NS)
            from_ns = MAX(from_ns, MIN(partner->posted_ns, call->exit_ns));
    }
    double share =
        call->requests->len ? (double)chained / call->requests->len : sender->chained != 0;
    if (call->selected) site->small_ns += (uint64_t)(share * (double)(call->exit_ns - from_ns));
    site->small_count += sender->chained;
    sender->chained = 0;
}

void traffic_take_meeting(void *data, const struct meeting *meeting) {
    struct matching *matching = &((struct traffic *)data)->job->matching;
    if (meeting->kind != MESSAGE_SEND) return;
    *(meeting->raced          ? &matching->raced
      : meeting->posted == 2  ? &matching->matched
      : meeting->has_no_trace ? &matching->no_trace
                              : &matching->cut) +=
        meeting->origin.selected + meeting->last.selected;
}

void traffic_finish(struct traffic *traffic) {
    struct job *job = traffic->job;
    for (int i = 0; i < MAX_ENDS * MAX_ENDS; i++) {
        struct flow flow = traffic->flows[i / MAX_ENDS][i % MAX_ENDS];
        flow.from = i / MAX_ENDS * (int64_t)job->ranks_per_end;
        flow.to = i % MAX_ENDS * (int64_t)job->ranks_per_end;
        if (flow.count) g_array_append_val(job->flows, flow);
    }
    for (guint i = 0; i < job->lanes->len; i++) g_free(traffic->senders[i]);
    g_free(traffic->senders);
    g_free(traffic);
}
