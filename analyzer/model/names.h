/* What things are called, in every output. Names are interned, and not yet safe for a terminal. */
#pragma once

#include "analyzer/model/model.h"

/* A NULL frame is "(no stack)". */
const char *frame_name(const struct frame *frame);     /* step, or libavfilter.so.8+0x1f7c0a */
const char *frame_position(const struct frame *frame); /* solver.c:42, module+offset, or "" */
const char *frame_text(const struct frame *frame);     /* step (solver.c:42) */
/* The user's frame; an unnamed one with its nearest named caller: main > app+0x1234. */
const char *stack_text(const struct stack *stack);
const char *stack_named_caller(const struct stack *stack); /* or NULL */
/* The user's line with its caller, since most programs allocate in one helper function. */
const char *allocation_text(const struct stack *stack);    /* heat.c:97 > new_vector:80 */
const char *buffer_text(const struct buffer *buffer);      /* its name, or where it was allocated */
const char *options_text(const struct program *program);   /* as compiled and linked, or "" */
const char *size_text(const struct site *site);            /* 320x240 / 16x16, 64 / auto, or "" */
const char *region_text(const struct region *region);      /* ocean/halo, or "" */
const char *process_text(const struct identity *identity); /* rank 3, or process 4711 */

/* The work size alone: 320x240, or "" when it is not known. */
const char *extent_text(const uint64_t extent[3], unsigned dimensions);

/* "timed", "untimed", "invalid", "failed" or "refused"; not interned. */
const char *command_state_text(uint32_t state, bool timed);

/* Why an enum timeline_state has no timeline, or NULL if it has one or is unknown; not interned. */
const char *timeline_gap_text(uint32_t state);
