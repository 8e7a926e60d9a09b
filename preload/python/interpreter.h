/* The CPython interpreter in this process, if there is one. */
#pragma once

#include "probe/python/scripts.h"

#include <link.h>
#include <stdbool.h>

struct address_range {
    uintptr_t start, end;
};

struct interpreter {
    char version[64];            /* for messages */
    const struct layout *layout; /* NULL if its frames cannot be read; the rest is then unset */

    /* These only read a variable. They take no lock, and any thread may call them at any time. */
    void *(*this_thread_state)(void);
    void *(*running_thread_state)(void); /* the caller's own only if it holds the GIL */
    int (*is_finalizing)(void);

    struct python_anchor anchor;
    struct address_range module, evaluator; /* the latter is the loop that runs bytecode */
    bool is_program;    /* the process is `python`, not a program that embeds it */
    bool shares_module; /* linked statically into such a program */
};

/* Whether a module exports or imports one of the interpreter's functions. Takes no lock. */
bool interpreter_is_named_in(const struct dl_phdr_info *info);

/* Returns false if the process has no interpreter. Takes the dynamic loader's lock. */
bool interpreter_find(struct interpreter *python);

/* Whether a return address is in the interpreter's own code. */
bool interpreter_owns(const struct interpreter *python, uintptr_t address);

static inline bool range_has_call(struct address_range range, uintptr_t return_address) {
    return return_address > range.start && return_address <= range.end;
}
