/* Names and lines for addresses. Each module is opened once, and each address resolved once, for
 * all traces and threads. */
#pragma once

#include "analyzer/base/options.h"
#include "analyzer/model/model.h"

struct module;

/* Before any thread starts. libdw asks debuginfod servers whenever the environment names some, so
 * this takes them out of it unless the options allow them. */
bool symbols_start(const struct options *options, GError **error);

/* Lasts until symbols_reset(). Its file is not opened before it is needed. */
struct module *module_find(const struct module_record *record, const struct options *options);

/* The frame of a return address, followed by those inlined into it; at least one. Sets `warning`
 * to an interned sentence if the module's file is gone or has changed, else to NULL. */
const struct stack *module_frames(struct module *module, uint64_t return_offset,
                                  const char **warning);

/* When the traced file of the module with this interned name was last written, in Unix time; of
 * several, the latest. 0 when no trace has said. */
uint64_t module_modified_ns(const char *name);

/* Must come before intern_reset(). */
void symbols_reset(void);
