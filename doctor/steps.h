/* Runs what can crash or hang, each in a process of its own and for a limited time. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

struct clinic {
    char *launcher, *selftest;
    char *folder; /* for scratch files */
    uint64_t limit_ns;
};

/* Makes the folder. Closing removes it, and so does a signal that ends the process. */
bool clinic_open(struct clinic *clinic, GError **error);
void clinic_close(const struct clinic *clinic);

/* What the command printed, interned; or NULL, and the error says how it ended. `vendors`, unless
 * NULL, takes the place of the loader's folder of drivers. */
const char *step_output(const struct clinic *clinic, const char *const *command,
                        const char *vendors, GError **error);

/* A device, by its place among those that the loader finds. */
struct patient {
    const char *vendors; /* as above */
    size_t platform, device;
};

/* The answer of one of the self-test's tasks; NULL as above. With a path for the trace it is run
 * under the launcher. */
json_t *step_selftest(const struct clinic *clinic, const char *task, const struct patient *patient,
                      const char *trace, GError **error);
