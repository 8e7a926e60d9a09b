#include "analyzer/path/threads.h"

#include "analyzer/path/commands.h"
#include "analyzer/path/nodes.h"

/* A call this long may have waited for a command, as for room in a full queue. */
enum { LEAST_WAIT_NS = 100000 };

/* A thread that is blocked for less of a stretch is taken to be at work. */
#define LEAST_WAITING 0.25

/* ---- Threads that meet outside OpenCL and MPI ---- */

static void note_sighting(struct model_process *process, uint32_t thread,
                          const struct moment *moment) {
    if (process->history->calling_threads < 2) return;
    if (process->seen[0].thread != thread) process->seen[1] = process->seen[0];
    process->seen[0] = (struct sighting){thread, *moment};
}

static void note_return(struct model_process *process, uint32_t id, int64_t enter_ns) {
    if (id != process->history->main_thread &&
        enter_ns >= shared_ns(process, g_array_index(process->history->last_ns, uint64_t, id)))
        moment_fold(&process->ended, &process->threads[id].now, process->columns);
}

/* A thread begins after the main one's latest call, or after those that have ended. */
static struct moment birth(const struct model_process *process) {
    struct moment moment = process->start;
    moment_fold(&moment, &process->threads[process->history->main_thread].now, process->columns);
    moment_fold(&moment, &process->ended, process->columns);
    return moment;
}

static bool is_within(const struct moment *moment, const struct moment *from,
                      const struct moment *to) {
    return moment->time_ns > from->time_ns && moment->time_ns <= to->time_ns;
}

/* For a stretch from `from` to `entry`. If another thread ends it in column 0, `from` becomes that
 * one's moment. */
static void meet_threads(const struct model_process *process, uint32_t id,
                         struct stretch_facts facts, struct moment *from, struct moment *entry) {
    struct moment other = NO_MOMENT, own = *from;
    const struct moment *seen = &process->seen[process->seen[0].thread == id].moment;
    bool joins = id == process->history->main_thread && is_within(&process->ended, from, entry);
    if (joins) other = process->ended;
    if (is_within(seen, from, entry)) moment_fold(&other, seen, process->columns);
    /* The other may be a callback that only wakes this one. */
    const struct node *ended = facts.waiting >= LEAST_WAITING
                                   ? command_ended_by(process, entry->time_ns, 0, INT64_MAX)
                                   : NULL;
    if (ended && explains(ended->moment.time_ns, own.time_ns, entry->time_ns))
        moment_fold(&other, &ended->moment, process->columns);
    /* A helper may keep a pace of its own, which no change affects. */
    bool is_unseen = other.time_ns == NEVER;
    if (is_unseen && (facts.waiting < LEAST_WAITING || !process->history->has_helpers)) return;
    if (is_unseen) other.time_ns = entry->time_ns;
    double length_ns = (double)(entry->time_ns - own.time_ns),
           after_ns = (double)(entry->time_ns - other.time_ns);
    double waited_ns =
        MIN(length_ns * (facts.waiting < 0 ? 1 : facts.waiting), length_ns - after_ns);
    for (unsigned i = 0; i < process->columns; i++) {
        enum assumption assumption = process->model->columns[i].assumption;
        bool waits = facts.waiting < 0 ? joins || assumption == ASSUME_LOOSE
                                       : facts.waiting >= LEAST_WAITING &&
                                             (!is_unseen || assumption == ASSUME_LOOSE);
        if (!waits && assumption != ASSUME_TIGHT) continue;
        double own_ns = entry->shift_ns[i], other_ns = other.shift_ns[i] - after_ns * facts.cut;
        if (assumption != ASSUME_TIGHT)
            own_ns = MAX(own_ns - waited_ns, own.shift_ns[i] - length_ns);
        entry->shift_ns[i] = MAX(own_ns, other_ns);
        if (!i && other_ns >= own_ns) *from = other;
    }
}

/* ---- Waits ---- */

/* What a wait that names nothing, or a long call, has waited for. */
static void find_awaited(const struct model_process *process, const struct node *node,
                         bool must_wait, struct moment *other) {
    const struct node *ended =
        command_ended_by(process, node->return_ns, must_wait ? node->queue : 0, node->enter_ns);
    if (ended && (must_wait || explains(ended->moment.time_ns, node->enter_ns, node->return_ns)))
        moment_fold(other, &ended->moment, process->columns);
}

/* A loop of MPI polls is one wait, whatever the thread does in between. Returns where that begins.
 */
static struct moment begin_of_polls(const struct model_process *process,
                                    struct model_thread *thread, const struct node *node) {
    if (thread->polling.time_ns == NEVER) {
        /* A poll between two pieces of work has no record. */
        bool was_in_loop =
            explains(node->moment.time_ns, thread->before_poll.time_ns, thread->now.time_ns);
        thread->polling = was_in_loop ? thread->before_poll : thread->now;
        thread->polled_ns = 0;
    }
    if (node->moment.time_ns == NEVER) {
        thread->polled_ns += node->return_ns - node->enter_ns;
        return thread->now;
    }
    struct moment first = thread->polling;
    thread->polling.time_ns = NEVER;
    for (unsigned i = 0; i < process->columns; i++)
        if (process->model->columns[i].assumption == ASSUME_TIGHT)
            first.shift_ns[i] = thread->now.shift_ns[i] +
                                (double)MAX(MIN(thread->now.time_ns, node->moment.time_ns) -
                                                thread->polled_ns - first.time_ns,
                                            0);
    return first;
}

static void wait_resolve(struct model_process *process, struct node *node) {
    const struct model_site *site = &process->sites[node->site];
    struct model_thread *thread = &process->threads[node->thread];
    bool is_mpi = op_is_mpi(site->site->op),
         must_wait = op_is_wait(site->site->op) || site->site->blocking;
    struct moment own = thread->now, other = NO_MOMENT, *now = &thread->now;
    if (site->site->op == OP_MPI_POLL) own = begin_of_polls(process, thread, node);
    moment_fold(&other, &node->moment, process->columns);
    node_fold_needs(process, node, &other);
    if (node->is_implicit) find_awaited(process, node, must_wait, &other);
    now->time_ns = MAX(node->return_ns, now->time_ns);
    struct junction junction =
        junction_at(now->time_ns, own.time_ns, other.time_ns,
                    must_wait ? process->waking : (struct latency[2]){0}, is_mpi);
    bool takes_other = false;
    for (unsigned i = 0; i < process->columns; i++) {
        const struct cut *cut = &site->cuts[i];
        double own_ns = edge_shift_ns(junction.own, own.shift_ns[i], cut->no_wait ? 1 : cut->call);
        double other_ns = cut->no_wait
                              ? -HUGE_VAL
                              : edge_shift_ns(junction.other, other.shift_ns[i], cut->latency);
        if (!i) takes_other = junction_takes_other(&junction, own_ns, other_ns);
        now->shift_ns[i] =
            MAX(own_ns, other_ns) - junction.shared_ns * (cut->no_wait ? 1 : cut->call);
        if (!process->hides) continue;
        if (is_mpi)
            now->shift_ns[i] -= hidden_ns(process, i, (1 - cut->call) * cut->hidden,
                                          now->time_ns - (int64_t)junction.shared_ns, now->time_ns);
        if (must_wait) credit_add(&thread->waits, i, other_ns - own_ns);
    }
    add_segment(process, now, takes_other ? &other : &own,
                (struct segment){
                    SEGMENT_RETURN, .site = node->site, .detail = other.work,
                    .wait_ns = must_wait && node->selected ? node->return_ns - node->enter_ns : 0});
    if (junction.other_is_last && !is_mpi) thread->lead_ns = 0;
    if (thread->wait == node) thread->wait = NULL;
    note_sighting(process, node->thread, now);
    note_return(process, node->thread, node->enter_ns);
}

static void resolve_next(struct model_process *process) {
    struct node *node = heap_pop(&process->due);
    if (node->kind == NODE_COMMAND) command_resolve(process, node);
    if (node->kind == NODE_WAIT) wait_resolve(process, node);
    if (node->kind != NODE_USER_EVENT) process->live--;
    node_resolve(process, node);
    node_unref(process, node);
}

/* What ends a thread's wait can seem to come later than its next call. */
static void settle(struct model_process *process, const struct model_thread *thread,
                   int64_t time_ns) {
    while (heap_least(&process->due) <= time_ns ||
           (thread->wait && thread->wait->return_ns <= time_ns))
        resolve_next(process);
    for (; process->live > MAX_LIVE_NODES; process->model->unknown++) resolve_next(process);
}

/* ---- Calls ---- */

static void cut_lead(const struct model_process *process, struct model_thread *thread,
                     const struct cut *cuts, struct moment *entry) {
    for (unsigned i = 0; process->commands && i < process->columns; i++) {
        const struct cut *cut = &cuts[i];
        if (cut->lead_below_ns && (uint64_t)thread->lead_ns >= cut->lead_below_ns) continue;
        double lead_ns = (double)thread->lead_ns;
        entry->shift_ns[i] -=
            lead_ns * cut->lead +
            credit_take(&thread->waits, i, lead_ns * (1 - cut->lead) * cut->hidden_lead);
    }
}

/* Takes the thread through the stretch before the action. It can lie within an earlier call. */
static void enter(struct model_process *process, const struct action *action, int64_t time_ns) {
    struct model_thread *thread = &process->threads[action->thread];
    const struct model_site *site = &process->sites[action->site];
    bool is_work = op_is_command(site->site->op) && site->site->op != OP_MARKER;
    struct moment from = thread->now.time_ns == NEVER ? birth(process) : thread->now,
                  *entry = &thread->now;
    const struct stretch_facts *known =
        action->class ? g_hash_table_lookup(process->stretches,
                                            stretch_key(action->site, action->class))
                      : &site->short_stretches;
    struct stretch_facts facts = known ? *known : NO_FACTS;
    from.time_ns = MIN(from.time_ns, time_ns);
    int64_t length_ns = time_ns - from.time_ns;
    if (site->site->op == OP_MPI_POLL) thread->before_poll = from;
    *entry = from;
    entry->time_ns = time_ns;
    for (unsigned i = 0; facts.cut != 0 && i < process->columns; i++)
        entry->shift_ns[i] -= (double)length_ns * facts.cut;
    process->model->saved_ns += (double)length_ns * facts.cut;
    if (process->history->calling_threads > 1 || facts.waiting >= LEAST_WAITING)
        meet_threads(process, action->thread, facts, &from, entry);
    thread->lead_ns += length_ns;
    if (is_work) {
        if (process->cuts_leads) cut_lead(process, thread, site->cuts, entry);
        thread->lead_ns = 0;
    }
    add_segment(process, entry, &from,
                (struct segment){SEGMENT_CALL, .site = action->site, .detail = action->class});
    note_sighting(process, action->thread, entry);
}

/* It takes over the list that the thread has for this call. */
static struct node *node_of(struct model_process *process, enum node_kind kind,
                            const struct action *action, int64_t enter_ns, int64_t return_ns) {
    struct model_thread *thread = &process->threads[action->thread];
    struct node *node = node_new(process, kind);
    node->site = action->site;
    node->queue = action->queue;
    node->thread = action->thread;
    node->selected = action->selected;
    node->enter_ns = enter_ns;
    node->start_ns = node->return_ns = return_ns;
    /* A poll can come later than the time of its event. */
    if (thread->listed_ns != action->time_ns && process->sites[action->site].site->op != OP_POLL)
        return node;
    node->listed = g_steal_pointer(&thread->listed);
    node->is_implicit = thread->lists_unknown;
    thread->lists_unknown = false;
    return node;
}

static void enqueue(struct model_process *process, const struct action *action, struct node *node) {
    node->number = action->number;
    node->is_timed = action->is_timed;
    node->start_ns = action->is_timed ? shared_ns(process, action->start_ns) : node->enter_ns;
    node->run_ns = clock_bounded_ns(
        (int64_t)(action->is_timed ? action->run_ns
                                   : history_site(process->history, action->site)->untimed_ns));
    node->moment = process->threads[action->thread].now;
    queue_append(process, node);
    node_schedule(process, node);
}

/* `command` is the call's own, or NULL. */
static void begin_wait(struct model_process *process, struct node *node, struct node *command) {
    const struct model_site *site = &process->sites[node->site];
    if (site->is_finish && node->queue)
        node->previous = node_ref(queue_tail(process, node->queue));
    else if (command && site->site->blocking)
        node->previous = node_ref(command);
    else
        node->is_implicit |= !node->listed && !op_is_mpi(site->site->op);
    process->threads[node->thread].wait = node;
    node_schedule(process, node);
}

static void take_call(struct model_process *process, const struct action *action,
                      int64_t enter_ns) {
    struct model_thread *thread = &process->threads[action->thread];
    const struct model_site *site = &process->sites[action->site];
    uint32_t op = site->site->op;
    int64_t outer_ns = thread->now.time_ns,
            return_ns = MAX(shared_ns(process, action->time_ns + action->duration_ns), enter_ns);
    enter(process, action, enter_ns);
    process->builds += op == OP_BUILD;
    if (op != OP_MPI_POLL) thread->polling.time_ns = NEVER;
    struct node *command = NULL;
    if ((op_is_command(op) && !action->is_refused) || site->is_barrier)
        enqueue(process, action,
                command = node_of(process, NODE_COMMAND, action, enter_ns, return_ns));
    bool waits = op_is_wait(op) || site->site->blocking;
    if (waits || op == OP_FLUSH) {
        process->flushed = thread->now;
        process->flushed_queue = action->queue;
    } else {
        process->model->saved_ns += (double)(return_ns - enter_ns) * site->cuts[0].call;
    }
    if (waits || op_is_mpi(op) ||
        (return_ns - enter_ns >= LEAST_WAIT_NS && op != OP_BUILD && op != OP_CREATE))
        return begin_wait(process, node_of(process, NODE_WAIT, action, enter_ns, return_ns),
                          command);
    for (unsigned i = 0; outer_ns <= enter_ns && i < process->columns; i++)
        thread->now.shift_ns[i] -= (double)(return_ns - enter_ns) * site->cuts[i].call;
    thread->now.time_ns = MAX(return_ns, outer_ns);
    note_return(process, action->thread, enter_ns);
}

static void take_listed(struct model_process *process, const struct action *action) {
    struct model_thread *thread = &process->threads[action->thread];
    if (thread->listed_ns != action->time_ns) {
        nodes_unref(process, g_steal_pointer(&thread->listed));
        thread->listed_ns = action->time_ns;
        thread->lists_unknown = false;
    }
    struct node *event = event_named(process, action->queue, action->number);
    if (event) thread->listed = g_slist_prepend(thread->listed, node_ref(event));
    thread->lists_unknown |= !event;
}

/* The thread has in effect waited for the event since its last call. */
static void take_callback(struct model_process *process, const struct action *action,
                          int64_t time_ns) {
    struct model_thread *thread = &process->threads[action->thread];
    struct node *event = event_named(process, action->queue, action->number);
    if (!event) return;
    if (thread->now.time_ns == NEVER) thread->now = process->start;
    struct node *node = node_of(process, NODE_WAIT, action, time_ns, time_ns);
    node->previous = node_ref(event);
    node_schedule(process, thread->wait = node);
    settle(process, thread, time_ns);
}

static void take_set(struct model_process *process, const struct action *action, int64_t time_ns) {
    enter(process, action, time_ns);
    note_return(process, action->thread, time_ns);
    struct node *event = action->queue ? NULL : event_named(process, 0, action->number);
    if (!event || event->moment.time_ns != NEVER) return;
    event->moment = process->threads[action->thread].now;
    event->moment.work = 0;
    node_resolve(process, event);
}

void threads_run_until(struct model_process *process, uint64_t until_ns) {
    const struct action *action = &process->next;
    for (; process->has_next && action->time_ns <= until_ns;
         process->has_next = action_read(&process->in, &process->next)) {
        if (action->kind == ACTION_LISTED) {
            take_listed(process, action);
            continue;
        }
        int64_t time_ns = shared_ns(process, action->time_ns);
        settle(process, &process->threads[action->thread], time_ns);
        (action->kind == ACTION_CALL  ? take_call
         : action->kind == ACTION_SET ? take_set
                                      : take_callback)(process, action, time_ns);
    }
}

/* Whatever was over by the end of the process is taken to be needed by then. */
struct moment threads_finish(struct model_process *process) {
    threads_run_until(process, UINT64_MAX);
    while (process->due.count) resolve_next(process);
    struct moment end = process->start;
    moment_fold(&end, &process->threads[process->history->main_thread].now, process->columns);
    for (uint32_t id = 0; id < process->history->queues->len; id++) {
        const struct node *tail = queue_tail(process, id);
        if (tail && tail->moment.time_ns <= end.time_ns)
            moment_fold(&end, &tail->moment, process->columns);
    }
    if (process->ended.time_ns <= end.time_ns) moment_fold(&end, &process->ended, process->columns);
    return end;
}
