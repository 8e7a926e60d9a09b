#include "preload/host/account.h"

#include <sys/param.h>

enum {
    SLACK_PERIODS = 2, /* by which a state's samples may differ from its measured time */
    CORRECTION = 8,    /* within that, each sample makes up for this fraction of the difference */
    /* Time that no observation comes for is given out after this long. A timer on a CPU clock fires
     * only at the kernel's tick. */
    PATIENCE_PERIODS = 8,
    MIN_PATIENCE_NS = 25000000,
    MAX_JOINED_NS = 100000000,
};

/* ---- Giving out. ---- */

static void emit_open(struct account *account) {
    if (account->open.duration_ns) account->emit(account, &account->open);
    account->open.duration_ns = 0;
}

/* Gives out the next stretch of the thread's time. */
static void give(struct account *account, enum host_state state, struct observation seen,
                 int64_t amount_ns) {
    if (amount_ns <= 0) return;
    account->owed_ns[state] -= amount_ns;
    if (state == HOST_RUNNING && seen.in_kernel) state = HOST_KERNEL;
    if (account->has_no_stacks) seen = (struct observation){.time_ns = seen.time_ns};

    struct host_sample_record *open = &account->open;
    if (open->state != state) emit_open(account);
    uint64_t end_ns = host_sample_end_ns(&account->open) + (uint64_t)amount_ns;
    uint64_t time_ns = MAX(seen.time_ns, open->time_ns);
    *open = (struct host_sample_record){.time_ns = time_ns,
                                        .duration_ns = open->duration_ns + (uint64_t)amount_ns,
                                        .state = state,
                                        .stack = seen.in_call ? 0 : seen.stack,
                                        .in_call = seen.in_call,
                                        .to_end_ns = (int64_t)(end_ns - time_ns)};
    bool may_go_on = state == HOST_BLOCKED || account->has_no_stacks;
    if (!may_go_on || open->duration_ns >= MAX_JOINED_NS) emit_open(account);
}

static int64_t corrected(int64_t nominal_ns, int64_t owed_ns, int64_t period_ns) {
    int64_t amount_ns = nominal_ns + (owed_ns - nominal_ns) / CORRECTION;
    int64_t slack_ns = SLACK_PERIODS * period_ns;
    return MIN(MAX(amount_ns, owed_ns - slack_ns), owed_ns + slack_ns);
}

static int64_t patience_ns(const struct sighting *look) {
    return MAX((int64_t)look->period_ns * PATIENCE_PERIODS, MIN_PATIENCE_NS);
}

/* The fresh observations share the CPU time, and the waits for a core once those add up. */
static void give_to_running(struct account *account, const struct sighting *look) {
    int64_t count = account->fresh_count, nominal_ns = 0;
    for (int i = 0; i < count; i++) nominal_ns += account->fresh[i].period_ns ?: look->period_ns;
    int64_t cpu_ns = corrected(nominal_ns, account->owed_ns[HOST_RUNNING], nominal_ns / count);
    int64_t wait_ns = account->owed_ns[HOST_PREEMPTED];
    for (int i = 0; i < count; i++) {
        if (wait_ns > look->period_ns)
            give(account, HOST_PREEMPTED, account->fresh[i], wait_ns / count);
        give(account, HOST_RUNNING, account->fresh[i], cpu_ns / count);
    }
    account->fresh_count = 0;
}

/* What stands in for a snapshot that did not come. The latest stack holds for a while, and longer
 * where snapshots have been rare before it, as in a loop of long system calls. */
static struct observation guess_running(const struct account *account, const struct sighting *look,
                                        struct observation seen) {
    uint64_t limit_ns =
        MAX((uint64_t)look->period_ns * PATIENCE_PERIODS, 4 * account->earlier_unseen_ns);
    struct observation latest =
        account->unseen_ns <= limit_ns ? account->running : (struct observation){0};
    return (struct observation){.time_ns = look->time_ns,
                                .stack = latest.stack,
                                .in_call = seen.is_early ? latest.in_call : seen.in_call,
                                .in_kernel = look->misses_kernel};
}

static void give_up_waiting(struct account *account, int64_t above_ns) {
    static const enum host_state states[] = {HOST_RUNNING, HOST_PREEMPTED, HOST_BLOCKED};
    for (size_t i = 0; i < sizeof states / sizeof *states; i++) {
        int64_t left_ns = (int64_t)(account->last.time_ns - host_sample_end_ns(&account->open));
        struct observation seen = states[i] == HOST_BLOCKED ? account->blocked : account->running;
        if (!seen.time_ns) seen.time_ns = account->last.time_ns;
        if (account->owed_ns[states[i]] <= above_ns) continue;
        emit_open(account);
        give(account, states[i], seen, MIN(account->owed_ns[states[i]], left_ns));
        emit_open(account);
    }
}

void account_flush(struct account *account) {
    give_up_waiting(account, 0);
    emit_open(account);
}

/* ---- Measuring. ---- */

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
        account->advanced_ns += wait_ns;
    } else {
        /* The scheduler has now counted the wait, which may be longer than it seemed. */
        int64_t overlap_ns = MIN(account->advanced_ns, cpu_ns + wait_ns - wall_ns);
        wait_ns -= MAX(MAX(MIN(account->waiting_ns, wait_ns), overlap_ns), 0);
        account->waiting_ns = account->advanced_ns = 0;
    }
    /* Until a thread that was woken gets a core, it stands where it blocked and counts as such. */
    if (last->kind != SEEN_RUNNABLE && look->runs > last->runs)
        wait_ns -= MAX(wait_ns / (int64_t)(look->runs - last->runs), wait_ns - (wall_ns - cpu_ns));
    account->owed_ns[HOST_RUNNING] += cpu_ns;
    account->owed_ns[HOST_PREEMPTED] += wait_ns;
    account->owed_ns[HOST_BLOCKED] += wall_ns - cpu_ns - wait_ns;

    uint64_t since_ns = look->time_ns - MIN(account->running.time_ns, look->time_ns);
    account->unseen_ns = MIN(account->unseen_ns + (uint64_t)MAX(cpu_ns, 0), since_ns);
}

void account_add_running(struct account *account, struct observation seen) {
    if (account->fresh_count == ACCOUNT_SNAPSHOTS) account->fresh_count--;
    account->fresh[account->fresh_count++] = account->running = seen;
    account->earlier_unseen_ns = account->unseen_ns;
    account->unseen_ns = 0;
}

/* Without privilege, a snapshot that is overdue has fallen in the kernel. */
static bool needs_guess(const struct account *account, const struct sighting *look) {
    if (account->fresh_count || look->kind != SEEN_RUNNABLE) return false;
    if (look->misses_kernel) return account->unseen_ns > look->period_ns * 9ULL / 8;
    return account->has_no_stacks || account->owed_ns[HOST_RUNNING] > patience_ns(look);
}

bool account_add_look(struct account *account, const struct sighting *look,
                      struct observation seen) {
    if (!account->last.time_ns) {
        account->last = *look;
        account->open.time_ns = look->time_ns;
    }
    if (look->time_ns < account->last.time_ns) return false;
    int64_t wall_ns = (int64_t)(look->time_ns - account->last.time_ns);
    measure(account, look);

    if (look->kind != SEEN_STILL_BLOCKED && account->last.kind != SEEN_RUNNABLE) {
        /* After a late look, the call that it was blocked in is owed its part. */
        int64_t excess_ns =
            account->owed_ns[HOST_BLOCKED] - SLACK_PERIODS * (int64_t)look->period_ns;
        give(account, HOST_BLOCKED, account->blocked,
             look->kind == SEEN_BLOCKED ? excess_ns / 2 : excess_ns);
        if (!account->has_no_stacks) emit_open(account);
    }
    bool guesses = needs_guess(account, look);
    if (guesses) account->fresh[account->fresh_count++] = guess_running(account, look, seen);
    if (account->fresh_count) give_to_running(account, look);
    if (look->kind == SEEN_BLOCKED) account->blocked = seen;
    if (look->kind != SEEN_RUNNABLE) {
        account->blocked.time_ns = look->time_ns;
        int64_t nominal_ns = look->kind == SEEN_BLOCKED ? MIN(wall_ns, look->period_ns) : wall_ns;
        give(account, HOST_BLOCKED, account->blocked,
             corrected(nominal_ns, account->owed_ns[HOST_BLOCKED], look->period_ns));
    }
    account->last = *look;
    give_up_waiting(account, 2 * patience_ns(look));
    bool is_behind = look->misses_kernel && account->owed_ns[HOST_RUNNING] > look->period_ns;
    return account->has_no_stacks || look->kind == SEEN_STILL_BLOCKED ||
           (look->kind == SEEN_RUNNABLE && !guesses && !is_behind);
}
