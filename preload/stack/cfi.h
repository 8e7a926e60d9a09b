/* Reads from .eh_frame how to step from one x86-64 frame to its caller's, for the few kinds of
 * frame that compilers make. Any thread may call. */
#pragma once

#include <stdint.h>

/* Where the frame's top, the CFA, is. The return address lies just below it. */
enum frame_shape {
    SHAPE_OTHER,     /* a signal frame, code with no table, anything else: ask libunwind */
    SHAPE_FIXED,     /* at rsp + cfa_offset */
    SHAPE_POINTER,   /* at rbp + cfa_offset */
    SHAPE_REALIGNED, /* in the word at rbp + cfa_offset; the caller's rbp is in the word at rbp */
    SHAPE_OUTERMOST,
};

struct frame_rule {
    int32_t cfa_offset;
    int16_t rbp_offset; /* of the caller's rbp from the CFA; 0 when the frame leaves rbp alone */
    uint8_t shape;
};

struct frame_rule cfi_rule(uintptr_t return_address);

/* For finding a frame pointer without the register. */
struct function_layout {
    uintptr_t start;
    uintptr_t prologue;    /* just after rbp has become the frame pointer */
    uint32_t pushed_bytes; /* of the registers that are saved below rbp */
};

struct frame_rule cfi_rule_and_layout(uintptr_t return_address, struct function_layout *layout);
