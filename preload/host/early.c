#include "preload/host/early.h"

#include "preload/core/window.h"
#include "preload/host/timer.h"
#include "preload/host/watch.h"
#include "preload/python/python.h"
#include "probe/spool.h"
#include "probe/trial.h"

#include <stdlib.h>
#include <unistd.h>

static pid_t launcher;
static struct timer *main_timer;
static pid_t timer_process; /* a forked child has no timer, but may have one of the same id */

struct replay {
    uint64_t first_ns;
    uint32_t *frame_ids, frame_count; /* by the launcher's numbers, less 1 */
};

static void ignore(const char *message) {
    (void)message;
}

/* Only a process can set a timer on its own threads. */
static void start_main_timer(void) {
    static struct settings settings;
    settings_read(&settings, ignore);
    struct sampling_record sampling = {.mode = settings.host_mode};
    if (!settings.host_rate || sampling.mode != SAMPLING_TIMER || !trial_passes(&sampling) ||
        timer_is_blocked_in(getpid()) || !timer_take_signal())
        return;
    timer_process = getpid();
    main_timer = timer_start(timer_process, settings_host_period_ns(&settings), true);
}

void early_load(void) {
    const char *value = getenv(SPOOL_VARIABLE);
    if (!value || tracer.started) return;
    launcher = (pid_t)strtol(value, NULL, 10);
    python_post_anchor();
    start_main_timer();
}

static void take_frame(struct replay *replay, const struct sighting *seen, const uint8_t *bytes) {
    static struct frame_text text;
    uint32_t *ids = reallocarray(replay->frame_ids, replay->frame_count + 1, sizeof *ids);
    if (!ids) return;
    replay->frame_ids = ids;
    ids[replay->frame_count++] = spool_unpack_frame(seen, bytes, &text) && python_anchor()
                                     ? python_define_frame(NULL, &text)
                                     : 0;
}

static void take_scripts(const struct replay *replay, const struct sighting *seen,
                         const uint8_t *bytes) {
    struct scripts *scripts = watch_scripts();
    memcpy(scripts, bytes, MIN(seen->stack_size, sizeof *scripts));
    uint32_t count = MIN(scripts->count, TRACE_MAX_FRAMES);
    scripts->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = scripts->numbers[i] - 1;
        if (index < replay->frame_count && replay->frame_ids[index])
            scripts->numbers[scripts->count++] = replay->frame_ids[index];
    }
}

static bool was_paused(uint64_t time_ns) {
    uint64_t position = time_ns - tracer.start_ns;
    if (tracer.settings.window.unit != WINDOW_NS) return !window_is_open(false);
    return position < tracer.settings.window.from || position >= tracer.settings.window.to;
}

/* What comes before the tracer's start is of the loader, or of a program that exec replaced. */
static void take(void *context, const struct sighting *seen, const uint8_t *bytes) {
    struct replay *replay = context;
    if (seen->kind == SEEN_SCRIPT_FRAME) return take_frame(replay, seen, bytes);
    struct watch *watch = seen->time_ns < tracer.start_ns ? NULL : watch_of(seen->tid);
    if (!watch) return;
    if (seen->kind == SEEN_SCRIPTS) return take_scripts(replay, seen, bytes);
    if (seen->kind < SEEN_RUNNABLE) return watch_take_snapshot(watch, seen, bytes);

    struct sighting look = *seen;
    if (look.tid == timer_process)
        look.lost += timer_drain(main_timer, look.time_ns, watch_take_snapshot, watch);
    if (!replay->first_ns) replay->first_ns = look.time_ns;
    watches_pause(was_paused(look.time_ns));
    watch_take_look(watch, &look, bytes);
}

uint64_t early_take_over(void) {
    struct replay replay = {0};
    if (launcher) spool_take_over(launcher, take, &replay);
    watch_scripts()->count = 0;
    free(replay.frame_ids);
    return replay.first_ns;
}

void early_end(void) {
    if (timer_process == getpid()) timer_stop(main_timer);
    timer_process = 0;
}
