/* Reads a thread's Python frames, and their names and lines, straight from memory. Nothing here
 * calls the interpreter or writes to its objects. Check peeker->failed before using a result. */
#pragma once

#include "probe/memory/peek.h"
#include "probe/python/layout.h"

enum { FRAMES_MAX_TEXT = 4096 }; /* bytes of a name or a path; longer ones are cut */

/* Where a frame stands. Its addresses mean something only while the frame runs: afterwards another
 * code object may take the place of this one. */
struct frame_position {
    uintptr_t code, instruction;
};

/* Terminated UTF-8, with the bytes of a file name that were not UTF-8 restored. */
struct frame_text {
    char function[FRAMES_MAX_TEXT], file[FRAMES_MAX_TEXT];
    uint32_t line; /* 0: the instruction has none */
};

/* Stores at most `capacity` positions, innermost first, and returns their number. */
size_t frames_walk(const struct layout *layout, struct peeker *peeker, uintptr_t thread_state,
                   struct frame_position *positions, size_t capacity);

/* Returns false for a frame that has not begun to execute, which a traceback leaves out too. The
 * answer is the same for this position for as long as the read set is unchanged. */
bool frames_describe(const struct layout *layout, struct peeker *peeker, struct read_set *reads,
                     struct frame_position position, struct frame_text *text);

enum origin {
    ORIGIN_USER,
    ORIGIN_LIBRARY, /* an installed package, the standard library, or code that they generated */
    ORIGIN_CLPROF,  /* the decorator's wrapper, which stacks leave out */
};

/* Whose code a frame is, from its names alone. */
enum origin frames_origin(const char *function, const char *file);
