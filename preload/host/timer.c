#include "preload/host/timer.h"

#include "preload/base/tracer.h"
#include "probe/memory/peek.h"
#include "probe/probe.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Unlike a real-time signal, this one is ignored by default. So it cannot kill a program that
 * resets all its handlers. */
#define SIGNAL SIGURG

enum { CELLS = 16, LASTING_CELLS = 1024, CELLS_PER_HALVING = 128 };

/* The kernel checks a CPU timer only at its tick. One this short expires at each tick that finds
 * the thread running, whereas a longer one would slight the code that follows a sleep. */
enum { INTERVAL_NS = 10000 };

/* A queue from the handler to the sampler. It is never unmapped, since a signal may be under way.
 */
struct timer {
    struct timer *next; /* in the list of all; constant */
    _Atomic pid_t tid;  /* 0: not in use */
    int id;
    uint32_t capacity, tick_ns, period_ns;
    _Atomic uint64_t unseen_ns; /* since the latest snapshot */
    _Atomic uint32_t head, tail, lost;
    struct cell {
        struct sighting seen;
        uint8_t stack[SNAPSHOT_BYTES];
    } cells[];
};

static struct timer *_Atomic timers;

static void read_registers(const ucontext_t *context, struct sighting *seen) {
#if defined(__x86_64__) && defined(__LP64__)
    const greg_t *registers = context->uc_mcontext.gregs;
    seen->pc = (uintptr_t)registers[REG_RIP];
    seen->sp = (uintptr_t)registers[REG_RSP];
    seen->bp = (uintptr_t)registers[REG_RBP];
    /* The signal has waited for a system call to return, which leaves its address in rcx. */
    if (registers[REG_RCX] == registers[REG_RIP]) seen->kind = SEEN_IN_KERNEL;
#else
    (void)context, (void)seen;
#endif
}

static void take_snapshot(struct timer *timer, int overruns, const ucontext_t *context) {
    uint32_t tail = timer->tail, waiting = tail - timer->head;
    /* A long system call holds the signal back over many ticks. */
    timer->unseen_ns += MAX(timer->tick_ns, (uint64_t)overruns * INTERVAL_NS);
    uint64_t due_ns = (uint64_t)timer->period_ns << waiting / CELLS_PER_HALVING;
    if (timer->unseen_ns + timer->tick_ns / 2 < due_ns) return;
    uint64_t period_ns = atomic_exchange(&timer->unseen_ns, 0);
    if (waiting == timer->capacity) {
        timer->lost++;
        return;
    }
    struct cell *cell = &timer->cells[tail % timer->capacity];
    struct sighting *seen = &cell->seen;
    *seen = (struct sighting){.tid = timer->tid,
                              .time_ns = sighting_now_ns(),
                              .period_ns = (uint32_t)MIN(period_ns, UINT32_MAX)};
    read_registers(context, seen);
    /* The stack of any thread but the first ends at its descriptor. */
    size_t size = MIN((uintptr_t)pthread_self() - seen->sp, SNAPSHOT_BYTES);
    seen->stack_size = (uint32_t)peek_memory(seen->tid, seen->sp, cell->stack, size);
    timer->tail = tail + 1; /* publishes the cell to timer_drain() */
}

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)number;
    PRESERVE_ERRNO;
    for (struct timer *timer = timers; timer && info->si_code == SI_TIMER; timer = timer->next)
        if (timer == info->si_value.sival_ptr && timer->tid == gettid())
            take_snapshot(timer, info->si_overrun, context);
}

bool timer_has_signal(void) {
    struct sigaction action;
    return sigaction(SIGNAL, NULL, &action) == 0 && action.sa_sigaction == on_signal;
}

bool timer_take_signal(void) {
    struct sigaction action;
    if (sigaction(SIGNAL, NULL, &action) != 0) return false;
    if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) return timer_has_signal();
    action = (struct sigaction){.sa_sigaction = on_signal,
                                .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&action.sa_mask); /* no handler of the program's can jump out of this one */
    return sigaction(SIGNAL, &action, NULL) == 0;
}

bool timer_is_blocked_in(pid_t tid) {
    char status[16384];
    probe_read_file(getpid(), tid, "status", status, sizeof status);
    const char *mask = strstr(status, "\nSigBlk:");
    return !mask || strtoull(mask + strlen("\nSigBlk:"), NULL, 16) >> (SIGNAL - 1) & 1;
}

static struct timer *unused_timer(uint32_t capacity) {
    for (struct timer *timer = timers; timer; timer = timer->next)
        if (!timer->tid && timer->capacity == capacity) return timer;
    struct timer *timer =
        mmap(NULL, sizeof *timer + capacity * sizeof *timer->cells, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (timer == MAP_FAILED) return NULL;
    timer->capacity = capacity;
    timer->next = timers;
    timers = timer;
    return timer;
}

/* The system calls are made directly, since before glibc 2.34 their wrappers are in librt. */
struct timer *timer_start(pid_t tid, uint32_t period_ns, bool lasts) {
    struct timer *timer = unused_timer(lasts ? LASTING_CELLS : CELLS);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SIGNAL,
                             .sigev_value.sival_ptr = timer,
                             ._sigev_un._tid = tid};
    if (!timer || syscall(SYS_timer_create, probe_cpu_clock(tid), &event, &timer->id) != 0)
        return NULL;
    timer->head = timer->tail;
    struct timespec tick = {0}, interval = {0, INTERVAL_NS};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    timer->tick_ns = (uint32_t)tick.tv_nsec;
    timer->period_ns = MAX(period_ns, timer->tick_ns);
    timer->unseen_ns = 0;
    timer->tid = tid;
    syscall(SYS_timer_settime, timer->id, 0, &(struct itimerspec){interval, interval}, NULL);
    return timer;
}

void timer_stop(struct timer *timer) {
    if (!timer) return;
    syscall(SYS_timer_delete, timer->id);
    timer->tid = 0;
}

uint32_t timer_drain(struct timer *timer, uint64_t until_ns, sighting_sink *sink, void *context) {
    if (!timer) return 0;
    for (; timer->head != timer->tail; timer->head++) {
        const struct cell *cell = &timer->cells[timer->head % timer->capacity];
        if (cell->seen.time_ns > until_ns) break;
        sink(context, &cell->seen, cell->stack);
    }
    return atomic_exchange(&timer->lost, 0);
}

/* A child has none of the kernel's timers. */
void timers_after_fork(void) {
    for (struct timer *timer = timers; timer; timer = timer->next) timer->tid = 0;
}
