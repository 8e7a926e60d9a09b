/* The interface between the tracer and its back ends. A back end's wrappers call the core directly.
 * Whenever the core needs something of the back ends, it goes through this table.
 *
 * The linker builds the table from the rows, so it is complete before any code has run. That
 * matters because another library's constructor can make a traced call before ours has been called.
 */
#pragma once

#include "format/records.h"

struct dl_phdr_info;

/* Any hook may be NULL, and none may depend on the order of the rows. */
struct backend {
    /* From the library's constructor, in every process that inherits it. Must be cheap. */
    void (*load)(void);
    /* Once, at the first traced call of any API. The settings have been read. */
    void (*prepare)(void);
    /* Once the collector runs, with all signals blocked: start a thread of the tracer's. */
    void (*start)(void);
    /* A stack has led into a library that the tracer does not have in its cache. */
    void (*module_found)(const struct dl_phdr_info *info);

    /* On the poller's thread, every 50 ms and as the process ends: record the commands that have
     * finished. With END_EXIT, nothing may be allocated or freed. */
    void (*poll)(enum process_end end);
    /* On the releaser's thread, after poller_release_soon(): let go of what has been recorded. */
    void (*release)(void);
    /* On the collector's thread, before everything goes to the file: commit what is held back. */
    void (*flush)(void);
    /* On the collector's thread, for a checkpoint, so they must call no driver. The times of
     * pending commands are in ticks. */
    void (*list_pending)(void (*emit)(const struct pending_record *row));
    void (*write_totals)(void (*emit)(const struct record *record));

    /* Recording has been paused or resumed for the whole process. */
    void (*pause)(bool paused);
    void (*before_exec)(void);
    /* In a forked child, if there has been a traced call. core/process.c says what is safe. */
    void (*after_fork)(void);
};

/* Adds a row, for example BACKEND(.poll = poll_streams). */
#define BACKEND(...)                                                                               \
    __attribute__((used, section("clprof_backends"))) static const struct backend *const row =     \
        &(const struct backend) {                                                                  \
        __VA_ARGS__                                                                                \
    }

#define FROM_LINKER(name) __asm__(name) __attribute__((visibility("hidden")))
extern const struct backend *const backends_begin[] FROM_LINKER("__start_clprof_backends");
extern const struct backend *const backends_end[] FROM_LINKER("__stop_clprof_backends");

/* Calls a hook of every back end that has it. */
#define BACKENDS_CALL(hook, ...)                                                                   \
    do {                                                                                           \
        for (const struct backend *const *row = backends_begin; row < backends_end; row++)         \
            if ((*row)->hook) (*row)->hook(__VA_ARGS__);                                           \
    } while (0)
