#include "analyzer/explain/loop.h"

#include <string.h>

static void note_start(struct phases *phases, uint64_t iteration, uint64_t time_ns) {
    if (!iteration) *phases = (struct phases){.stride = 1};
    if (phases->start_count == MAX_ITERATION_STARTS && iteration % phases->stride == 0) {
        for (size_t i = 0; i < MAX_ITERATION_STARTS / 2; i++)
            phases->starts_ns[i] = phases->starts_ns[2 * i];
        phases->start_count /= 2;
        phases->stride *= 2;
    }
    if (iteration % phases->stride == 0) phases->starts_ns[phases->start_count++] = time_ns;
}

static void start_iteration(struct loop *loop, const struct breakdown *breakdown, uint32_t thread) {
    struct iteration *start = &loop->last;
    start->iteration++;
    start->time_ns = breakdown->now_ns;
    start->commands = loop->commands;
    memcpy(start->part_ns, breakdown->part_ns, sizeof start->part_ns);
    /* The first iterations belong to start-up for as long as each compiles something. */
    if (start->iteration == 1 ||
        (loop->warming_up && start->iteration == loop->first.iteration + 1 &&
         start->iteration <= loop->head.count / 2))
        loop->first = *start;
    note_start(&loop->starts, start->iteration - loop->first.iteration, start->time_ns);
    struct loop_thread *starts = &loop->threads[thread];
    if (starts->iterations.first < loop->first.iteration)
        *starts =
            (struct loop_thread){.first_ns = start->time_ns, .iterations.first = start->iteration};
    starts->iterations.last = start->iteration;
    starts->count++;
    starts->last_ns = start->time_ns;
    loop->warming_up = false;
    loop->is_running = start->iteration < loop->head.count;
}

void loop_take(struct loop *loop, const struct breakdown *breakdown, enum role role,
               const struct event *event) {
    if (!role) return;
    uint64_t *wait_end_ns = &loop->threads[event->thread].wait_end_ns;
    if (role == ROLE_ENDS) {
        *wait_end_ns = event->end_ns;
    } else if (role == ROLE_STARTS ||
               (event->start_ns >= *wait_end_ns && loop->last.iteration < loop->head.count)) {
        start_iteration(loop, breakdown, event->thread);
        *wait_end_ns = UINT64_MAX;
    }
}

/* Threads that run the loop side by side each have iterations of their own. Threads that follow one
 * another, such as one for each job, share theirs. */
static void tell_threads_apart(const struct loop *loop, struct phases *phases) {
    const struct range steady = {loop->first.iteration, loop->last.iteration};
    uint64_t threads = 0, periods = 0, periods_ns = 0;
    for (uint32_t id = 0; id < loop->thread_count; id++) {
        const struct loop_thread *starts = &loop->threads[id];
        if (starts->count < LEAST_ITERATIONS - 1 || !range_is_beside(starts->iterations, steady))
            continue;
        threads++;
        periods += starts->count - 1;
        periods_ns += starts->last_ns - starts->first_ns;
    }
    if (threads < 2) return;
    phases->threads = threads;
    phases->iterations = (phases->iterations + threads / 2) / threads;
    phases->iteration_ns = periods_ns / periods;
}

struct phases loop_phases(const struct loop *loop, uint64_t start_ns, uint64_t work_end_ns,
                          uint64_t end_ns) {
    const struct iteration *first = &loop->first, *last = &loop->last;
    uint64_t periods = last->iteration - first->iteration;
    if (!periods || last->time_ns == first->time_ns) return (struct phases){0};
    struct phases phases = loop->starts;
    phases.head = loop->head.site;
    phases.iterations = periods + 1;
    phases.threads = 1;
    phases.iteration_ns = (last->time_ns - first->time_ns) / periods;
    phases.startup_ns = first->time_ns - start_ns;
    phases.commands = last->commands - first->commands;
    tell_threads_apart(loop, &phases);
    for (int part = 0; part < PART_COUNT; part++)
        phases.part_ns[part] = last->part_ns[part] - MIN(first->part_ns[part], last->part_ns[part]);
    uint64_t steady_end_ns =
        last->time_ns + overlap_ns(last->time_ns, last->time_ns + phases.iteration_ns, start_ns,
                                   MIN(work_end_ns, end_ns));
    phases.steady_ns = steady_end_ns - first->time_ns;
    phases.teardown_ns = end_ns - MIN(end_ns, steady_end_ns);
    return phases;
}
