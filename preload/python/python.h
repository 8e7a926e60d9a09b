/* Python's frames in the stacks of a process that runs CPython. */
#ifndef CLPROF_PRELOAD_PYTHON_PYTHON_H
#define CLPROF_PRELOAD_PYTHON_PYTHON_H

#include "preload/stack/stack.h"

/* Whether there is an interpreter whose frames can be read. Never becomes false again. */
INTERNAL atomic_bool python_present;

/* Looks for an interpreter, unless one has been found, and warns of one that is not known. Any
 * thread may call it, but not under tracer.tables: it asks the dynamic loader. */
void python_start(void);

/* The id to record for the calling thread, whose native stack is given: that stack's own id if
 * Python does not know the thread. Only when python_present is true. */
uint32_t python_stack(struct thread *thread, const struct stack *native);

void python_forget(void); /* in a forked child */

#endif
