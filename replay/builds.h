/* The programs that a request asks for: the captured one, and its edits. */
#pragma once

#include "replay/capture.h"
#include "replay/request.h"

enum { MAX_BUILDS = 1000 };

/* Strings are interned. */
struct build {
    const char *label;   /* what differs from the original; may be empty */
    const char *source;  /* in place of the capture's own file; NULL for its IL or binary */
    const char *options; /* for that source, or else for the whole program */
    const char *folder;  /* to look for headers in before the capture's; or NULL */
    bool has_local;
    struct group local;
    bool
        is_as_captured; /* without the flag for argument types, so that the driver's cache has it */
};

struct build build_of(const struct capture *capture);

/* An array of struct build, the original first. With --tune there is always another. */
GArray *builds_for(const struct request *request, const struct capture *capture, GError **error);
