/* Where `clprof --doctor` keeps a device's figures for the tracer: a small text file in the user's
 * cache. Its name stands for the make and the driver's version, so hosts that share a home and
 * their hardware share the file, and an upgrade of the driver leaves it behind. */
#pragma once

#include "format/records.h"

/* Of the record's platform, name and driver. */
uint64_t calibration_key(const struct device_record *device);

/* To be freed; NULL when the user has no home. */
char *calibration_path(uint64_t key);

/* All 0 unless the file is there and whole. May change errno, and is a cancellation point. */
struct calibration calibration_read(const char *path);

enum { CALIBRATION_TEXT_SIZE = 512 };

/* What the file is to hold. */
void calibration_format(const struct calibration *calibration, char text[CALIBRATION_TEXT_SIZE]);

static inline bool calibration_is_known(const struct calibration *calibration) {
    return calibration->launch_ns;
}
