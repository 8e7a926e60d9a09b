/* The shortcut in unwinding gives libunwind's answer. */
#define UNW_LOCAL_ONLY
#include "preload/core/process.h"
#include "preload/core/thread.h"
#include "preload/stack/modules.h"
#include "tests/support/suite.h"
#include "tests/unit/frames_plugin.h"

#include <dlfcn.h>
#include <libgen.h>
#include <libunwind.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LIMIT = TRACE_MAX_FRAMES };

/* It takes many rounds to fool a memo. Other processors have none, and may be emulated. */
#ifdef __x86_64__
#define ROUNDS(count) (count)
#else
#define ROUNDS(count) ((count) / 25)
#endif

static struct walk walk;
static uint32_t walk_epoch;
static struct { unsigned remembered, walked, declined; } seen;
static unsigned seed = 20261225;

/* Step by step, and so without the cache that dlclose() spoils. */
static size_t reference(const struct caller *caller, uintptr_t *addresses) {
    unw_context_t context;
    unw_cursor_t cursor;
    size_t count = 0;
    unw_getcontext(&context);
    unw_init_local(&cursor, &context);
    for (unw_word_t address; count < LIMIT && unw_step(&cursor) > 0;) {
        unw_get_reg(&cursor, UNW_REG_IP, &address);
        if (address && (count || address == (uintptr_t)caller->address))
            addresses[count++] = address;
    }
    return count;
}

static uint32_t id_of(const uintptr_t *addresses, size_t count) {
    static struct frame frames[LIMIT];
    size_t shown = 0;
    for (size_t i = 0; i < count; i++) shown += stack_frame_at(addresses[i], &frames[shown]);
    return stack_define(frames, shown, false);
}

/* ck_assert() writes to a pipe even when it holds, which is too slow here. */
#define MUST(condition) ((condition) ? (void)0 : (void)ck_abort_msg("failed: %s", #condition))

__attribute__((noinline)) static void probe(void) {
    static uintptr_t expected[LIMIT], found[LIMIT];
    struct caller caller = CALLER;
    size_t count = reference(&caller, expected);
    uint32_t id = id_of(expected, count);
    MUST(count >= 3 && id);
    MUST(stack_capture(&thread_self()->stack, &caller) == id);

    /* That may have been libunwind's own answer, so the walk is tried by itself as well. */
    if (walk_epoch != modules_epoch()) walk_clear_caches(&walk);
    walk_epoch = modules_epoch();
    seen.remembered += memo_matches(walk_memo(&walk, &caller), &caller);
    size_t walked = walk_stack(&walk, &caller, found, LIMIT);
    MUST(!walked || (walked == count && memcmp(found, expected, count * sizeof *found) == 0));
    seen.walked += walked != 0;
    seen.declined += walked == 0;
}

static void *load(int pad, follower **follow) {
    char self[PATH_MAX] = "", name[PATH_MAX + 32];
    ck_assert_int_gt(readlink("/proc/self/exe", self, sizeof self - 1), 0);
    snprintf(name, sizeof name, "%s/libframes%d.so", dirname(self), pad);
    void *library = dlopen(name, RTLD_NOW);
    ck_assert_ptr_nonnull(library);
    *follow = (follower *)dlsym(library, "follow");
    return library;
}

static void start(void) {
    setenv("CLPROF_STACK_DEPTH", "1024", 1);
    unw_set_caching_policy(unw_local_addr_space, UNW_CACHE_NONE);
    process_prepare();
    walk_start(&walk);
    memset(&seen, 0, sizeof seen);
}

/* Each path differs from the last in one place or in none, which is what could fool a memo. */
static void wander(follower *follow, int rounds, int longest, unsigned shapes) {
    struct path path = {.probe = probe, .length = longest};
    for (int i = 0; i < ROUNDS(rounds); i++) {
        int at = rand_r(&seed) % longest, change = rand_r(&seed) % 8;
        if (change < 3) path.shapes[at] = rand_r(&seed) % shapes;
        if (change == 3) path.sizes[at] = rand_r(&seed) % 8 * 16;
        if (change == 4) path.length = at + 1;
        follow(&path);
    }
}

static void expect_walked(unsigned rounds) {
#ifdef __x86_64__
    ck_assert_uint_eq(seen.walked, rounds);
    ck_assert_uint_gt(seen.remembered, rounds / 10);
#else
    ck_assert_uint_eq(seen.declined, ROUNDS(rounds));
#endif
}

START_TEST(recursion_alloca_realignment_and_tail_calls) {
    follower *follow;
    load(24, &follow);
    start();
    wander(follow, 6000, 12, SHAPE_SIGNAL);
    expect_walked(6000);
}
END_TEST

START_TEST(different_callers_at_the_same_depth) {
    follower *follow;
    load(24, &follow);
    start();
    wander(follow, 3000, 8, SHAPE_TWIN + 1);
    expect_walked(3000);
}
END_TEST

/* The innermost frame stays put while the ones between move, past stale copies of their words. */
START_TEST(allocas_that_add_up_to_the_same_depth) {
    follower *follow;
    load(24, &follow);
    start();
    struct path path = {probe, 4, {SHAPE_GROWING, SHAPE_PLAIN, SHAPE_GROWING, SHAPE_PLAIN}, {0}};
    for (int i = 0; i < ROUNDS(2000); i++) {
        path.shapes[1] = rand_r(&seed) % 2;
        path.sizes[0] = rand_r(&seed) % 3 * 256;
        path.sizes[2] = 1024 - path.sizes[0];
        follow(&path);
    }
    expect_walked(2000);
}
END_TEST

START_TEST(stacks_too_deep_for_a_memo) {
    follower *follow;
    load(24, &follow);
    start();
    wander(follow, 400, PATH_MAX_LENGTH, SHAPE_SIGNAL);
    expect_walked(400);
}
END_TEST

START_TEST(signal_frames_go_to_libunwind) {
    follower *follow;
    load(24, &follow);
    start();
    wander(follow, 2000, 6, SHAPE_COUNT);
    ck_assert_uint_gt(seen.declined, ROUNDS(100));
}
END_TEST

START_TEST(a_library_that_replaces_another) {
    start();
    follower *follow, *before = NULL;
    int same_address = 0;
    for (int i = 0; i < 40; i++) {
        void *library = load(i % 2 ? 24 : 88, &follow);
        same_address += follow == before;
        before = follow;
        wander(follow, 50, 6, SHAPE_COUNT);
        dlclose(library);
    }
    ck_assert_int_gt(same_address, 10);
}
END_TEST

static void *wander_on_thread(void *follow) {
    start();
    wander((follower *)follow, 300, 12, SHAPE_SIGNAL);
    return NULL;
}

START_TEST(threads_that_inherit_a_state) {
    follower *follow;
    load(24, &follow);
    for (size_t i = 0; i < 6; i++) {
        pthread_t thread;
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, (size_t)(i % 3 + 1) << 20);
        ck_assert_int_eq(pthread_create(&thread, &attributes, wander_on_thread, (void *)follow), 0);
        pthread_join(thread, NULL);
        pthread_attr_destroy(&attributes);
        expect_walked(300);
    }
}
END_TEST

SUITE_MAIN("unwind", recursion_alloca_realignment_and_tail_calls,
           different_callers_at_the_same_depth, allocas_that_add_up_to_the_same_depth,
           stacks_too_deep_for_a_memo, signal_frames_go_to_libunwind,
           a_library_that_replaces_another, threads_that_inherit_a_state)
