#include "probe/python/scripts.h"

#include <sys/mman.h>

/* Any address will do that is seldom in use. Where it is, the launcher reads no Python frames. */
#define ANCHOR_ADDRESS ((uintptr_t)0x2c1f0f000000U)
#define ANCHOR_MAGIC 0x79706f72706c63U

enum {
    PTHREAD_TID = 720, /* where glibc keeps a thread's id, on x86-64 */
    MAX_THREADS = 4096,
    TRIES = 3,
    LEFT_OUT = UINT32_MAX,
};

void scripts_post_anchor(struct python_anchor anchor) {
    struct python_anchor *page = mmap(peek_pointer(ANCHOR_ADDRESS), sizeof anchor,
                                      PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) return;
    *page = anchor;
    __atomic_store_n(&page->magic, ANCHOR_MAGIC, __ATOMIC_RELEASE); /* makes the rest count */
}

bool scripts_find_anchor(pid_t pid, struct python_anchor *anchor) {
    return peek_memory(pid, ANCHOR_ADDRESS, anchor, sizeof *anchor) == sizeof *anchor &&
           anchor->magic == ANCHOR_MAGIC && layout_of(anchor->minor);
}

static uintptr_t first_thread_state(const struct layout *layout, struct peeker *peeker,
                                    uintptr_t runtime) {
    uintptr_t interpreters = layout->runtime_interpreters, threads = layout->interpreter_threads;
    if (layout->has_debug_offsets) {
        interpreters = peek_word(peeker, runtime + interpreters);
        threads = peek_word(peeker, runtime + threads);
    }
    uintptr_t main = peek_word(peeker, runtime + interpreters + LAYOUT_MAIN_INTERPRETER);
    return main ? peek_word(peeker, main + threads) : 0;
}

/* The state of a thread that has yet to start bears its creator's name, but has no frames. */
static size_t walk_thread(struct script_reader *reader, const struct layout *layout, pid_t tid,
                          size_t capacity) {
    struct peeker *peeker = &reader->peeker;
    uintptr_t state = first_thread_state(layout, peeker, reader->anchor.runtime);
    for (size_t i = 0, count; state && i < MAX_THREADS; i++) {
        uintptr_t pthread = peek_word(peeker, state + layout->thread_id);
        if (peeker->failed) break;
        pid_t its_tid;
        peek(peeker, pthread + PTHREAD_TID, &its_tid, sizeof its_tid);
        peeker->failed = false; /* a thread may have gone and left its state behind */
        if (its_tid == tid &&
            (count = frames_walk(layout, peeker, state, reader->positions, capacity)))
            return count;
        state = peek_word(peeker, state + LAYOUT_THREAD_NEXT);
    }
    return 0;
}

/* A frame that was being pushed or popped can point anywhere. */
static bool is_sound(struct script_reader *reader, const struct layout *layout,
                     struct frame_position position) {
    struct peeker *peeker = &reader->peeker;
    if (peek_word(peeker, position.code + LAYOUT_TYPE) != reader->anchor.code_type) return false;
    uintptr_t size = peek_word(peeker, position.code + LAYOUT_SIZE) * LAYOUT_INSTRUCTION_SIZE;
    return !layout->code_instructions ||
           position.instruction - position.code <= layout->code_instructions + size;
}

/* 0 if the frame cannot be read. */
static uint32_t number_of(struct script_reader *reader, const struct layout *layout,
                          const struct frame_position *position) {
    struct cache_key key = {.count = 1, .positions = position};
    uint32_t number = cache_find(&reader->cache, &key, &reader->peeker);
    if (number || !is_sound(reader, layout, *position)) return number;
    struct read_set reads = {0};
    bool has_begun = frames_describe(layout, &reader->peeker, &reads, *position, &reader->text);
    if (reader->peeker.failed) {
        read_set_free(&reads);
        return 0;
    }
    number = (has_begun ? reader->define(reader->context, &reader->text) : 0) ?: LEFT_OUT;
    cache_add(&reader->cache, &key, &reads, number);
    return number;
}

/* Returns false if a frame changed meanwhile. */
static bool read_once(struct script_reader *reader, pid_t tid, size_t depth,
                      struct scripts *scripts) {
    const struct layout *layout = layout_of(reader->anchor.minor);
    peek_begin(&reader->peeker, true);
    size_t count = walk_thread(reader, layout, tid, depth + 1);
    scripts->count = 0;
    scripts->cut = count > depth;
    if (reader->peeker.failed) return false;
    for (size_t i = 0; i < count - scripts->cut; i++) {
        /* A caller that stands where it stood is not checked again, which takes a system call. */
        const struct frame_position *position = &reader->positions[i];
        struct known_frame *known = &reader->outer[count - scripts->cut - 1 - i];
        if (i == 0 || !known->number || memcmp(&known->position, position, sizeof *position) != 0)
            *known = (struct known_frame){*position, number_of(reader, layout, position)};
        uint32_t number = known->number;
        if (!number) return false;
        if (number != LEFT_OUT) scripts->numbers[scripts->count++] = number;
    }
    return true;
}

void scripts_read(struct script_reader *reader, pid_t tid, size_t depth, struct scripts *scripts) {
    for (int i = 0; i < TRIES; i++)
        if (read_once(reader, tid, depth, scripts)) return;
    scripts->count = 0;
}
