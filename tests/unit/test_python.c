/* The frame reader on made-up memory. tests/e2e/test_python.py checks it on real interpreters. */
#include "probe/python/cache.h"
#include "probe/python/lines.h"
#include "tests/support/suite.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static struct peeker peeker;

static void begin(bool guarded) {
    peeker.tid = gettid();
    peek_begin(&peeker, guarded);
}

static uint8_t *map(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(pages, MAP_FAILED);
    return pages;
}

static int next_byte(void *context) {
    const int **at = context;
    return **at < 0 ? -1 : *(*at)++;
}

static void expect_lines(uint32_t (*find)(const struct line_table *, int64_t), const int *bytes,
                         const uint32_t *lines, int count) {
    for (int i = 0; i < count; i++) {
        const int *at = bytes;
        ck_assert_uint_eq(find(&(struct line_table){next_byte, &at, 10}, i), lines[i]);
    }
}

START_TEST(lines_of_3_10) {
    const int table[] = {4, 1, 2, 128, 0, 127, 2, 3, 2, 254, -1};
    expect_lines(lines_find_3_10, table, (const uint32_t[]){11, 11, 0, 141, 139, 0}, 6);
}
END_TEST

START_TEST(lines_of_later_versions) {
    /* The same line twice; two on; none; 100 on with columns; one back without. */
    const int table[] = {0x81, 5, 0xe0, 1, 2, 0xf8, 0xf0, 0x48, 3, 0, 1, 2, 0xe8, 3, -1};
    expect_lines(lines_find, table, (const uint32_t[]){10, 10, 12, 0, 112, 111, 0}, 7);
}
END_TEST

START_TEST(a_guarded_walk_survives_frames_that_are_gone) {
    const struct layout *layout = layout_of(13);
    uint8_t *frame = map(PEEK_PAGE_SIZE), state[128] = {0};
    memcpy(state + layout->thread_frame, &frame, sizeof frame);
    struct frame_position positions[4];
    begin(true);
    ck_assert_uint_eq(frames_walk(layout, &peeker, (uintptr_t)state, positions, 4), 1);
    ck_assert(!peeker.failed);

    /* Reused memory may hold anything, such as a loop of frames that do not count. */
    memcpy(frame + layout->frame_previous, &frame, sizeof frame);
    frame[layout->frame_owner] = LAYOUT_FIRST_MARKER;
    begin(true);
    ck_assert_uint_eq(frames_walk(layout, &peeker, (uintptr_t)state, positions, 4), 0);

    munmap(frame, PEEK_PAGE_SIZE);
    begin(true);
    errno = EDOM;
    frames_walk(layout, &peeker, (uintptr_t)state, positions, 4);
    ck_assert_int_eq(errno, EDOM);
    ck_assert(peeker.failed && !peeker.refused);
}
END_TEST

START_TEST(guarded_reads_are_never_stale) {
    enum { PAGES = 8, WORDS = PAGES * PEEK_PAGE_SIZE / 8 };
    uintptr_t *words = (uintptr_t *)map((size_t)PAGES * PEEK_PAGE_SIZE);
    size_t mapped = WORDS;
    unsigned seed = 1;
    for (uintptr_t round = 0; round < 60; round++) {
        if (round == 30) munmap(words + (mapped /= 2), (size_t)PAGES / 2 * PEEK_PAGE_SIZE);
        for (size_t i = 0; i < mapped; i++) words[i] = round * WORDS + i;
        begin(true);
        for (int reads = rand_r(&seed) % (4 * PEEK_BLOCKS); reads > 0; reads--) {
            size_t i = (size_t)rand_r(&seed) % mapped;
            ck_assert_uint_eq(peek_word(&peeker, (uintptr_t)&words[i]), words[i]);
        }
        ck_assert(!peeker.failed);
    }
}
END_TEST

START_TEST(a_read_set_notices_any_change) {
    enum { SIZE = 5 * PEEK_PAGE_SIZE, LONG = 2 * PEEK_PAGE_SIZE + 1, FIELDS = 1500 };
    static uint8_t copy[LONG];
    uint8_t *memory = map(SIZE);
    struct read_set reads = {0};
    begin(true);
    peek_tracked(&reads, &peeker, (uintptr_t)memory + 7, copy, LONG);
    for (size_t i = 0; i < FIELDS; i++) /* more than one system call takes */
        peek_tracked(&reads, &peeker, (uintptr_t)memory + SIZE - 1 - 2 * i, copy, 1);
    const size_t places[] = {7, PEEK_PAGE_SIZE, LONG + 6, SIZE - 1, SIZE + 1 - 2 * FIELDS};
    for (int guarded = 0; guarded < 2; guarded++) {
        begin(guarded);
        for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
            ck_assert(read_set_unchanged(&reads, &peeker));
            memory[places[i]] = 1;
            ck_assert(!read_set_unchanged(&reads, &peeker));
            memory[places[i]] = 0;
        }
    }
    munmap(memory, SIZE);
    ck_assert(!read_set_unchanged(&reads, &peeker));
    read_set_free(&reads);
}
END_TEST

START_TEST(cached_stacks_stay_within_their_budget) {
    static struct stack_cache cache;
    static uint8_t code[1000], copy[sizeof code];
    struct frame_position position = {(uintptr_t)code, 0};
    struct cache_key key = {.native = 1, .count = 1, .positions = &position};
    begin(false);
    for (uint32_t id = 1; id < 20000; id++) {
        position.instruction = id;
        ck_assert_uint_eq(cache_find(&cache, &key, &peeker), 0);
        struct read_set reads = {0};
        peek_tracked(&reads, &peeker, position.code, copy, sizeof copy);
        cache_add(&cache, &key, &reads, id);
        ck_assert_uint_eq(cache_find(&cache, &key, &peeker), id);
        ck_assert_uint_lt(cache.size_bytes, CACHE_MAX_BYTES + 4096);
    }
    code[0] = 1;
    ck_assert_uint_eq(cache_find(&cache, &key, &peeker), 0);
    cache_clear(&cache);
    ck_assert_uint_eq(cache.size_bytes, 0);
}
END_TEST

START_TEST(origins) {
    const char *users[] = {
        "/home/a/run.py", "/home/a/pyopencl/demo.py", "/home/a/python3.11/a.py", "<string>",
        "<stdin>",        "<ipython-input-3-ab>"};
    const char *libraries[] = {"/usr/lib/python3/dist-packages/pyopencl/array.py",
                               "/opt/env/lib/python3.13/threading.py", "<frozen runpy>",
                               "<pyopencl invoker for 'tick'>"};
    for (size_t i = 0; i < sizeof users / sizeof *users; i++)
        ck_assert_int_eq(frames_origin("f", users[i]), ORIGIN_USER);
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++)
        ck_assert_int_eq(frames_origin("f", libraries[i]), ORIGIN_LIBRARY);
}
END_TEST

SUITE_MAIN("python", lines_of_3_10, lines_of_later_versions,
           a_guarded_walk_survives_frames_that_are_gone, guarded_reads_are_never_stale,
           a_read_set_notices_any_change, cached_stacks_stay_within_their_budget, origins)
