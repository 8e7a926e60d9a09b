/* How a trace's stamps are to be read, where the host's clock does not bear them out.
 * timeline/check.c finds that out, and timeline/correct.c applies it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct ordinal_ns {
    uint64_t ordinal, ns;
};

/* Arrays are of struct ordinal_ns, by ordinal. All is 0 or NULL where it does not apply. */
struct device_correction {
    double tick_ns; /* what a unit of its stamps is worth */
    /* From each of these events on, adding that much puts START and END on the host's clock. */
    GArray *offsets;
    uint64_t jumps; /* of those, the changes that are too large for drift */
    /* A command buffer's START lies at its end. Those listed were ready that long before it; for
     * the others, the previous command in the file tells. */
    GArray *late_buffers;
    GByteArray *rejected; /* a bit for each event, up to the last whose times are false */
    bool left_out;        /* none of its times can be believed */
};

/* For an array by device id, or NULL. */
static inline void corrections_free(struct device_correction *devices, uint32_t count) {
    for (uint32_t id = 0; devices && id < count; id++) {
        g_clear_pointer(&devices[id].offsets, g_array_unref);
        g_clear_pointer(&devices[id].late_buffers, g_array_unref);
        g_clear_pointer(&devices[id].rejected, g_byte_array_unref);
    }
    g_free(devices);
}
