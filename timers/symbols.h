/* Finds symbols in the libraries that the process has loaded, also those that a plugin brought in
 * with RTLD_LOCAL. Nothing new is loaded. A library found in a plugin's scope is kept loaded, so
 * the address stays valid. Any thread may call; these take the dynamic loader's locks. */
#pragma once

#include <link.h>

/* The first definition in the process, or NULL. */
void *symbols_find(const char *name);

/* The definition that a wrapper in this library interposes, or NULL. */
void *symbols_find_next(const char *name);

/* The segment of a loaded object that holds the address, or NULL. Takes no lock. */
const ElfW(Phdr) * symbols_segment_of(const struct dl_phdr_info *info, const void *address);
