#include "analyzer/path/commands.h"

#include "analyzer/path/nodes.h"

enum { LEAST_HELD_NS = 20000 };

const struct node *command_ended_by(const struct model_process *process, int64_t time_ns,
                                    uint32_t queue, int64_t enqueued_by_ns) {
    const struct node *latest = NULL;
    for (int i = 0; i < RECENT_COMMANDS; i++) {
        const struct node *node = process->recent[i];
        if (node && node->moment.time_ns <= time_ns && node->enter_ns <= enqueued_by_ns &&
            (!queue || node->queue == queue) &&
            (!latest || node->moment.time_ns > latest->moment.time_ns))
            latest = node;
    }
    return latest;
}

static uint64_t device_of(const struct model_process *process, const struct node *node) {
    return history_site(process->history, node->site)->device;
}

/* A command that starts well after its turn was held back by something that the trace does not
 * name: a full device, a wait list of format 1, or a driver that submits nothing before a flush. */
static void find_hindrance(struct model_process *process, const struct node *node,
                           struct moment *own, struct moment *other) {
    int64_t enqueued_ns =
        process->sites[node->site].site->blocking ? node->enter_ns : node->return_ns;
    int64_t turn_ns = MAX(enqueued_ns + process->launching[0].usual_ns, other->time_ns);
    if (node->start_ns - turn_ns < LEAST_HELD_NS) return;
    const struct node *ended = command_ended_by(process, node->start_ns, 0, INT64_MAX);
    bool may_be_listed = !process->history->names_events || node->is_implicit;
    if (ended && (may_be_listed || device_of(process, ended) == device_of(process, node)) &&
        explains(ended->moment.time_ns, turn_ns, node->start_ns))
        moment_fold(other, &ended->moment, process->columns);
    else if ((!process->flushed_queue || process->flushed_queue == node->queue) &&
             explains(process->flushed.time_ns, turn_ns, node->start_ns))
        moment_fold(own, &process->flushed, process->columns);
}

/* A device that has never run two kernels at once is taken not to. */
static void take_turns(struct model_process *process, struct node *node, struct moment *other) {
    uint64_t device = device_of(process, node);
    if (g_array_index(process->history->overlaps, bool, device)) return;
    struct node **last = &process->last_kernels[device];
    if (*last && ((*last)->queue != node->queue || process->queues[node->queue].out_of_order)) {
        struct moment end = (*last)->moment;
        for (unsigned i = 0; i < process->columns; i++)
            if (process->model->columns[i].assumption == ASSUME_OVERLAP)
                end.shift_ns[i] = -HUGE_VAL;
        moment_fold(other, &end, process->columns);
    }
    node_set(process, last, node);
}

static void hide_work(struct model_process *process, struct node *node,
                      const struct model_site *site) {
    int64_t end_ns = node->moment.time_ns;
    for (unsigned i = 0; i < process->columns; i++) {
        double kept = 1 - site->cuts[i].work;
        if (site->site->kernel)
            credit_add(&process->kernels, i,
                       kept * (double)(end_ns - MAX(node->start_ns, process->transfers_end_ns)));
        else
            node->moment.shift_ns[i] -=
                hidden_ns(process, i, kept * site->cuts[i].hidden, node->start_ns, end_ns);
    }
    int64_t *latest_ns = site->site->kernel ? &process->kernels_end_ns : &process->transfers_end_ns;
    *latest_ns = MAX(*latest_ns, end_ns);
}

void command_resolve(struct model_process *process, struct node *node) {
    struct model_site *site = &process->sites[node->site];
    struct moment own = node->moment, other = NO_MOMENT, *moment = &node->moment;
    bool is_kernel = site->site->kernel,
         is_work = op_is_command(site->site->op) && site->site->op != OP_MARKER;
    node_fold_needs(process, node, &other);
    if (node->is_timed) {
        if (is_kernel) take_turns(process, node, &other);
        find_hindrance(process, node, &own, &other);
    } else if (is_work) {
        node->start_ns = MAX(own.time_ns + process->launching[0].usual_ns,
                             other.time_ns + process->launching[1].usual_ns);
    } else {
        node->start_ns = MAX(own.time_ns, other.time_ns);
    }
    /* A driver compiles for a first launch when its turn has come. */
    bool is_first = is_kernel && site->builds_seen != process->builds + 1;
    site->builds_seen = process->builds + 1;
    struct junction junction = junction_at(node->start_ns, own.time_ns, other.time_ns,
                                           process->launching, is_first || !node->is_timed);
    bool takes_other = false;
    for (unsigned i = 0; i < process->columns; i++) {
        const struct cut *cut = &site->cuts[i];
        double own_ns = edge_shift_ns(junction.own, own.shift_ns[i], cut->latency);
        double other_ns = edge_shift_ns(junction.other, other.shift_ns[i], cut->latency);
        if (!i) takes_other = junction_takes_other(&junction, own_ns, other_ns);
        moment->shift_ns[i] = MAX(own_ns, other_ns) - junction.shared_ns * cut->stall;
    }
    moment->time_ns = node->start_ns;
    moment->work = is_work ? node->site : other.work;
    add_segment(process, moment, takes_other ? &other : &own,
                (struct segment){is_work ? SEGMENT_COMMAND : SEGMENT_MARKER, .site = node->site});

    moment->time_ns = clock_bounded_ns(moment->time_ns + node->run_ns);
    for (unsigned i = 0; i < process->columns; i++)
        moment->shift_ns[i] -= (double)node->run_ns * site->cuts[i].work;
    process->model->saved_ns += (double)node->run_ns * site->cuts[0].work;
    if (!is_work) return;
    if (process->hides) hide_work(process, node, site);
    node_set(process, &process->recent[process->commands++ % RECENT_COMMANDS], node);
}
