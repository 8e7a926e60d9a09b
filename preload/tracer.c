#include "preload/tracer.h"

#include "format/identity.h"
#include "preload/call.h"
#include "preload/definitions.h"
#include "preload/ending.h"
#include "preload/mpi/mpi.h"
#include "preload/opencl/buffers.h"
#include "preload/opencl/layer.h"
#include "preload/opencl/queues.h"
#include "preload/output/collector.h"
#include "preload/output/run.h"
#include "preload/output/writer.h"
#include "preload/python/python.h"
#include "preload/regions/regions.h"
#include "preload/stack/modules.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

struct tracer tracer;
static struct lock starting;
static struct stat first_stderr;

static void note_start_time(void) {
    tracer.start_ns = clock_read_ns(CLOCK_MONOTONIC);
    tracer.start_unix_ns = clock_read_ns(CLOCK_REALTIME);
}

/* From the constructor, or from a call that another library's constructor makes before it. */
static void note_origin(void) {
    if (tracer.start_ns) return;
    note_start_time();
    if (!getcwd(tracer.start_folder, sizeof tracer.start_folder)) tracer.start_folder[0] = '\0';
    fstat(STDERR_FILENO, &first_stderr);
}

/* Runs in every process that inherits LD_PRELOAD, so it does as little as it can. */
__attribute__((constructor)) static void load(void) {
    int saved_errno = errno;
    note_origin();
    ending_load();
    layer_announce();
    regions_start();
    errno = saved_errno;
}

/* Not when the program has put a file of its own there, nor when writing would block or raise
 * SIGPIPE. */
static bool stderr_is_usable(void) {
    struct stat now;
    struct pollfd state = {.fd = STDERR_FILENO, .events = POLLOUT};
    return fstat(STDERR_FILENO, &now) == 0 && now.st_dev == first_stderr.st_dev &&
           now.st_ino == first_stderr.st_ino && poll(&state, 1, 0) == 1 && state.revents == POLLOUT;
}

void tracer_warn(const char *format, ...) {
    int saved_errno = errno, cancel_state;
    char line[640] = "clprof: ";
    size_t size = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + size, sizeof line - size - 1, format, arguments);
    va_end(arguments);
    for (size = 0; line[size]; size++)
        if ((unsigned char)line[size] < ' ') line[size] = '?';
    line[size++] = '\n';
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (stderr_is_usable()) syscall(SYS_write, STDERR_FILENO, line, size);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}

/* fork() from a signal handler may have interrupted the holder of a lock. */
static _Atomic bool fork_holds_tables;

static void before_fork(void) {
    int saved_errno = errno;
    modules_before_fork();
    if (lock_take_within(&tracer.tables, local.inside ? MILLISECONDS(100) : UINT64_MAX))
        fork_holds_tables = true;
    errno = saved_errno;
}

static void after_fork_in_parent(void) {
    if (atomic_exchange(&fork_holds_tables, false)) lock_drop(&tracer.tables);
    modules_after_fork(false);
}

/* Calls no driver: the child has none of its threads. */
static void after_fork_in_child(void) {
    int saved_errno = errno;
    fork_holds_tables = false;
    lock_drop(&tracer.tables);
    lock_drop(&starting);
    modules_after_fork(true);
    note_start_time();
    tracer.started = false;
    tracer.lost_records = 0;
    collector_forget();
    threads_forget();
    definitions_restart();
    sites_forget();
    queues_forget();
    buffers_forget();
    gate_prepare();
    regions_forget();
    python_forget();
    mpi_forget();
    errno = saved_errno;
}

static void complain(const char *message) {
    tracer_warn("%s; using the default", message);
}

static void prepare_once(void) {
    note_origin();
    clock_start();
    settings_read(&tracer.settings, complain);
    int rank = rank_from_environment();
    tracer.off = rank >= 0 && !settings_select_rank(&tracer.settings, (uint32_t)rank);
    gate_prepare();
    threads_prepare();
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

void tracer_prepare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static atomic_bool prepared, searched;
    if (prepared) return;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_once(&once, prepare_once);
    /* These take the dynamic loader's lock. A thread that holds it, in a constructor, may be
     * waiting for pthread_once() above. */
    if (!atomic_exchange(&searched, true)) {
        modules_prepare();
        python_start();
        prepared = true;
    }
    pthread_setcancelstate(cancel_state, NULL);
}

void tracer_start(void) {
    if (tracer.started) return;
    int saved_errno = errno, cancel_state;
    bool was_inside = local.inside;
    tracer_set_inside(true);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    tracer_prepare();
    lock_take(&starting);
    if (!tracer.started && !tracer.off) {
        run_begin();
        int error = collector_start();
        if (error) tracer_warn("cannot start a thread (%s); recording nothing", strerror(-error));
        tracer.off = error != 0;
        if (!error) ending_watch();
    }
    tracer.started = true;
    lock_drop(&starting);
    gate_is_open(false); /* notes a window that has not begun */
    pthread_setcancelstate(cancel_state, NULL);
    tracer_set_inside(was_inside);
    errno = saved_errno;
}

void tracer_set_rank(uint32_t rank, uint32_t size, const char *library) {
    int saved_errno = errno;
    tracer_prepare();
    bool selected = settings_select_rank(&tracer.settings, rank);
    run_set_rank((int)rank);
    if (!selected) tracer.off = true;
    tracer_start();
    definitions_add(
        &(struct record){.kind = RECORD_RANK, .rank = {rank, size, string_of(library)}});
    writer_request(selected ? FILE_RENAME : FILE_REMOVE);
    if (selected) collector_flush(END_NOT_YET); /* a job can be killed at any moment from here */
    errno = saved_errno;
}
