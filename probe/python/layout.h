/* Where 64-bit CPython keeps what a traceback needs, as byte offsets. CPython keeps its ABI within
 * a minor version, from the first final release on. tests/programs/python_layout.c compares each
 * row with that version's own headers. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The same in every version below. */
enum {
    LAYOUT_TYPE = 8,
    LAYOUT_SIZE = 16, /* of a str in characters, of bytes, and from 3.11 of code in instructions */
    LAYOUT_HASH = 24, /* of a str or bytes; -1 until something has asked for it */
    LAYOUT_BYTES_DATA = 32, /* the contents of a bytes object */
    LAYOUT_STR_STATE = 32,  /* the bits below */
    LAYOUT_STR_KIND_SHIFT = 2,
    LAYOUT_STR_KIND_MASK = 7, /* bytes per character */
    LAYOUT_STR_COMPACT = 1 << 5,
    LAYOUT_STR_ASCII = 1 << 6,
    LAYOUT_FIRST_MARKER = 3, /* this owner or a later one: the frame only marks an entry from C */
    LAYOUT_TAG_BITS = 3,     /* of a frame's pointer to its code, from 3.14 on; else always 0 */
    LAYOUT_INSTRUCTION_SIZE = 2,
    LAYOUT_THREAD_NEXT = 8,
    LAYOUT_MAIN_INTERPRETER = 8, /* from the head of the runtime's list of them */
};

struct layout {
    uint8_t minor;
    /* The thread state points to its innermost frame, in two versions through a _PyCFrame. */
    uint8_t thread_frame, has_cframe, cframe_frame;
    /* In 3.10 a frame has no owner, and its instruction is an int index instead of a pointer. */
    uint8_t frame_previous, frame_code, frame_instruction, frame_owner;
    /* The name is the qualified one from 3.11 on, where the last two fields begin. */
    uint8_t code_name, code_file, code_line_table, code_first_line;
    uint8_t code_first_traceable, code_instructions;
    /* Where a compact str has its characters. Any other has a pointer to them at str_data. */
    uint8_t str_ascii_data, str_data;
    /* The way from _PyRuntime to each thread's state and its pthread_t. With debug offsets, the
     * first two say where _PyRuntime has the offset itself. */
    uint8_t has_debug_offsets, runtime_interpreters, interpreter_threads, thread_id;
};

/* NULL for a version of Python 3 that is not known. */
static inline const struct layout *layout_of(unsigned minor) {
    /* clang-format off */
    static const struct layout layouts[] = {
        /*    thread      frame             code                            str       threads */
        {10,  24, 0, 0,   24, 32, 96,  0,   112, 104, 120, 40,   0,   0,    48, 72,   0, 32,  8, 176},
        {11,  56, 1, 8,   48, 32, 56, 69,   128, 112, 136, 72, 168, 184,    48, 72,   0, 40, 16, 152},
        {12,  56, 1, 0,    8,  0, 56, 70,   128, 112, 136, 68, 176, 192,    40, 56,   0, 40, 72, 136},
        {13,  72, 0, 0,    8,  0, 56, 70,   128, 112, 136, 68, 184, 200,    40, 56,   1, 40, 72, 152},
        {14,  72, 0, 0,    8,  0, 56, 74,   128, 112, 136, 68, 192, 208,    40, 56,   1, 40, 72, 152},
    };
    /* clang-format on */
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
        if (layouts[i].minor == minor) return &layouts[i];
    return NULL;
}
