#include "preload/python/origin.h"

#include <fnmatch.h>
#include <stdbool.h>
#include <stddef.h>

/* What the user typed at a prompt, into a notebook or after -c. */
static const char *const typed[] = {
    "<string>", "<stdin>*", "<console>", "<python-input-*", "<ipython-input-*", NULL,
};

static const char *const installed[] = {
    "<*", /* <frozen runpy>, and PyOpenCL's generated launchers */
    "*/site-packages/*",
    "*/dist-packages/*",
    "*/lib/python3.[0-9][0-9]/*",
    "*/lib64/python3.[0-9][0-9]/*",
    "*/lib/python3[0-9][0-9].zip/*",
    NULL,
};

static bool matches(const char *const *patterns, const char *text) {
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, text, 0) == 0) return true;
    return false;
}

enum origin origin_of(const char *function, const char *file) {
    if (fnmatch("*_in_clprof_region", function, 0) == 0) return ORIGIN_CLPROF;
    return matches(installed, file) && !matches(typed, file) ? ORIGIN_LIBRARY : ORIGIN_USER;
}
