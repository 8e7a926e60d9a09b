#include "launcher/early.h"

#include "launcher/text.h"
#include "probe/memory/peek.h"
#include "probe/perf.h"
#include "probe/probe.h"
#include "probe/python/scripts.h"
#include "probe/spool.h"
#include "probe/trial.h"

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    SCAN_PERIOD_NS = 10000000, /* for new threads and processes */
    IDLE_PERIOD_NS = 50000000, /* the same, while the tracer has taken over in all */
    /* A process's rate is halved each time that its spool has grown by so much. A round of looks
     * counts as well, so that a shell which only waits is soon left in peace. */
    BYTES_PER_HALVING = 8 << 20,
    BYTES_PER_ROUND = 2048,
    MAX_PERIOD_NS = 2000000000,
    OTHER_STACK_BYTES = 16 << 10, /* only the main thread's stack has an end that stops a copy */
};

struct task {
    struct task *next;
    struct probe probe;
    struct perf perf;
    bool tried_perf;
};

struct process {
    struct process *next;
    pid_t pid;
    int spool; /* -1 once the watch is over */
    bool is_over;
    struct task *tasks;
    uint32_t period_ns;
    uint64_t due_ns, bytes;
    struct script_reader *python;
    uint32_t frame_count;
};

static struct {
    const struct settings *settings;
    struct process *processes;
    pthread_t thread;
    bool has_thread;
    sem_t stop;
} early;

/* ---- One process. ---- */

static void add(void *context, const struct sighting *seen, const uint8_t *bytes) {
    struct process *process = context;
    process->bytes += sizeof *seen + seen->stack_size;
    process->is_over = process->is_over || !spool_add(process->spool, seen, bytes);
}

static uint32_t add_frame(void *context, const struct frame_text *text) {
    struct process *process = context;
    spool_pack_frame(text, add, process);
    return ++process->frame_count;
}

static void add_scripts(struct process *process, const struct sighting *look) {
    static struct scripts scripts;
    if (!process->python) return;
    scripts_read(process->python, look->tid, early.settings->stack_depth, &scripts);
    struct sighting seen = {.tid = look->tid, .kind = SEEN_SCRIPTS, .time_ns = look->time_ns};
    seen.stack_size = offsetof(struct scripts, numbers) + scripts.count * sizeof *scripts.numbers;
    if (scripts.count) add(process, &seen, (const uint8_t *)&scripts);
}

static bool look_at(struct process *process, struct task *task) {
    static uint8_t stack[SPOOL_MAX_STACK];
    if (!probe_look(&task->probe)) return false;
    struct sighting look = task->probe.last;
    look.period_ns = process->period_ns;
    look.misses_kernel = task->perf.misses_kernel;
    if (look.kind != SEEN_STILL_BLOCKED) {
        add_scripts(process, &look);
        look.lost = perf_drain(&task->perf, look.tid, add, process);
    }
    if (look.kind == SEEN_BLOCKED) {
        size_t size = look.tid == process->pid ? sizeof stack : OTHER_STACK_BYTES;
        look.stack_size = (uint32_t)peek_memory(look.tid, look.sp, stack, size);
        if (probe_has_run(&task->probe)) look.kind = SEEN_RUNNABLE;
    }
    add(process, &look, stack);
    if (look.kind == SEEN_RUNNABLE && early.settings->host_mode == SAMPLING_PERF &&
        !task->tried_perf) {
        perf_open(&task->perf, look.tid, process->period_ns);
        task->tried_perf = true;
    }
    return true;
}

static void drop_task(struct task **link) {
    struct task *task = *link;
    *link = task->next;
    perf_close(&task->perf);
    probe_close(&task->probe);
    free(task);
}

static void drop_python(struct process *process) {
    if (process->python) cache_clear(&process->python->cache);
    free(process->python);
    process->python = NULL;
}

static void end_watch(struct process *process) {
    while (process->tasks) drop_task(&process->tasks);
    if (process->spool >= 0) close(process->spool);
    process->spool = -1;
    drop_python(process);
}

static void halve_rate(struct process *process) {
    process->bytes = 0;
    process->is_over |= process->period_ns > MAX_PERIOD_NS / 2;
    process->period_ns *= 2;
    for (struct task *task = process->tasks; task; task = task->next) {
        perf_close(&task->perf);
        task->tried_perf = false;
    }
}

static void look_at_all(struct process *process) {
    for (struct task **link = &process->tasks; *link;) {
        if (look_at(process, *link))
            link = &(*link)->next;
        else
            drop_task(link);
    }
    process->due_ns = sighting_now_ns() + probe_pause_ns(process->period_ns);
    if ((process->bytes += BYTES_PER_ROUND) > BYTES_PER_HALVING) halve_rate(process);
    if (process->is_over) end_watch(process);
}

/* ---- Finding threads and processes. ---- */

static void add_process(pid_t pid) {
    struct process **link = &early.processes;
    while (*link && (*link)->pid != pid) link = &(*link)->next;
    if (*link || !(*link = malloc(sizeof **link))) return;
    **link = (struct process){.pid = pid,
                              .spool = spool_create(pid),
                              .period_ns = settings_host_period_ns(early.settings)};
}

static void add_children(pid_t pid, pid_t tid) {
    char text[4096], *rest = text;
    probe_read_file(pid, tid, "children", text, sizeof text);
    for (long child; (child = strtol(rest, &rest, 10)) && *rest;) add_process((pid_t)child);
}

static void add_task(void *context, int tid) {
    struct process *process = context;
    add_children(process->pid, tid);
    struct task **link = &process->tasks;
    while (*link && (*link)->probe.last.tid != tid) link = &(*link)->next;
    if (!*link && (*link = malloc(sizeof **link)))
        **link = (struct task){.probe = probe_of(process->pid, tid)};
}

/* The anchor comes with the tracer's constructor, and goes with exec. */
static void find_python(struct process *process) {
    struct python_anchor anchor;
    if (!scripts_find_anchor(process->pid, &anchor)) return drop_python(process);
    if (!process->python && !(process->python = calloc(1, sizeof *process->python))) return;
    process->python->anchor = anchor;
    process->python->define = add_frame;
    process->python->context = process;
    process->python->peeker.tid = process->pid;
    process->python->peeker.is_foreign = true;
}

/* Returns false if the process has gone. */
static bool scan_process(struct process *process) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", process->pid);
    int tasks = open(path, O_RDONLY | O_CLOEXEC);
    if (tasks < 0) return false;
    if (process->spool >= 0) {
        probe_list(tasks, add_task, process);
        find_python(process);
    } else {
        add_children(process->pid, process->pid);
    }
    close(tasks);
    return true;
}

static void drop_process(struct process **link) {
    struct process *process = *link;
    *link = process->next;
    end_watch(process);
    free(process);
}

static void scan(void) {
    add_children(getpid(), getpid());
    for (struct process **link = &early.processes; *link;) {
        if (scan_process(*link))
            link = &(*link)->next;
        else
            drop_process(link);
    }
}

/* Returns when something is next to be done. */
static uint64_t do_what_is_due(uint64_t *scanned_ns) {
    uint64_t now_ns = sighting_now_ns();
    if (now_ns - *scanned_ns >= SCAN_PERIOD_NS) {
        scan();
        *scanned_ns = now_ns;
    }
    uint64_t next_ns = *scanned_ns + IDLE_PERIOD_NS;
    for (struct process *process = early.processes; process; process = process->next) {
        if (process->spool < 0) continue;
        /* Those that are nearly due come along, which saves wake-ups. */
        if (process->due_ns <= now_ns + process->period_ns / 4) look_at_all(process);
        next_ns = MIN(next_ns, MIN(process->due_ns, *scanned_ns + SCAN_PERIOD_NS));
    }
    return next_ns;
}

static void *early_main(void *unused) {
    prctl(PR_SET_TIMERSLACK, 1);
    struct timespec until;
    uint64_t scanned_ns = 0;
    do {
        uint64_t next_ns = do_what_is_due(&scanned_ns);
        until = (struct timespec){(time_t)(next_ns / 1000000000), (long)(next_ns % 1000000000)};
    } while (sem_clockwait(&early.stop, CLOCK_MONOTONIC, &until) != 0);
    while (early.processes) drop_process(&early.processes);
    return unused;
}

bool early_prepare(const struct settings *settings) {
    early.settings = settings;
    unsetenv(SPOOL_VARIABLE);
    if (!settings->host_rate ||
        !trial_passes(&(struct sampling_record){.mode = settings->host_mode}))
        return false;
    setenv(SPOOL_VARIABLE, text_of("%d", getpid()), true);
    return true;
}

void early_start(void) {
    sigset_t all, before;
    sigfillset(&all);
    sem_init(&early.stop, false, 0);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    early.has_thread = pthread_create(&early.thread, NULL, early_main, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void early_stop(void) {
    if (!early.has_thread) return;
    sem_post(&early.stop);
    pthread_join(early.thread, NULL);
    early.has_thread = false;
}
