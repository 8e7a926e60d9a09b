/* Tells apart kernels, and devices, that have the same name. */
#pragma once

#include "analyzer/profile/profile.h"

/* After profile_sort(). */
void profile_label(struct profile *profile);

/* The name, with what tells it from its namesakes, as in "KF [OP_MUL]". */
const char *kernel_label(const struct profile *profile, const struct kernel *kernel);
const char *device_label(const struct profile *profile, const struct device *device);
/* site_name(), with a kernel's label for its name. */
const char *site_label(const struct profile *profile, const struct site *site);
