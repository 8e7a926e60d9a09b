#include "analyzer/path/nodes.h"

#include "analyzer/base/each.h"

/* By the error of the clock's fit, a command can seem to start before its user event is set. */
enum { CLOCK_ERROR_NS = 1000000 };

/* How long an untimed command waits for one. */
#define PATIENCE_NS INT64_C(10000000000)

struct node *node_new(struct model_process *process, enum node_kind kind) {
    struct node *node = process->spare ?: g_new0(struct node, 1);
    process->spare = node->next;
    node->kind = kind;
    node->references = 1;
    node->is_resolved = node->is_timed = node->is_implicit = false;
    node->site = node->queue = node->moment.work = 0;
    node->number = node->moment.segment = 0;
    node->moment.time_ns = NEVER;
    return node;
}

/* It has let go of all others by now. */
void node_free(struct model_process *process, struct node *node) {
    node->next = process->spare;
    process->spare = node;
}

void nodes_unref(struct model_process *process, GSList *nodes) {
    for (; nodes; nodes = g_slist_delete_link(nodes, nodes)) node_unref(process, nodes->data);
}

static struct node *first_unresolved(struct node *node) {
    if (node->previous && !node->previous->is_resolved) return node->previous;
    for (; node->unchecked; node->unchecked = node->unchecked->next)
        if (!((struct node *)node->unchecked->data)->is_resolved) return node->unchecked->data;
    return NULL;
}

static void park(struct model_process *process, struct node *node) {
    struct node *needed = first_unresolved(node);
    if (!needed) return heap_push(&process->due, node->start_ns, node);
    /* The trace may not have the call that sets it. */
    if (needed->kind == NODE_USER_EVENT && !needed->waiters)
        heap_push(&process->due,
                  node->start_ns +
                      (node->is_timed || node->kind == NODE_WAIT ? CLOCK_ERROR_NS : PATIENCE_NS),
                  node_ref(needed));
    node->next = needed->waiters;
    needed->waiters = node;
}

void node_schedule(struct model_process *process, struct node *node) {
    process->live++;
    node->unchecked = node->listed;
    park(process, node);
}

void node_fold_needs(struct model_process *process, struct node *node, struct moment *into) {
    if (node->previous) moment_fold(into, &node->previous->moment, process->columns);
    node_set(process, &node->previous, NULL);
    if (!node->listed) return;
    for (const GSList *link = node->listed; link; link = link->next)
        moment_fold(into, &((const struct node *)link->data)->moment, process->columns);
    nodes_unref(process, g_steal_pointer(&node->listed));
}

static void release_waiters(struct model_process *process, struct node *node) {
    node->is_resolved = true;
    for (struct node *waiter; (waiter = node->waiters);) {
        node->waiters = waiter->next;
        park(process, waiter);
    }
}

/* Takes over the reference. An epoch belongs to the next one. */
static void leave_epoch(struct model_process *process, struct node *epoch,
                        const struct moment *end) {
    moment_fold(&epoch->moment, end, process->columns);
    while (epoch && !--epoch->number) {
        struct node *next = g_steal_pointer(&epoch->epoch);
        release_waiters(process, epoch);
        if (next) moment_fold(&next->moment, &epoch->moment, process->columns);
        node_unref(process, epoch);
        epoch = next;
    }
    node_unref(process, epoch);
}

void node_resolve(struct model_process *process, struct node *node) {
    release_waiters(process, node);
    if (node->epoch) leave_epoch(process, g_steal_pointer(&node->epoch), &node->moment);
}

static void join_epoch(struct model_process *process, struct model_queue *queue,
                       struct node *node) {
    if (!queue->epoch) (queue->epoch = node_new(process, NODE_EPOCH))->number = 1;
    queue->epoch->number++;
    node->epoch = node_ref(queue->epoch);
}

struct node *queue_tail(struct model_process *process, uint32_t id) {
    struct model_queue *queue = &process->queues[id];
    if (!queue->epoch) return queue->last;
    struct node *closed = g_steal_pointer(&queue->epoch);
    join_epoch(process, queue, closed);
    node_set(process, &queue->closed, closed);
    leave_epoch(process, closed, &NO_MOMENT);
    return queue->closed;
}

void queue_append(struct model_process *process, struct node *node) {
    struct model_queue *queue = &process->queues[node->queue];
    const struct model_site *site = &process->sites[node->site];
    bool follows_all = site->is_fence && !node->listed && !node->is_implicit;
    node->previous = node_ref(follows_all ? queue_tail(process, node->queue) : queue->last);
    if (queue->out_of_order) join_epoch(process, queue, node);
    if (!queue->out_of_order || site->is_barrier) node_set(process, &queue->last, node);
    if (node->number && queue->named_count)
        node_set(process, &queue->named[node->number & (queue->named_count - 1)], node);
}

struct node *event_named(struct model_process *process, uint32_t id, uint64_t number) {
    const struct model_queue *queue = &process->queues[id];
    struct node **place =
        number && queue->named_count ? &queue->named[number & (queue->named_count - 1)] : NULL;
    if (place && !id && (!*place || (*place)->number < number)) {
        node_unref(process, *place);
        (*place = node_new(process, NODE_USER_EVENT))->number = number;
    }
    if (place && *place && (*place)->number == number) return *place;
    process->model->unknown++;
    return NULL;
}

static uint32_t named_count(uint32_t reach, uint32_t most) {
    return reach <= 1 ? reach : MIN(1U << g_bit_storage(reach - 1), most);
}

/* The queues that reach furthest back give way first. */
static uint32_t most_named(const GArray *queues) {
    for (uint32_t most = MAX_NAMED_EVENTS;; most /= 2) {
        uint64_t total = 0;
        FOR_EACH_IN (const struct history_queue, queue, queues)
            total += named_count(queue->reach, most);
        if (total <= MAX_NAMED_EVENTS + queues->len || most == 1) return most;
    }
}

void queues_open(struct model_process *process) {
    const GArray *queues = process->history->queues;
    uint32_t most = most_named(queues);
    struct model_queue *to = process->queues = g_new(struct model_queue, queues->len);
    FOR_EACH_IN (const struct history_queue, queue, queues) {
        uint32_t count = named_count(queue->reach, most);
        *to++ = (struct model_queue){queue->out_of_order, .named = g_new0(struct node *, count),
                                     .named_count = count};
    }
}

void queues_close(struct model_process *process) {
    for (struct model_queue *queue = process->queues;
         queue < process->queues + process->history->queues->len; queue++) {
        node_unref(process, queue->last);
        node_unref(process, queue->epoch);
        node_unref(process, queue->closed);
        for (uint32_t i = 0; i < queue->named_count; i++) node_unref(process, queue->named[i]);
        g_free(queue->named);
    }
    g_free(process->queues);
}
