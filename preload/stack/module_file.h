/* Describes a loaded module so that the analyzer can find its file, and tell if that has changed.
 */
#ifndef CLPROF_PRELOAD_STACK_MODULE_FILE_H
#define CLPROF_PRELOAD_STACK_MODULE_FILE_H

#include <link.h>
#include <stdint.h>

/* The id of its MODULE definition. `address` is any in its code. */
uint32_t module_file_define(const struct dl_phdr_info *info, uintptr_t address);

#endif
