/* Tells apart kernels, and devices, that have the same name. */
#pragma once

#include "analyzer/profile/profile.h"

/* Once, after profile_sort(). Also gives each row its place. `labelled` is that of the filters:
 * among fewer namesakes, a kernel would get another label than the one that was asked for. */
void profile_label(struct profile *profile, GHashTable *labelled);

/* The name, with what tells it from its namesakes, as in "KF [OP_MUL]". */
const char *kernel_label(const struct profile *profile, const struct kernel *kernel);
const char *device_label(const struct profile *profile, const struct device *device);
/* site_name(), with a kernel's label for its name. */
const char *site_label(const struct profile *profile, const struct site *site);

/* The label as people read it: demangled. Scripts, patterns and baselines match the label. */
const char *site_title(const struct profile *profile, const struct site *site);
/* For a kernel, the title as it is shortened; else NULL. */
const char *site_brief_title(const struct profile *profile, const struct site *site);
