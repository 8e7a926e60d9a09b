/* What --kernel, --thread and the other filters select. */
#pragma once

#include "analyzer/base/options.h"
#include "analyzer/model/model.h"

bool thread_matches(const struct thread *thread, char *const *patterns);
/* By any frame's function or FILE:LINE. */
bool stack_matches(const struct stack *stack, char *const *patterns);
bool region_matches(const struct region *region, char *const *patterns);
bool site_selected(const struct site *site, const struct filters *filters);
bool buffer_selected(const struct buffer *buffer, const struct filters *filters);
