/* What the suites of the timers share. Check runs each test in a process of its own, so each starts
 * with no regions. */
#pragma once

#include "tests/support/suite.h"
#include "timers/engine.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A sleep lasts at least its time. Ticks become nanoseconds at a measured rate, hence the slack. */
#define MS UINT64_C(1000000)
#define SLACK_NS UINT64_C(20000)
#define ck_assert_near(a, b) ck_assert_uint_le(llabs((long long)((a) - (b))), SLACK_NS)
#define ck_assert_at_least_ms(ns, ms) ck_assert_uint_ge((ns) + SLACK_NS, MS * (ms))

static inline void sleep_ms(unsigned ms) {
    usleep(1000 * ms);
}

static inline void visit(const char *name, unsigned ms) {
    clprof_begin(name);
    if (ms) sleep_ms(ms);
    clprof_end(name);
}

static inline struct clprof_region region(const char *name) {
    struct clprof_region figures;
    clprof_query(name, &figures, sizeof figures);
    return figures;
}

static inline void print_path(FILE *stream, const struct engine_row *rows, int32_t index) {
    for (uint32_t depth = 1; depth <= rows[index].depth; depth++) {
        const struct engine_row *row = &rows[index];
        while (row->depth > depth) row = &rows[row->parent];
        fprintf(stream, "%s%s", depth > 1 ? "/" : "", row->name);
    }
}

/* Every row as path:count, with + after an open one and | between threads. */
static inline const char *tree(void) {
    static char text[4096];
    text[0] = '\0';
    FILE *stream = fmemopen(text, sizeof text, "w");
    struct engine_snapshot *snapshot = engine->snapshot();
    for (size_t t = 0; t < snapshot->thread_count; t++) {
        const struct engine_thread *thread = &snapshot->threads[t];
        if (t) fputs(" | ", stream);
        for (size_t i = 0; i < thread->row_count; i++) {
            if (i) fputc(' ', stream);
            print_path(stream, thread->rows, (int32_t)i);
            fprintf(stream, ":%llu%s", (unsigned long long)thread->rows[i].count,
                    thread->rows[i].running ? "+" : "");
        }
    }
    free(snapshot);
    fclose(stream);
    return text;
}

/* Runs words such as "+a +b -b -a": a begin or an end for each. */
static inline void play(const char *script) {
    while (*script) {
        size_t length = strcspn(script, " ");
        char *name = strndup(script + 1, length - 1);
        (*script == '+' ? clprof_begin : clprof_end)(name);
        free(name);
        script += length + strspn(script + length, " ");
    }
}

/* The first call starts to capture stderr; later ones give all that was written since. */
static inline const char *warnings(void) {
    static FILE *file;
    static char text[16384];
    if (!file) dup2(fileno(file = tmpfile()), STDERR_FILENO);
    ssize_t size = pread(fileno(file), text, sizeof text - 1, 0);
    text[size > 0 ? size : 0] = '\0';
    return text;
}

static inline void on_a_thread(void *(*work)(void *), void *argument) {
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, work, argument), 0);
    pthread_join(thread, NULL);
}
