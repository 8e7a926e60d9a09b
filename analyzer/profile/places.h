/* What a row calls its place in the program. model/lines.h has the rule. */
#pragma once

#include "analyzer/profile/profile.h"

/* Texts are interned. */
struct place {
    const struct frame *frame; /* the one to go to; NULL for no stack */
    const char *text;
    const char *brief; /* without the functions' names, where there are lines */
};

/* The stack's line, and the library's function that it calls: main (app.py:2) > get. `what` is done
 * there, and names the place if nothing else does; it may be NULL. */
struct place place_of_line(const struct profile *profile, const struct stack *stack,
                           const char *what);

/* The callers that tell this stack from others with its line; all NULL when there are none. */
struct place place_of_callers(const struct profile *profile, const struct stack *stack);

/* Both: solve (heat.c:162) > dot (heat.c:146). */
struct place place_of_path(const struct profile *profile, const struct stack *stack,
                           const char *what);

/* The same for scripts, without the library's function. */
const char *caller_text(const struct profile *profile, const struct stack *stack);

/* Where a buffer was allocated. */
const char *allocation_place(const struct profile *profile, const struct stack *stack);

void row_place(const struct profile *profile, struct row *row);
