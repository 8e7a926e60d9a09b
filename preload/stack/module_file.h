/* What a loaded module's headers and file say of it. */
#ifndef CLPROF_PRELOAD_STACK_MODULE_FILE_H
#define CLPROF_PRELOAD_STACK_MODULE_FILE_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* The id of its MODULE definition, by which the analyzer finds its file and tells whether that has
 * changed. `address` is any in its code. */
uint32_t module_file_define(const struct dl_phdr_info *info, uintptr_t address);

/* Whether it exports or imports this name. Takes no lock. */
bool module_file_has_symbol(const struct dl_phdr_info *info, const char *name);

#endif
