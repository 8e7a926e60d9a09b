/* Which line names a row: the innermost of the user's that tells the cases apart. It follows from
 * the shape of the call tree alone.
 *
 * A line gives way to a caller through which only some of its kernels or buffers pass, and no
 * others. It is then a helper, like one that launches whatever it is given, and counts as a
 * library's. The calls that share a line are told apart by the callers at which their paths part.
 */
#pragma once

#include "analyzer/model/model.h"

#include <glib.h>

/* From every site of a run, whatever the filters say. */
struct lines *lines_new(const GPtrArray *sites);
void lines_free(struct lines *lines);

/* The stack with its helpers marked as library frames, so that its user's frame is its line. */
const struct stack *lines_raise(struct lines *lines, const struct stack *stack);

/* The callers that tell this stack from others with its line, outermost first; maybe none. */
const struct stack *lines_callers(struct lines *lines, const struct stack *stack);
