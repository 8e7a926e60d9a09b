/* Shares the reading of many files out among threads, and merges what they find. */
#pragma once

#include <glib.h>

/* How results of one type add up. */
struct merger {
    void *(*empty)(void);
    void (*merge)(void *into, void *from); /* associative and commutative; frees `from` */
    void (*free)(void *result);
};

struct work {
    unsigned count;   /* of items */
    unsigned threads; /* at most; 0 for one on each core */
    /* An item's result, or NULL with an error. Several threads call it at once. */
    void *(*read)(const void *data, unsigned item, GError **error);
    const void *data;
    const struct merger *merger;
};

/* The merged results of all items; or NULL, with the error of the first item that fails, whatever
 * the timing. No thread outlives the call. */
void *workers_run(const struct work *work, GError **error);

/* The cores that this process may run on. */
unsigned core_count(void);
