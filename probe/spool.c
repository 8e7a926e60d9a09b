#include "probe/spool.h"

#include "probe/probe.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

/* With the version, since the two sides must agree on struct sighting. */
#define NAME "clprof-" CLPROF_VERSION "-%d"

int spool_create(pid_t pid) {
    char name[64];
    snprintf(name, sizeof name, NAME, pid);
    return memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
}

bool spool_add(int spool, const struct sighting *seen, const uint8_t *stack) {
    struct iovec parts[] = {{(void *)seen, sizeof *seen}, {(void *)stack, seen->stack_size}};
    return writev(spool, parts, 2) == (ssize_t)(sizeof *seen + seen->stack_size);
}

struct search {
    int folder, spool;
    char target[96];
};

static void open_if_ours(void *context, int number) {
    struct search *search = context;
    char name[16], target[sizeof search->target] = "";
    snprintf(name, sizeof name, "%d", number);
    if (search->spool < 0 && readlinkat(search->folder, name, target, sizeof target - 1) > 0 &&
        strcmp(target, search->target) == 0)
        search->spool = openat(search->folder, name, O_RDWR | O_CLOEXEC);
}

static int find(pid_t launcher) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/fd", launcher);
    struct search search = {.folder = open(path, O_RDONLY | O_CLOEXEC), .spool = -1};
    if (search.folder < 0) return -1;
    snprintf(search.target, sizeof search.target, "/memfd:" NAME " (deleted)", getpid());
    probe_list(search.folder, open_if_ours, &search);
    close(search.folder);
    return search.spool;
}

/* Returns the offset after the last whole sighting. */
static off_t read_from(int spool, off_t at, uint8_t *stack, sighting_sink *sink, void *context) {
    struct sighting seen;
    while (pread(spool, &seen, sizeof seen, at) == sizeof seen &&
           seen.stack_size <= SPOOL_MAX_STACK &&
           pread(spool, stack, seen.stack_size, at + (off_t)sizeof seen) == seen.stack_size) {
        sink(context, &seen, stack);
        at += (off_t)(sizeof seen + seen.stack_size);
    }
    return at;
}

/* The launcher goes on while the bulk is read, so that no gap arises. */
void spool_take_over(pid_t launcher, sighting_sink *sink, void *context) {
    int spool = find(launcher);
    if (spool < 0) return;
    uint8_t *stack = malloc(SPOOL_MAX_STACK);
    off_t at = stack ? read_from(spool, 0, stack, sink, context) : 0;
    fcntl(spool, F_ADD_SEALS, F_SEAL_WRITE);
    if (stack) read_from(spool, at, stack, sink, context);
    free(stack);
    close(spool);
}

/* The two names, each with its terminator. The line takes the place of the instruction. */
void spool_pack_frame(const struct frame_text *text, sighting_sink *sink, void *context) {
    char names[2 * FRAMES_MAX_TEXT];
    char *end = stpcpy(stpcpy(names, text->function) + 1, text->file) + 1;
    struct sighting seen = {
        .kind = SEEN_SCRIPT_FRAME, .pc = text->line, .stack_size = (uint32_t)(end - names)};
    sink(context, &seen, (const uint8_t *)names);
}

bool spool_unpack_frame(const struct sighting *seen, const uint8_t *bytes,
                        struct frame_text *text) {
    const char *names = (const char *)bytes, *end = names + seen->stack_size;
    const char *file = names + strnlen(names, seen->stack_size) + 1;
    if (file >= end || end[-1]) return false;
    snprintf(text->function, sizeof text->function, "%s", names);
    snprintf(text->file, sizeof text->file, "%s", file);
    text->line = (uint32_t)seen->pc;
    return true;
}
