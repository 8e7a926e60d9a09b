/* Finds the ICD loader that the program would have called. */
#pragma once

#include "preload/opencl/dispatch.h"

INTERNAL const struct dispatch *_Atomic loader_found;
const struct dispatch *loader_search(void);

/* While there is no loader, each call searches again, and gets functions that all fail. */
static inline const struct dispatch *loader_dispatch(void) {
    /* Sees the table filled in. Pairs with the store in loader_search(). */
    const struct dispatch *next = atomic_load_explicit(&loader_found, memory_order_acquire);
    return next ? next : loader_search();
}

/* Replaces the functions that are NULL by ones that fail. */
void loader_fill_gaps(struct dispatch *next);

/* The function of this name, or NULL. */
void *loader_function(const struct dispatch *next, const char *name);
