/* What `clprof-selftest known` does, and so what its trace must show. */
#pragma once

#define KNOWN_KERNEL "scramble"

/* Each round has one write, copy, read and map of a whole buffer, and so many launches. */
enum { KNOWN_ROUNDS = 16, KNOWN_LAUNCHES = 16, KNOWN_BYTES = 1 << 18 };
