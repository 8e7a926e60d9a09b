/* The engine's warnings, and names as they and its reports show them. Not under the lock. */
#pragma once

#include "timers/names.h"

/* Writes a name with its control characters escaped. Returns the columns taken; with a NULL stream
 * only that. */
size_t engine_print_name(FILE *stream, struct string name);

/* Ends a report. Returns 0, or a negative errno value if any write has failed. */
int engine_flush(FILE *stream);

/* One line on stderr, in which each % stands for the next name. At most once for `subject`. */
void engine_warn(struct string subject, const char *message, const struct string *names);

/* The same for a fixed message, at most once. */
static inline void engine_warn_once(const char *message) {
    engine_warn(engine_text(message), message, NULL);
}

/* Says so, once, and returns -ENOMEM. */
int engine_out_of_memory(void);

/* As in struct engine_v2. */
void engine_warn_on_rank0_only(bool only);
bool engine_may_warn(void);
