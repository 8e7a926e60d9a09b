/* Reads the Python frames of any thread of a process, while it runs on. A frame may change under
 * the reader, so every read is guarded and every code object is checked. */
#pragma once

#include "format/records.h"
#include "probe/python/cache.h"

/* The way into an interpreter. */
struct python_anchor {
    uint64_t magic;
    uintptr_t runtime, code_type; /* _PyRuntime and PyCode_Type */
    unsigned minor;
};

/* Leaves the anchor in this process, where scripts_find_anchor() looks for it. */
void scripts_post_anchor(struct python_anchor anchor);
bool scripts_find_anchor(pid_t pid, struct python_anchor *anchor);

/* Starts as all zeros, except for the first three fields, and `tid` and `is_foreign` of the peeker.
 * `define` gives a frame its number, or 0 to leave it out. */
struct script_reader {
    struct python_anchor anchor;
    uint32_t (*define)(void *context, const struct frame_text *text);
    void *context;
    struct peeker peeker;
    struct stack_cache cache; /* of single frames */
    struct frame_text text;
    struct frame_position positions[TRACE_MAX_FRAMES + 1];
    struct known_frame {
        struct frame_position position;
        uint32_t number;
    } outer[TRACE_MAX_FRAMES]; /* of the previous read, outermost first */
};

struct scripts {
    uint32_t count, cut;
    uint32_t numbers[TRACE_MAX_FRAMES]; /* innermost first */
};

/* The count is 0 if the thread has no frames, or if they kept changing. */
void scripts_read(struct script_reader *reader, pid_t tid, size_t depth, struct scripts *scripts);
