#include "preload/host/account.h"

#include <string.h>
#include <sys/param.h>

enum {
    SLACK_PERIODS = 2,
    /* A snapshot stands for so much CPU time at most. A timer fires only at the kernel's tick. */
    STALE_PERIODS = 8,
    MIN_STALE_NS = 25000000,
    MAX_JOINED_NS = 100000000,
};

void account_flush(struct account *account) {
    if (account->open.duration_ns) account->emit(account, &account->open);
    account->open.duration_ns = 0;
}

/* Gives out the next stretch of the thread's time. */
static void add_sample(struct account *account, enum host_state state, struct whereabouts found,
                       uint64_t duration_ns) {
    struct host_sample_record *open = &account->open;
    if (account->has_no_stacks) found = (struct whereabouts){0};
    uint32_t stack = found.in_call ? 0 : found.stack;
    if (open->state != state || open->stack != stack || open->in_call != found.in_call)
        account_flush(account);
    *open = (struct host_sample_record){.time_ns = open->time_ns + duration_ns,
                                        .duration_ns = open->duration_ns + duration_ns,
                                        .state = state,
                                        .stack = stack,
                                        .in_call = found.in_call};
    bool joins = state == HOST_BLOCKED || account->has_no_stacks;
    if (!joins || open->duration_ns >= MAX_JOINED_NS) account_flush(account);
}

static uint64_t stale_ns(const struct sighting *look) {
    return MAX((uint64_t)look->period_ns * STALE_PERIODS, MIN_STALE_NS);
}

/* After a late look, each snapshot that was taken meanwhile gets its part. */
static void pay(struct account *account, const struct sighting *look, enum host_state state,
                uint64_t amount_ns) {
    account->owed_ns[state] -= (int64_t)amount_ns;
    if (state == HOST_BLOCKED) {
        add_sample(account, state, account->blocked, amount_ns);
        return;
    }
    /* A snapshot that is overdue fell in the kernel. */
    bool was_dropped = look->misses_kernel && account->unsampled_ns > look->period_ns * 9ULL / 8;
    uint64_t parts = MAX(MIN(account->new_snapshots, amount_ns / look->period_ns), 1);
    for (; parts; parts--) {
        struct whereabouts found = account->running[parts - 1];
        if (!found.is_current && account->unsampled_ns > stale_ns(look)) found.stack = 0;
        bool in_kernel = state == HOST_RUNNING && (found.in_kernel || was_dropped);
        add_sample(account, in_kernel ? HOST_KERNEL : state, found, amount_ns / parts);
        amount_ns -= amount_ns / parts;
    }
}

/* Notes what each state is owed for the time since the previous look. */
static void measure(struct account *account, const struct sighting *look) {
    const struct sighting *last = &account->last;
    int64_t wall_ns = (int64_t)(look->time_ns - last->time_ns);
    int64_t cpu_ns = (int64_t)(look->cpu_ns - last->cpu_ns);
    int64_t wait_ns = (int64_t)(look->wait_ns - last->wait_ns);
    if (look->kind == SEEN_RUNNABLE && last->kind == SEEN_RUNNABLE && look->runs == last->runs) {
        /* It cannot have blocked. It is still waiting for a core, or a hypervisor took that. */
        wait_ns = wall_ns - cpu_ns;
        account->waiting_ns = (cpu_ns ? 0 : account->waiting_ns) + wait_ns;
    } else {
        wait_ns -= MAX(MIN(account->waiting_ns, wait_ns), 0);
        account->waiting_ns = 0;
    }
    /* Until a thread that was woken gets a core, it stands where it blocked and counts as such. */
    if (last->kind != SEEN_RUNNABLE && look->runs > last->runs)
        wait_ns -= MAX(wait_ns / (int64_t)(look->runs - last->runs), wait_ns - (wall_ns - cpu_ns));
    account->owed_ns[HOST_RUNNING] += cpu_ns;
    account->owed_ns[HOST_PREEMPTED] += wait_ns;
    account->owed_ns[HOST_BLOCKED] += wall_ns - cpu_ns - wait_ns;

    uint64_t ran_ns = (uint64_t)MAX(cpu_ns, 0);
    ran_ns += account->new_snapshots ? 0 : account->unsampled_ns;
    account->unsampled_ns = MIN(ran_ns, look->time_ns - MIN(account->snapshot_ns, look->time_ns));
}

void account_add_snapshot(struct account *account, uint64_t time_ns, struct whereabouts found) {
    memmove(account->running + 1, account->running, sizeof account->running - sizeof found);
    account->running[0] = found;
    account->snapshot_ns = time_ns;
    account->new_snapshots = MIN(account->new_snapshots + 1, ACCOUNT_SNAPSHOTS);
}

void account_set_running(struct account *account, uint32_t stack, bool in_call) {
    for (size_t i = 0; i < ACCOUNT_SNAPSHOTS; i++)
        account->running[i] =
            (struct whereabouts){stack, in_call, account->running[i].in_kernel, .is_current = true};
}

void account_drop_stacks(struct account *account) {
    account->has_no_stacks = true;
}

void account_add_look(struct account *account, const struct sighting *look) {
    if (!account->last.time_ns) {
        account->last = *look;
        account->open.time_ns = look->time_ns;
    }
    if (look->time_ns <= account->last.time_ns) return;
    uint64_t left_ns = look->time_ns - account->last.time_ns;
    enum host_state found = look->kind == SEEN_RUNNABLE ? HOST_RUNNING : HOST_BLOCKED;
    /* A thread's first snapshot is worth waiting for. */
    bool is_new = !account->snapshot_ns && !account->unsampled_ns && !account->has_no_stacks;
    if (found == HOST_RUNNING && is_new && left_ns < stale_ns(look)) return;

    int64_t earlier_ns = look->cpu_ns > account->last.cpu_ns ? account->owed_ns[HOST_BLOCKED] : 0;
    measure(account, look);
    static const enum host_state states[] = {HOST_BLOCKED, HOST_PREEMPTED, HOST_RUNNING};
    for (size_t i = 0; i < sizeof states / sizeof *states; i++) {
        int64_t owed_ns = account->owed_ns[states[i]];
        /* What seems blocked may be a wait for a core that is still going on. */
        if (states[i] == HOST_BLOCKED && account->last.kind == SEEN_RUNNABLE)
            owed_ns = MIN(owed_ns, earlier_ns);
        if (states[i] == found || owed_ns <= (int64_t)look->period_ns * SLACK_PERIODS) continue;
        uint64_t amount_ns = MIN((uint64_t)owed_ns, left_ns);
        if (amount_ns) pay(account, look, states[i], amount_ns);
        left_ns -= amount_ns;
    }
    if (left_ns) pay(account, look, found, left_ns);
    account->last = *look;
    account->new_snapshots = 0;
}
