/* Scratch files, and profiles and reports of them, for Check suites. A failure fails the test. */
#pragma once

#include "analyzer/profile/profile.h"

/* An interned path in a folder that is removed at exit; "" gives the folder. */
const char *scratch_path(const char *name);

/* These take options, which may be NULL, and read one path. */
struct profile *profile_of(const char *path, const struct options *options);
/* The text is interned. */
const char *output_of(const char *format, const char *path, const struct options *options);
const char *profile_output(const char *format, const struct profile *profile,
                           const struct options *options);
/* The message with which the path is refused, interned. */
const char *refusal_of(const char *path, const struct options *options);

typedef struct profile scoped_profile; /* for g_autoptr() */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scoped_profile, profile_free)

/* Compares with each run of spaces and line ends as one space. */
void assert_says(const char *text, const char *part);
