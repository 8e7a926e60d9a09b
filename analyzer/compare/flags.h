/* The flags that `compare` and `clprof --against` share, and the end of both. */
#pragma once

#include "analyzer/compare/print.h"
#include "analyzer/compare/settings.h"

struct compare_flags {
    struct settings settings;
    printer *print;
    gboolean all, strict;
};

/* Parses with the caller's own entries too. The settings are to be cleared, also after an error. */
bool compare_flags_parse(struct compare_flags *flags, GOptionContext *context,
                         const GOptionEntry *more, char **argv, GError **error);

/* Prints the comparison on standard output, and returns the status to end with. */
int compare_conclude(const struct compare_flags *flags, const struct comparison *comparison,
                     GError **error);
