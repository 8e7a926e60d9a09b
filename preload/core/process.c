#include "preload/core/process.h"

#include "format/identity.h"
#include "preload/base/backend.h"
#include "preload/base/definitions.h"
#include "preload/base/sanitizers.h"
#include "preload/core/collector.h"
#include "preload/core/site.h"
#include "preload/core/thread.h"
#include "preload/core/window.h"
#include "preload/output/run.h"
#include "preload/output/writer.h"
#include "preload/stack/modules.h"

#include <unistd.h>

static atomic_bool in_use; /* there has been a traced call, so a forked child has state to reset */
static struct lock start_lock;

static void note_start_time(void) {
    tracer.start_ns = clock_read_ns(CLOCK_MONOTONIC);
    tracer.start_unix_ns = clock_read_ns(CLOCK_REALTIME);
}

static void before_fork(void) {
    PRESERVE_ERRNO;
    modules_before_fork();
}

/* No lock is held across fork(), because the program's own fork handlers may make traced calls, or
 * wait for a thread that does. So the child can find a table in the middle of a change, and each
 * must either take in an entry with one store or be emptied here. No driver may be called: the
 * child has none of its threads. */
static void after_fork_in_child(void) {
    PRESERVE_ERRNO;
    note_start_time();
    modules_after_fork_in_child();
    if (!in_use) return;
    sanitizers_ignore_inherited();
    lock_release(&tracer.tables);
    lock_release(&start_lock);
    tracer.started = false;
    tracer.lost_records = tracer.lost_samples = tracer.peak_bytes = tracer.sampler_cpu_ns = 0;
    tracer.own_threads = 0;
    collector_after_fork();
    threads_after_fork();
    definitions_after_fork();
    sites_after_fork();
    window_reset();
    BACKENDS_CALL(after_fork);
}

void process_load(void) {
    if (tracer.start_ns) return;
    PRESERVE_ERRNO;
    note_start_time();
    if (!getcwd(tracer.start_folder, sizeof tracer.start_folder)) tracer.start_folder[0] = '\0';
    tracer_note_stderr();
    pthread_atfork(before_fork, modules_after_fork_in_parent, after_fork_in_child);
}

static void warn_of_setting(const char *message) {
    tracer_warn("%s; using the default", message);
}

static void warn_of_name(const char *name, const char *message) {
    (void)name;
    tracer_warn("%s", message);
}

static void prepare_once(void) {
    process_load();
    in_use = true;
    clock_start();
    settings_read(&tracer.settings, warn_of_setting);
    int rank = rank_from_environment();
    if (rank <= 0) settings_check_names(warn_of_name);
    tracer.off = rank >= 0 && !settings_select_rank(&tracer.settings, (uint32_t)rank);
    window_reset();
    threads_prepare();
}

void process_prepare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static atomic_bool claimed;
    ENTER_TRACER;
    DISABLE_CANCELLATION;
    pthread_once(&once, prepare_once);
    /* The rest takes the dynamic loader's lock, so no other thread may be made to wait for it: one
     * that is in a constructor holds that lock. */
    if (atomic_exchange(&claimed, true)) return;
    modules_prepare();
    BACKENDS_CALL(prepare);
}

void process_start_recording(void) {
    if (tracer.started) return;
    ENTER_TRACER;
    DISABLE_CANCELLATION;
    process_prepare();
    lock_acquire(&start_lock);
    if (!tracer.started && !tracer.off) {
        run_begin();
        int error = collector_start();
        if (error) tracer_warn("cannot start a thread (%s); recording nothing", strerror(-error));
        tracer.off = error != 0;
    }
    /* Publishes all that was set up. Pairs with the test above and the one in call_locate(). */
    tracer.started = true;
    lock_release(&start_lock);
    window_is_open(false); /* records a window that has not begun */
}

void process_set_rank(uint32_t rank, uint32_t size, const char *library) {
    PRESERVE_ERRNO;
    process_prepare();
    bool selected = settings_select_rank(&tracer.settings, rank);
    run.rank = (int)rank;
    if (!selected) tracer.off = true;
    process_start_recording();
    definitions_add(
        &(struct record){.kind = RECORD_RANK, .rank = {rank, size, string_of(library)}});
    writer_send(writer_new_job(selected ? JOB_RENAME : JOB_REMOVE));
    /* From here on the process can be killed at any moment, so this waits for the file. */
    if (selected)
        collector_flush(END_NOT_YET);
    else if (writer_cpu_ns()) /* it has a writer only if it began to record before MPI_Init */
        writer_wait(0, MILLISECONDS(250));
}
