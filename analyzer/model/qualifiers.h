/* What might set a kernel apart from its namesakes: the OP_MUL of "KF [OP_MUL]". */
#pragma once

#include "analyzer/model/model.h"

#include <glib.h>

/* Of the sites of one kernel, interned and best first: build options, the libraries' entry points,
 * callers, lines, work sizes. */
GPtrArray *kernel_qualifiers(const struct site *const *sites, size_t count);

/* Whether the label is this kernel site's name with one of its qualifiers. */
bool site_has_label(const struct site *site, const char *label);
