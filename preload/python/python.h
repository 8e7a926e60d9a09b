/* What host samples need of the interpreter. */
#pragma once

#include "preload/stack/snapshot.h"
#include "probe/python/scripts.h"

/* NULL until an interpreter has been found whose frames can be read. */
const struct python_anchor *python_anchor(void);

/* Leaves the anchor for the launcher, if the process has an interpreter from its start. */
void python_post_anchor(void);

/* The id of a script frame, or 0 for one that stacks leave out. */
uint32_t python_define_frame(void *unused, const struct frame_text *text);

/* Puts the frames with these ids in the place of the interpreter's own. Unless the two were taken
 * `together`, the native frames below the interpreter are dropped too. Needs an anchor. */
void python_merge(struct sampled_stack *stack, const struct scripts *scripts, bool together);
