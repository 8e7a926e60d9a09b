/* Keeps a program that was built with AddressSanitizer or LeakSanitizer from failing because of the
 * tracer. In other programs these do nothing. */
#pragma once

#include <stddef.h>

/* For mapped memory that points to the heap. */
void sanitizers_add_root(const void *start, size_t size);

/* For a block from malloc(), or NULL, that is leaked on purpose. */
void sanitizers_ignore_leak(const void *block);

/* The same for all that the tracer's variables point to, before a forked child resets them. */
void sanitizers_ignore_inherited(void);
