/* Frames of every shape, for test_unwind.c. It is built twice, with frames of different sizes, so
 * that one build can replace the other at the same address. */
#include "tests/unit/frames_plugin.h"

#include <alloca.h>
#include <signal.h>
#include <stdlib.h>

#ifndef PAD
#define PAD 24
#endif
#define FRAME __attribute__((noinline))
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

static step *const steps[SHAPE_COUNT];

static inline void go_on(const struct path *path, int at) {
    if (at == path->length)
        path->probe();
    else
        steps[path->shapes[at]](path, at + 1);
}

FRAME static void plain(const struct path *path, int at) {
    char room[PAD];
    KEEP(room);
    go_on(path, at);
    KEEP(1);
}

/* Another caller with a frame of the same size. */
FRAME static void twin(const struct path *path, int at) {
    char room[PAD];
    KEEP(room);
    go_on(path, at);
    KEEP(2);
}

FRAME static void tail_call(const struct path *path, int at) {
    go_on(path, at);
}

FRAME static void recursive(const struct path *path, int at) {
    if (at < path->length && path->shapes[at] % 2)
        recursive(path, at + 1);
    else
        go_on(path, at);
    KEEP(3);
}

FRAME static void growing(const struct path *path, int at) {
    KEEP(alloca(path->sizes[at - 1]));
    go_on(path, at);
    KEEP(4);
}

FRAME static void realigned(const struct path *path, int at) {
    _Alignas(128) char room[PAD];
    KEEP(room);
    KEEP(alloca(path->sizes[at - 1]));
    go_on(path, at);
    KEEP(5);
}

/* Saves rbp, and then uses it for something else. */
FRAME static void busy(const struct path *path, int at) {
#ifdef __x86_64__
    __asm__ volatile("mov %0, %%rbp" : : "r"((long)path->sizes[at - 1]) : "rbp", "rbx", "r12");
#endif
    go_on(path, at);
    KEEP(6);
}

static struct {
    const struct path *path;
    int at;
} paused;

/* A sanitizer's qsort() compares more than once. */
static int compare(const void *a, const void *b) {
    const struct path *path = paused.path;
    if (path) go_on(path, paused.at);
    paused.path = NULL;
    return a != b;
}

FRAME static void through_libc(const struct path *path, int at) {
    char items[2] = {0};
    paused.path = path;
    paused.at = at;
    qsort(items, 2, 1, compare);
}

static void handle(int number) {
    go_on(paused.path, paused.at);
    KEEP(number);
}

FRAME static void through_signal(const struct path *path, int at) {
    paused.path = path;
    paused.at = at;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_NODEFER}, NULL);
    raise(SIGUSR1);
    KEEP(7);
}

static step *const steps[SHAPE_COUNT] = {plain,     twin, tail_call,    recursive,     growing,
                                         realigned, busy, through_libc, through_signal};

__attribute__((visibility("default"))) void follow(const struct path *path) {
    go_on(path, 0);
    KEEP(8);
}
